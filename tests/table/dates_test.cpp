#include <fmt/format.h>

#include "table/reading.hpp"

namespace talweg::test {
namespace {

using testing::ElementsAre;

std::string column_refusal(const std::string& cells) {
  return error_of([&] { read_column(cells); });
}

TEST(Dates, CountDaysFromTheEarliest) {
  for (const char* cells :
       {"2024-03-02\n2024-02-28", "2024/3/2\n2024/2/28", "02.03.2024\n28.02.2024",
        "3/2/24\n2/28/24", "02.03.24\n28.02.24", "99-03-03\n99-02-28", "2 March 2024\n28 feb 2024",
        "Mar 2, 2024\nFebruary 28, 2024", "02-Mar-24\n28-Feb-24",
        "2024-03-02T01:00:00+01:00\n2024-02-28 00:00:00.000Z", "2024-03-01 24:00\n2024-02-28 0:00",
        "3/2/2024 1:30 PM\n2/28/2024 13:30"}) {
    EXPECT_THAT(read_column(cells), ElementsAre(3, 0)) << cells;
  }
  for (const char* cells :
       {"2024-01\n2024-02", "Jan-24\nFeb-24", "Dec-99\nJan-00", "Aug 2024\nSept 2024"})
    EXPECT_THAT(read_column(cells), ElementsAre(0, 31)) << cells;
  EXPECT_THAT(read_column("06:00\n18:00:00"), ElementsAre(0, 0.5));
}

TEST(Dates, ThatDoNotExistAreRefused) {
  EXPECT_THAT(column_refusal("10:00\n10:00\n10:00:00-$4"), HasSubstr("not a date"));
  EXPECT_THAT(column_refusal("10:00\n10:00\n2:30:555555555555"), HasSubstr("not a date"));
  EXPECT_THAT(column_refusal("2023-02-27\n2023-02-28\n2023-02-29"), HasSubstr("line 4"));
}

TEST(Dates, NeedTheirOrderWhereItIsOpen) {
  EXPECT_THAT(column_refusal("01/02/2024\n01/03/2024"), HasSubstr(".date_order"));
  EXPECT_THAT(read_column("01/02/2024\n01/03/2024", {.date_order = DateOrder::day_first}),
              ElementsAre(0, 29));
  EXPECT_THAT(column_refusal("13/02/2024\n02/13/2024"), HasSubstr("same order"));
  EXPECT_THAT(column_refusal("99-02-13\n13-02-99"), HasSubstr("same order"));

  const std::string year_first = "24-03-01\n24-03-02\n24-03-15";
  EXPECT_THAT(column_refusal(year_first), HasSubstr(".date_order = DateOrder::year_first"));
  EXPECT_THAT(read_column(year_first, {.date_order = DateOrder::year_first}),
              ElementsAre(0, 1, 14));
  std::string monthly = "21/12/01";
  for (int month = 0; month < 36; ++month)
    monthly += fmt::format("\n{}/{:02}/01", 22 + month / 12, 1 + month % 12);
  EXPECT_THAT(column_refusal(monthly), HasSubstr(".date_order = DateOrder::year_first"));
  EXPECT_THAT(column_refusal("Jan-20\nJan-21\nJan-22"), HasSubstr("a year or a day"));
  EXPECT_THAT(column_refusal("Nov 15\nDec 15\nJan 15"), HasSubstr("a year or a day"));
}

TEST(Dates, NeverJumpACentury) {
  EXPECT_THAT(column_refusal("01/15/67\n01/15/68\n01/15/69"), HasSubstr("four digits"));
  EXPECT_THAT(column_refusal("15-Jan-55\n15-Jan-80\n15-Jan-05"), HasSubstr("four digits"));
  EXPECT_THAT(read_column("01/15/99\n01/15/00\n01/15/01"), ElementsAre(0, 365, 731));
}

TEST(Times, OfDayMayNotPassMidnight) {
  for (const char* cells :
       {"23:58\n23:59\n00:00", "23:59\n00:00\n00:01", "00:10\n00:00\n23:50\n23:40",
        "22:00\n22:10\n22:20\n01:00\n01:10", "18:00\n19:00\n20:00\n09:00\n10:00",
        "23:00\n23:30\n00:00\n00:30\n23:00\n23:30\n00:00\n00:30"}) {
    EXPECT_THAT(column_refusal(cells), HasSubstr("midnight")) << cells;
  }
  EXPECT_THAT(read_column("06:00\n12:00\n18:00\n06:00"), ElementsAre(0, 0.25, 0.5, 0));
  EXPECT_THAT(read_column("18:00\n12:00\n06:00"), ElementsAre(0.5, 0.25, 0));
  EXPECT_THAT(read_column("21:00\n03:00\n15:00\n09:00\n12:00"),
              ElementsAre(0.75, 0, 0.5, 0.25, 0.375));
}

TEST(Times, ThatHaveElapsedMayPassADay) {
  for (const char* cells :
       {"0:00:00\n24:00:00\n126:00:00\n0:00:00", "00:00:00\n1.00:00:00\n5.06:00:00\n00:00:00",
        "0 days 00:00:00\n1 day, 0:00:00\n5 days 06:00:00\n0:00:00"}) {
    EXPECT_THAT(read_column(cells), ElementsAre(0, 1, 5.25, 0)) << cells;
  }
  EXPECT_THAT(column_refusal("15:30\n45:30"), HasSubstr("minutes and seconds"));
  EXPECT_EQ(to_string(DateOrigin{3600, false}, 1.25), "31:00:00");
}

}  // namespace
}  // namespace talweg::test
