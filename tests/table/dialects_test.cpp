#include "table/reading.hpp"

namespace talweg::test {
namespace {

TEST(Dialects, AllReadAsTheCleanFile) {
  for (const char* content : {
           "x,y\n1,2.5\n3,-4\n",
           "x;y\n1;2,5\n3;-4",
           "x\ty\n1\t2.5\n3\t-4\n",
           "x|y\n1|2.5\n3|-4\n",
           "  x   y\n 1\t 2.5 # first\n 3    -4 \n",
           "x y\n1 2,5\n3 -4\n",
           "\xef\xbb\xbfx,y\r\n1,2.5\r\n3,-4\r\n",
           "x,y\r1,2.5\r3,-4\r",
           " x , y \n 1 , +2.5 \n 3 , \u22124 \n",
           "x,y,\n1,2.5,\n3,-4,\n",
           "x,y\n1,2.5,\n3,-4,\n",
           "x,y,\n1,2.5\n3,-4\n",
           "\n\nx,y\n\n1,2.5\n,\n  \n3,-4\n,\n",
           "# made by \"me, today\nx,y\n1,2.5\n#2,9\n  # a, \"remark\n3,-4\n",
           "sep=;\nx;y\n1;2.5\n3;-4\n",
           "\"\",\"x\",\"y\"\n\"1\",1,2.5\n\"2\",3,-4\n",
           "\"x\" \"y\"\n\"1\" 1 2.5\n\"2\" 3 -4\n",
           "x,note,y\n1,\"two\n\n# lines, \"\"quoted\"\"\",2.5\n3,5\" tall \xff,-4\n",
           "id,x,y\n#1,1,2.5\nB,3,-4\n",
           "Run 7, by Ann\nGain,3\n2024,5\n\nx,y\n1,2.5\n3,-4\n",
           "Results,,\n,,\nx,y,z\n(s),mV,\n1,2.5,0\n3,-4,0\n",
           "# x y\n1 2.5\n3 -4\n",
           "1,2.5\n3,-4\n",
           "Measured on Monday\n1 2.5\n3 -4\n",
       }) {
    SCOPED_TRACE(content);
    EXPECT_EQ(read_columns(content, {"x", "y"}), (Cells{{1, 3}, {2.5, -4}}));
  }
  EXPECT_EQ(read_columns("1,2,3\n4,5,6\n", {"c3"}), (Cells{{3, 6}}));
  EXPECT_EQ(read_columns("y\n1,5\n2,25\n", {"y"}), (Cells{{1.5, 2.25}}));
  EXPECT_EQ(read_columns("\xb5;y\n1;2\n", {"µ"}, {.encoding = "latin1"}), (Cells{{1}}));
}

TEST(Dialects, DecideTheDecimalMarkFromTheWholeColumn) {
  using testing::ElementsAre;
  EXPECT_THAT(read_column("1,234\n2,5"), ElementsAre(1.234, 2.5));
  EXPECT_THAT(read_column("1,234\n0,123"), ElementsAre(1.234, 0.123));
  EXPECT_THAT(read_column("1,234\n1,234,567\n12.5"), ElementsAre(1234, 1234567, 12.5));
  EXPECT_THAT(read_column("1.234\n1.234,5"), ElementsAre(1234, 1234.5));
  EXPECT_THAT(read_column("1.234\n5.678"), ElementsAre(1.234, 5.678));
  EXPECT_THAT(read_column("1 234,5\n1\u00a0000\n2'000\n1,5e3"),
              ElementsAre(1234.5, 1000, 2000, 1500));
  EXPECT_THAT(error_of([] { read_column("950\n1,234"); }),
              AllOf(HasSubstr("line 3, column 'x'"), HasSubstr(".decimal")));
  EXPECT_THAT(read_column("1,234", {.decimal = '.'}), ElementsAre(1234));
  EXPECT_THAT(read_column("1,234", {.decimal = ','}), ElementsAre(1.234));
  EXPECT_THAT(error_of([] { read_column("1,5\n2.5"); }), HasSubstr("same decimal mark"));
  EXPECT_THAT(error_of([] { read_columns("x;y\n0,5;1.234\n1,5;2.345\n", {"y"}); }),
              HasSubstr(".decimal"));
}

TEST(Dialects, AskWhetherPointsMarkThousands) {
  using testing::ElementsAre;
  for (const char* cells :
       {"800\n900\n1.000\n1.100", "12\n998\n1.204\n870.455", "50\n1.000\n5.000"})
    EXPECT_THAT(error_of([&] { read_column(cells); }), HasSubstr(".decimal")) << cells;
  EXPECT_THAT(refusal("x;y\n1;2.998\n2;1.204\n"), HasSubstr(".decimal"));
  EXPECT_THAT(read_column("900\n1.100", {.decimal = ','}), ElementsAre(900, 1100));
  EXPECT_THAT(read_column("1\n1.125\n2\n2.375"), ElementsAre(1, 1.125, 2, 2.375));
  EXPECT_THAT(read_column("100\n25\n3.125"), ElementsAre(100, 25, 3.125));
  EXPECT_THAT(read_column("100\n100.125\n101"), ElementsAre(100, 100.125, 101));
  EXPECT_EQ(read_columns("x;y\n0.5;900\n1;1.204\n", {"y"}), (Cells{{900, 1.204}}));
}

TEST(Dialects, LeaveTypedQuotesAsText) {
  const Cells clean{{1, 2, 3, 4}, {2, 4, 6, 8}};
  for (const char* content : {
           "x,y,note\n1,2,\"Big\" one\n2,4,b\n3,6,\"d\"\n4,8,z\n",
           "x\ty\tnote\n1\t2\tok\n2\t4\t\"\n3\t6\t\"\n4\t8\t\"\n",
           "x,note,y\n1,ok,2\n2,\",4\n3,\",6\n4,ok,8\n",
           "note x y\nok 1 2\n\" 2 4\n\" 3 6\nok 4 8\n",
           "x,y,note\n1,2,\"about\n2,4,b\n3,6,12\"\n4,8,z\n",
           "x,y,note\n1,2,\"open\n2,4,b\n3,6,\"d\"\n4,8,z\n",
           "x,y,note\n1,2,\"open\n2,4,b\n3,6,c\n4,8,z\n",
           // These are real line breaks in quoted cells.
           "x,y,note\n1,2,\"\nsee, 3, below\"\n2,4,b\n3,6,c\n4,8,z\n",
           "x,a,note,b,y\n1,0,\"one\ntwo\",0,2\n2,0,,0,4\n3,0,,0,6\n4,0,,0,8\n",
           "x,\"two\nlines\",y\n1,,2\n2,,4\n3,,6\n4,,8\n",
       }) {
    EXPECT_EQ(read_columns(content, {"x", "y"}), clean) << content;
  }
}

}  // namespace
}  // namespace talweg::test
