#include "support/helpers.hpp"

namespace talweg::test {
namespace {

double slope(const std::string& formula, double x) { return diff(formula, {{"x", x}}).gradient[0]; }

TEST(Differentiate, SurvivesWhereNaiveRulesGiveNaN) {
  EXPECT_EQ(slope("0^x", 1.5), 0);
  EXPECT_EQ(slope("x^0", 0), 0);
  EXPECT_EQ(slope("x^3", -2), 12);
  EXPECT_EQ(slope("sqrt(0*x) + x", 2), 1);
  EXPECT_EQ(slope("if(x > 0, sqrt(x), x^3)", -2), 12);
  EXPECT_EQ(slope("1/(1 + exp(-x))", -1000), 0);
  EXPECT_EQ(slope("softplus(x)", 1000), 1);
}

TEST(Differentiate, KeepsItsDigitsInTheTails) {
  EXPECT_NEAR(slope("sigmoid(x)", 50) / std::exp(-50), 1, 1e-14);
  EXPECT_NEAR(slope("tanh(x)", 25) / (4 * std::exp(-50)), 1, 1e-14);
  EXPECT_NEAR(slope("expm1(x)", -50) / std::exp(-50), 1, 1e-14);
}

TEST(Differentiate, DoesNotHideNaNBehindZero) {
  EXPECT_THAT(error_of([] { slope("0*sqrt(x)", -1); }), HasSubstr("NaN at x = -1"));
  EXPECT_THAT(error_of([] { slope("max(1, sqrt(x))", -1); }), HasSubstr("NaN"));
}

TEST(Differentiate, GivesTheTextbookDifferences) {
  EXPECT_NEAR(diff("x^2", {{"x", 5}}, {.scheme = Scheme::forward, .step = 1e-4}).gradient[0],
              10.0001, 1e-9);
  EXPECT_NEAR(diff("x^3", {{"x", 2}}, {.scheme = Scheme::central, .step = 1e-2}).gradient[0],
              12.0001, 1e-9);
  EXPECT_THAT(diff("x^2 + y^2 + z^2", {{"x", 1}, {"y", 2}, {"z", 3}}).gradient,
              testing::ElementsAre(2, 4, 6));
}

}  // namespace
}  // namespace talweg::test
