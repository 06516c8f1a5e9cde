#include <fmt/format.h>

#include "support/helpers.hpp"
#include "support/property.hpp"
#include "support/random.hpp"
#include "table/table.hpp"

namespace talweg::test {
namespace {

using Cells = std::vector<std::vector<double>>;

/// The named columns of a file with this content.
Cells read_columns(const std::string& content, const std::vector<std::string>& names,
                   Files settings = {}) {
  const Workspace workspace;
  settings.paths = {workspace.write("d.csv", content)};
  const auto source = open_source(settings, names);
  std::vector<ColumnRequest> requests;
  for (const std::string& name : names) {
    const auto found = std::find(source->header().begin(), source->header().end(), name);
    if (found == source->header().end()) throw InputError("no column " + name);
    requests.push_back({static_cast<std::size_t>(found - source->header().begin())});
  }
  Cells cells;
  for (const NumberColumn& column : source->load(requests).columns)
    cells.emplace_back(column.values.in_memory().begin(), column.values.in_memory().end());
  return cells;
}

std::vector<double> read_column(const std::string& cells, const Files& settings = {}) {
  return read_columns(
      "k|x\n" +
          [&] {
            std::string rows = "0|";
            for (const char c : cells) rows += c == '\n' ? "\n0|" : std::string(1, c);
            return rows;
          }(),
      {"x"}, settings)[0];
}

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
              AllOf(HasSubstr("line 3, column 'x'"), HasSubstr("--decimal")));
  EXPECT_THAT(read_column("1,234", {.decimal = '.'}), ElementsAre(1234));
  EXPECT_THAT(read_column("1,234", {.decimal = ','}), ElementsAre(1.234));
  EXPECT_THAT(error_of([] { read_column("1,5\n2.5"); }), HasSubstr("same decimal mark"));
  EXPECT_THAT(error_of([] { read_columns("x;y\n0,5;1.234\n1,5;2.345\n", {"y"}); }),
              HasSubstr("--decimal"));
}

TEST(Dialects, RefuseWhatHasTwoReadings) {
  const auto refusal = [](const char* content) {
    return error_of([&] { read_columns(content, {"x", "y"}); });
  };
  EXPECT_THAT(refusal("x,y\n1,2,0.1\n2,4.1,0.1\n3,6,0.2\n"), HasSubstr("has 3 fields"));
  EXPECT_THAT(refusal("x;y\n1;998\n2;1.204\n"), HasSubstr("--decimal"));
  EXPECT_THAT(refusal("x,y\n23:58,1\n23:59,2\n00:00,3\n"), HasSubstr("midnight"));
  EXPECT_THAT(refusal("id,x,y\na,1,1\nb,2,3\nAverage,1.5,2\nSD,0.7,1.4\n"), HasSubstr("totals"));
  EXPECT_EQ(read_columns("grade,y\nGood,3\nAverage,2\nPoor,1\n", {"y"}), (Cells{{3, 2, 1}}));
  EXPECT_EQ(read_columns("x;y\n0.5;1.204\n", {"y"}), (Cells{{1.204}}));
  EXPECT_THAT(read_column("06:00\n12:00\n18:00\n06:00"), testing::ElementsAre(0, 0.25, 0.5, 0));
}

TEST(Dialects, CountDatesInDaysFromTheEarliest) {
  for (const char* cells :
       {"2024-03-02\n2024-02-28", "2024/3/2\n2024/2/28", "02.03.2024\n28.02.2024",
        "3/2/24\n2/28/24", "2 March 2024\n28 feb 2024", "Mar 2, 2024\nFebruary 28, 2024",
        "02-Mar-24\n28-Feb-24", "2024-03-02T01:00:00+01:00\n2024-02-28 00:00:00.000Z",
        "3/2/2024 1:30 PM\n2/28/2024 13:30"}) {
    EXPECT_THAT(read_column(cells), testing::ElementsAre(3, 0)) << cells;
  }
  EXPECT_THAT(error_of([] { read_column("10:00\n10:00\n10:00:00-$4"); }), HasSubstr("not a date"));
  EXPECT_THAT(error_of([] { read_column("10:00\n10:00\n2:30:555555555555"); }),
              HasSubstr("not a date"));
  EXPECT_THAT(read_column("06:00\n18:00:00"), testing::ElementsAre(0, 0.5));
  EXPECT_THAT(read_column("2024-01\n2024-02"), testing::ElementsAre(0, 31));
  EXPECT_THAT(error_of([] { read_column("01/02/2024\n01/03/2024"); }), HasSubstr("--date-order"));
  EXPECT_THAT(read_column("01/02/2024\n01/03/2024", {.date_order = DateOrder::day_first}),
              testing::ElementsAre(0, 29));
  EXPECT_THAT(error_of([] { read_column("13/02/2024\n02/13/2024"); }), HasSubstr("same order"));
  EXPECT_THAT(error_of([] { read_column("2023-02-27\n2023-02-28\n2023-02-29"); }),
              HasSubstr("line 4"));
}

/// Writes a random table in a random dialect.
class RandomFile {
 public:
  explicit RandomFile(std::uint64_t seed) : random_(seed) {
    const std::size_t rows = random_.chance(0.015) ? 20'000 : 1 + random_.below(30);
    cells.resize(2 + random_.below(3));
    if (random_.chance(0.2)) content += "\xef\xbb\xbf";
    if (random_.chance(0.3)) content += "Measured in room 5, with care" + line_end_;
    for (std::size_t j = 0; j < cells.size(); ++j) names.push_back(fmt::format("v{}", j));
    add_row(names, "remark");
    if (random_.chance(0.2)) add_row(std::vector<std::string>(names.size(), "[mV]"), "-");
    for (std::size_t i = 0; i < rows; ++i) {
      std::vector<std::string> fields;
      for (std::vector<double>& column : cells) {
        column.push_back(random_.sign() * random_.log_uniform(1e-9, 1e9));
        fields.push_back(fmt::format("{}", column.back()));
        if (decimal_comma_) std::replace(fields.back().begin(), fields.back().end(), '.', ',');
      }
      add_row(fields, quoted_ && random_.chance(0.3) ? "a, b; c" + line_end_ + "7" : "fine");
      if (random_.chance(0.05)) content += (random_.chance(0.5) ? "# a remark" : "") + line_end_;
    }
  }

  std::string content;
  std::vector<std::string> names;
  Cells cells;

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_.below(choices.size())];
  }

  void add_row(std::vector<std::string> fields, const std::string& remark) {
    if (has_remarks_) fields.insert(fields.begin() + 1, remark);
    for (std::size_t j = 0; j < fields.size(); ++j) {
      content += (j > 0 ? separator_ : "") + (quoted_ ? '"' + fields[j] + '"' : fields[j]);
    }
    content += (trailing_ ? separator_ : "") + line_end_;
  }

  Random random_;
  std::string separator_ = one_of({",", ", ", ";", "\t", " | ", "   "});
  std::string line_end_ = one_of({"\n", "\r\n", "\r"});
  bool quoted_ = random_.chance(0.3);
  bool decimal_comma_ = (quoted_ || separator_[0] != ',') && random_.chance(0.4);
  bool trailing_ = random_.chance(0.2);
  bool has_remarks_ = random_.chance(0.4);
};

TEST(Dialects, RandomOnesReadBackExactly) {
  check_property(200, [] {
    const RandomFile file(
        *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
    RC_LOG() << file.content.substr(0, 600);
    const bool same = read_columns(file.content, file.names) == file.cells;
    RC_ASSERT(same);
  });
}

}  // namespace
}  // namespace talweg::test
