#include <numbers>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsNan;

/// Its line is 1.25 + 0.9x, with an RSS of 1.45; x has mean 2 and a sum of squares about it of 10.
Data five_points() {
  return {{"x", {0, 1, 2, 3, 4}}, {"y", {1, 3, 2.5, 3.5, 5.25}}, {"s", {2, 2, 2, 2, 2}}};
}

TEST(Uncertainty, MatchesTheClosedFormsForALine) {
  const Data data = five_points();
  const FitResult result = fit("y ~ a + b*x", data.columns(), {.profile = true});
  const double rss = 1.45;
  const double slope_error = std::sqrt(rss / 3 / 10);
  EXPECT_NEAR(result["b"], 0.9, 1e-14);
  EXPECT_NEAR(result.rss, rss, 1e-13);
  EXPECT_NEAR(result.standard_errors[1], slope_error, 1e-13);
  EXPECT_NEAR(result.intervals[1].high, 0.9 + 3.182446305284263 * slope_error, 1e-10);
  EXPECT_NEAR(result.profile_intervals[1].high, result.intervals[1].high, 1e-6);
  EXPECT_NEAR(result.correlations[0][1], -2 / std::sqrt(6), 1e-13);
  EXPECT_NEAR(result.reduced_chi_square, rss / 3, 1e-13);
  EXPECT_NEAR(result.r_squared, 8.1 / (8.1 + rss), 1e-13);
  EXPECT_NEAR(result.aic, 5 * std::log(2 * std::numbers::pi * rss / 5) + 5 + 6, 1e-12);
  EXPECT_NEAR(result.bic - result.aic, 3 * std::log(5) - 6, 1e-12);
}

TEST(Uncertainty, RescalesSigmaUnlessItIsAbsolute) {
  const Data data = five_points();
  const double plain = fit("y ~ a + b*x", data.columns()).standard_errors[1];
  EXPECT_NEAR(fit("y ~ a + b*x", data.columns(), {.sigma = "s"}).standard_errors[1], plain, 1e-13);
  const FitResult absolute =
      fit("y ~ a + b*x", data.columns(), {.sigma = "s", .absolute_sigma = true});
  EXPECT_NEAR(absolute.standard_errors[1], 2 / std::sqrt(10), 1e-13);
  EXPECT_NEAR(absolute.rss, 1.45 / 4, 1e-13);
  EXPECT_THAT(error_of([&] { fit("y ~ a + b*s", data.columns(), {.sigma = "x"}); }),
              HasSubstr("index 0: sigma must be greater than 0"));
}

TEST(Uncertainty, ProfilesFollowAChangeOfParameter) {
  const Data data = five_points();
  const Interval slope = fit("y ~ a + b*x", data.columns()).intervals[1];
  const FitResult result = fit("y ~ a + exp(k)*x", data.columns(), {.profile = true});
  EXPECT_NEAR(result.profile_intervals[1].low, std::log(slope.low), 1e-5);
  EXPECT_NEAR(result.profile_intervals[1].high, std::log(slope.high), 1e-5);
}

TEST(Uncertainty, NamesWhatIsUndeterminedAndKeepsTheRest) {
  const Data data = five_points();
  const double intercept_error = fit("y ~ c + b*x", data.columns()).standard_errors[0];
  for (const char* model : {"y ~ c + a*b*x", "y ~ c + (a + b)*x", "y ~ c + a*exp(b)*x"}) {
    const FitResult result = fit(model, data.columns());
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_THAT(result.undetermined, ElementsAre("a", "b"));
    EXPECT_THAT(result.standard_errors,
                ElementsAre(testing::DoubleNear(intercept_error, 1e-10), IsNan(), IsNan()));
  }
}

TEST(Uncertainty, DoesNotFlagMereBadScaling) {
  const Data data = Data::from(
      evenly(1.7e9, 1.7002e9, 40), [](double t) { return std::pow((t - 1.7001e9) / 1e4, 2); }, 0.1);
  const FitResult result = fit("y ~ a + b*x + c*x^2", data.columns());
  EXPECT_THAT(result.undetermined, IsEmpty());
  EXPECT_NEAR(result["c"], 1e-8, 3 * result.standard_errors[2]);
}

TEST(Uncertainty, IsAbsentWhereItWouldBeInvalid) {
  const Data data = five_points();
  const FitResult bound =
      fit("y ~ a + b*x", data.columns(), {.solver = {.bounds = {{"b", {0, 0.5}}}}});
  EXPECT_THAT(bound.at_bound, ElementsAre("b"));
  EXPECT_THAT(bound.standard_errors, ElementsAre(testing::Gt(0), IsNan()));
  const FitResult fixed = fit("y ~ a + b*x", data.columns(), {.fix = {{"a", 1}}});
  EXPECT_THAT(fixed.names, ElementsAre("b", "a"));
  EXPECT_THAT(fixed.standard_errors, ElementsAre(testing::Gt(0), IsNan()));
  EXPECT_EQ(fixed.degrees_of_freedom, 4);
  EXPECT_THAT(fit("y ~ a + b*x", data.columns(), {.l2 = 1}).standard_errors,
              testing::Each(IsNan()));
  EXPECT_THAT(fit("y ~ a + b*x + c*x^2 + d*x^3 + e*x^4", data.columns()).standard_errors,
              testing::Each(IsNan()));
}

TEST(Uncertainty, IsPrintedToTheDigitsThatMeanSomething) {
  EXPECT_THAT(testing::PrintToString(fit("y ~ a + b*x", five_points().columns())),
              HasSubstr("b  0.90   0.22        0.20 to 1.60"));
}

}  // namespace
}  // namespace talweg::test
