#include "support/helpers.hpp"

namespace talweg::test {
namespace {

constexpr auto kValley = [](const auto& x) {
  return 100 * (x[1] - x[0] * x[0]) * (x[1] - x[0] * x[0]) + (1 - x[0]) * (1 - x[0]);
};

TEST(Function, IsMinimisedInEachOfItsThreeForms) {
  const Eigen::Vector2d start(-1.2, 1);
  const auto exact = minimize(kValley, start);
  const auto plain = minimize([](const Eigen::Vector2d& x) { return kValley(x); }, start);
  const auto supplied = minimize(
      [](const Eigen::Vector2d& x, Eigen::Vector2d& slopes) {
        slopes = gradient(kValley, x);
        return kValley(x);
      },
      start);
  for (const auto& result : {exact, plain, supplied}) {
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_TRUE(result.x.isApprox(Eigen::Vector2d(1, 1), 1e-7)) << result;
  }
  EXPECT_EQ(exact.derivatives, Scheme::exact);
  EXPECT_EQ(plain.derivatives, Scheme::central);
  EXPECT_THAT(testing::PrintToString(plain), HasSubstr("central differences"));
}

TEST(Function, GetsTheSameVerdictsAsAFormula) {
  const auto check = [](const auto& f, const std::vector<double>& start, Status status,
                        double objective) {
    const auto plain = [&](const std::vector<double>& x) { return f(x); };
    for (const Result& result : {Result(minimize(f, start)), Result(minimize(plain, start))}) {
      EXPECT_EQ(result.status, status) << result;
      if (result.converged()) {
        EXPECT_NEAR(result.objective, objective, 1e-5) << result;
      }
    }
  };
  using std::abs, std::cos, std::exp, std::pow;
  check([](const auto& x) { return x[0] * x[0] + pow(x[1] * x[1] - 4, 2); }, {0, 0},
        Status::converged, 0);
  check([](const auto& x) { return abs(x[0] - 1) + 2 * abs(x[1] + 2); }, {5, 3}, Status::converged,
        0);
  check([](const auto& x) { return 20 + x[0] * x[0] - 20 * cos(x[0]); }, {0.5}, Status::converged,
        0);
  check([](const auto& x) { return 1e-12 * (pow(x[0] / 1e9 - 3, 2) + pow(x[1] * 1e9 - 1, 2)); },
        {1e9, 2e-9}, Status::converged, 0);
  check([](const auto& x) { return pow(x[0] - 1, 2) + 1e-6 * x[1]; }, {0, 0}, Status::unbounded, 0);
  check([](const auto& x) { return x[0] * x[0] * x[0]; }, {1}, Status::unbounded, 0);
  check([](const auto& x) { return exp(-x[0]); }, {1}, Status::unbounded, 0);
}

TEST(Function, KeepsTheShapeOfItsStart) {
  EXPECT_NEAR(minimize([](auto x) { return (x - 3) * (x - 3); }, 0).x, 3, 1e-12);
  const Eigen::MatrixXd target{{1, 2, 3}, {4, 5, 6}};
  const auto result = minimize([&](const auto& w) { return (w - target).squaredNorm(); },
                               Eigen::MatrixXd::Zero(2, 3));
  EXPECT_TRUE(result.x.isApprox(target));
}

TEST(Function, HonoursBoundsAndSearchesGlobally) {
  const auto bounded = minimize(kValley, {0.0, 0.0}, {.upper = {0.5}});
  EXPECT_THAT(bounded.at_bound, testing::ElementsAre("x[0]"));
  EXPECT_NEAR(bounded.x[1], 0.25, 1e-9);
  const auto ripple = [](auto x) { return x * x / 10 + std::sin(3 * x); };
  EXPECT_NEAR(minimize(ripple, 8.0, {.lower = {-9}, .upper = {9}, .global = true}).x, -0.512214,
              1e-6);
}

TEST(Function, StopsAtTheCallbackAndPassesExceptionsOn) {
  const auto stopped = minimize(kValley, {-1.2, 1.0},
                                {.callback = [](const Progress& p) { return p.iteration < 3; }});
  EXPECT_EQ(stopped.status, Status::interrupted);
  EXPECT_EQ(stopped.iterations, 3);
  const auto fails = [](auto x) {
    if (x < 1) throw std::range_error("mine");
    return x * x;
  };
  EXPECT_THROW(minimize(fails, 5.0), std::range_error);
  EXPECT_THROW(minimize(fails, 5.0, {.global = true}), std::range_error);
  EXPECT_EQ(derivative(fails, 2), 4);
  EXPECT_THROW(minimize(fails, 5.0, {.lower = {6}}), InputError);
  EXPECT_THROW(minimize([](auto x) { return std::log(x); }, -1.0), InputError);
}

TEST(Function, LeastSquaresMatchesTheFitOfTheSameFormula) {
  const Data data = Data::from(
      evenly(0, 9, 30), [](double x) { return 5 * std::exp(-0.7 * x); }, 0.05);
  const FitResult expected = fit("y ~ a*exp(-b*x)", data.columns());
  const auto residuals = [&](const auto& p) {
    std::vector<std::decay_t<decltype(p[0])>> r(30);
    for (std::size_t i = 0; i < r.size(); ++i)
      r[i] = p[0] * std::exp(-p[1] * data.at("x")[i]) - data.at("y")[i];
    return r;
  };
  const auto plain = [&](const std::vector<double>& p) { return residuals(p); };
  for (const auto& result :
       {least_squares(residuals, {1.0, 1.0}), least_squares(plain, {1.0, 1.0})}) {
    ASSERT_TRUE(result.converged()) << result;
    EXPECT_NEAR(result.x[1], expected["b"], 1e-9);
    EXPECT_NEAR(result.standard_errors[1], expected.standard_errors[1], 1e-9);
  }
}

}  // namespace
}  // namespace talweg::test
