#include "support/helpers.hpp"

namespace talweg::test {
namespace {

using testing::ElementsAre;

FitResult fit_with_header(const std::vector<std::string>& header, const std::string& model,
                          Values start = {}) {
  Data data;
  for (const std::string& name : header) data[name] = {1, 2, 4, 8};
  return fit(model, data.columns(), {.start = std::move(start)});
}

TEST(Binding, TakesColumnsAsDataAndTheRestAsParameters) {
  const FitResult result = fit_with_header({"x", "y", "unused"}, "y ~ a*x + b");
  EXPECT_THAT(result.names, ElementsAre("a", "b"));
  EXPECT_THAT(result.columns, ElementsAre("y", "x"));
}

TEST(Binding, MatchesAHeaderInAnotherCase) {
  EXPECT_THAT(fit_with_header({"X", "Y"}, "y ~ a*x").columns, ElementsAre("Y", "X"));
  EXPECT_THAT(fit_with_header({"Time", "y"}, "y ~ a*time").columns, ElementsAre("y", "Time"));
  EXPECT_THAT(fit_with_header({"T", "y"}, "y ~ t*T").names, ElementsAre("t"));
}

TEST(Binding, AsksWhereCaseLeavesDoubt) {
  EXPECT_THAT(error_of([] {
                fit_with_header({"x", "y", "A"}, "y ~ a*x + b");
              }),
              HasSubstr("'a' could be a parameter or the column 'A'"));
  EXPECT_THAT(fit_with_header({"x", "y", "A"}, "y ~ a*x + b", {{"a", 1}}).names,
              ElementsAre("a", "b"));
  EXPECT_THAT(error_of([] {
                fit_with_header({"Dose", "Response", "N"}, "response ~ a*dose^n");
              }),
              HasSubstr("'n' could be a parameter or the column 'N'"));
}

}  // namespace
}  // namespace talweg::test
