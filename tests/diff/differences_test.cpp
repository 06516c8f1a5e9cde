#include "support/helpers.hpp"

namespace talweg::test {
namespace {

struct Known {
  double (*f)(double);
  double x;
  double slope;
};

std::vector<Known> known_slopes() {
  std::vector<Known> cases{
      {[](double x) { return std::exp(x); }, 1e-12, 1},
      {[](double x) { return std::exp(x) - 1; }, 0, 1},
      {[](double x) { return std::sqrt(1 - x); }, 0.99, -5},
      {[](double x) { return x * x * x; }, -2, 12},
  };
  for (const double x : {1e-12, 1e-5, 1.0, 1e5, 1e12}) {
    cases.push_back({[](double t) { return std::log(t); }, x, 1 / x});
    cases.push_back({[](double t) { return std::sqrt(t); }, x, 0.5 / std::sqrt(x)});
  }
  return cases;
}

TEST(Differences, ChooseAStepThatSuitsX) {
  for (const auto& [f, x, slope] : known_slopes()) {
    EXPECT_NEAR(derivative(f, x, {.scheme = Scheme::forward}) / slope, 1, 1e-5) << x;
    EXPECT_NEAR(derivative(f, x, {.scheme = Scheme::central}) / slope, 1, 1e-7) << x;
    EXPECT_NEAR(derivative(f, x, {.scheme = Scheme::adaptive}) / slope, 1, 1e-10) << x;
  }
}

TEST(Differences, HaveAnErrorEstimateThatHolds) {
  const std::vector<Known> awkward{
      {[](double x) { return std::sin(x); }, 1e9, std::cos(1e9)},
      {[](double x) { return std::sin(1e4 * x); }, 1, 1e4 * std::cos(1e4)},
      {[](double x) { return std::exp(-1e6 * (x - 50) * (x - 50)); }, 50 + 0x1p-10,
       -2e6 * 0x1p-10 * std::exp(-1e6 * 0x1p-20)},
      {[](double x) { return 3.7 * ((1e8 + std::sin(x)) - 1e8); }, 1, 3.7 * std::cos(1)},
      {[](double x) { return std::max(x - 0.5, 0.0); }, 0.2, 0},
      {[](double x) { return std::cos(x); }, 0, 0},
  };
  for (const auto& [f, x, slope] : awkward) {
    const auto found = differentiate(f, x);
    EXPECT_EQ(found.scheme, Scheme::adaptive);
    EXPECT_LE(std::abs(found.gradient - slope), found.error) << x;
    EXPECT_LT(found.error, 1e-4 * (1 + std::abs(slope))) << x;
  }
}

TEST(Differences, StayInsideTheLimits) {
  const auto fenced = [](double x) {
    EXPECT_TRUE(x >= 1 && x <= 2) << x;
    return std::exp(x);
  };
  for (const Scheme scheme : {Scheme::forward, Scheme::central, Scheme::adaptive}) {
    for (const double x : {1.0, 1 + 1e-9, 2.0}) {
      EXPECT_NEAR(derivative(fenced, x, {.scheme = scheme, .lower = {1}, .upper = {2}}),
                  std::exp(x), 1e-6);
    }
  }
}

TEST(Differences, UseAGivenStepAsGiven) {
  const auto quartic = [](double x) { return x * x * x * x; };
  EXPECT_EQ(derivative(quartic, 1, {.scheme = Scheme::forward, .step = 1}), 15);
  EXPECT_EQ(hessian(quartic, 1.0, {.scheme = Scheme::central, .step = 1})(0, 0), 14);
  EXPECT_THAT(error_of([&] { derivative(quartic, 1e20, {.scheme = Scheme::forward, .step = 1}); }),
              HasSubstr("lost in rounding"));
}

TEST(Differences, GivePartialsJacobiansAndHessians) {
  using Point2 = std::vector<double>;
  const auto f = [](const Point2& x) { return x[0] * x[0] * std::exp(x[1]); };
  EXPECT_NEAR(partial(f, {3.0, 0.0}, 1), 9, 1e-10);
  EXPECT_TRUE(hessian(f, {3.0, 0.0}).isApprox(Eigen::Matrix2d{{2, 6}, {6, 9}}, 1e-7));
  const auto g = [](const Point2& x) { return Point2{x[0] * x[1], x[1], 7}; };
  EXPECT_TRUE(jacobian(g, {2.0, 5.0}).isApprox(Eigen::MatrixXd{{5, 2}, {0, 1}, {0, 0}}, 1e-10));
}

TEST(Differences, FindTheWrongComponentOfAGradient) {
  double mistake = 0;
  const auto f = [&](const std::vector<double>& x, std::vector<double>& slopes) {
    slopes = {2e6 * x[0], std::cos(x[1]) + mistake, 1};
    return 1e6 * x[0] * x[0] + std::sin(x[1]) + x[2];
  };
  EXPECT_TRUE(check_gradient(f, {1.0, 2.0, 3.0}).agrees);
  mistake = 1e-3;
  EXPECT_THAT(testing::PrintToString(check_gradient(f, {1.0, 2.0, 3.0})),
              HasSubstr("component 1 "));
}

}  // namespace
}  // namespace talweg::test
