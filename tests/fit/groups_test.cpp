#include "support/helpers.hpp"

namespace talweg::test {
namespace {

/// Group 1 has slope 1, group 2 slope 3, and group 7 a single row.
Data three_groups() {
  return {
      {"g", {1, 2, 1, 2, 7, 1, 2}}, {"x", {0, 0, 1, 1, 5, 2, 2}}, {"y", {0, 10, 1, 13, 4, 2, 16}}};
}

TEST(Groups, AreFittedSeparatelyAndAFailureSpoilsNoOther) {
  const FitResult result = fit("y ~ a + b*x", three_groups().columns(), {.by = "g"});
  ASSERT_EQ(result.groups.size(), 3);
  EXPECT_EQ(result.groups[1].group, "2");
  EXPECT_NEAR(result.groups[0]["b"], 1, 1e-13);
  EXPECT_NEAR(result.groups[1]["b"], 3, 1e-13);
  EXPECT_THAT(result.groups[2].message, HasSubstr("too few"));
  EXPECT_FALSE(result.converged());
  EXPECT_THAT(result.message, HasSubstr("1 of 3 groups did not converge: 7"));
}

TEST(Groups, ShareParametersAsAModelWithIndicatorsWould) {
  const Data data = three_groups();
  const FitResult shared = fit("y ~ a + b*x", data.columns(), {.by = "g", .shared = {"b"}});
  const FitResult spelt_out =
      fit("y ~ b*x + a1*(g == 1) + a2*(g == 2) + a7*(g == 7)", data.columns());
  ASSERT_TRUE(shared.converged()) << shared;
  EXPECT_NEAR(shared["b"], 2, 1e-13);
  EXPECT_NEAR(shared.standard_errors[0], spelt_out.standard_errors[0], 1e-12);
  EXPECT_NEAR(shared.groups[1]["a"], spelt_out["a2"], 1e-12);
  EXPECT_NEAR(shared.groups[2].standard_errors[0], spelt_out.standard_errors[3], 1e-12);
  EXPECT_NEAR(shared.aic, spelt_out.aic, 1e-11);
}

}  // namespace
}  // namespace talweg::test
