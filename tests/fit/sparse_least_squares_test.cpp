// The C++ least_squares on residuals that each use a few of many variables.
#include <cmath>
#include <thread>

#include "support/helpers.hpp"
#include "talweg/functions.hpp"

namespace talweg::test {
namespace {

template <class X>
using NumberIn = std::remove_cvref_t<decltype(std::declval<X>()[0])>;

/// Smoothing through a curve, with a branch that changes the pattern on the way.
const auto kSmoothing = [](const auto& x) {
  using std::sinh;
  std::vector<NumberIn<decltype(x)>> residuals;
  for (std::size_t i = 0; i < x.size(); ++i) {
    residuals.push_back(sinh(x[i]) - std::sin(0.1 * static_cast<double>(i)));
    if (i > 0) residuals.push_back(x[i] > x[i - 1] ? 2 * (x[i] - x[i - 1]) : 0 * x[i]);
  }
  return residuals;
};

TEST(SparseLeastSquares, AgreesWithTheDenseFit) {
  const std::vector<double> start(200, 0.0);
  const auto sparse = least_squares(kSmoothing, start);
  const auto dense =
      least_squares([](const std::vector<double>& x) { return kSmoothing(x); }, start);
  ASSERT_TRUE(sparse.converged()) << sparse.message;
  EXPECT_LT(sparse.work.evaluations, 50);
  EXPECT_THAT(sparse.x, testing::Pointwise(testing::DoubleNear(1e-6), dense.x));
  EXPECT_THAT(sparse.standard_errors,
              testing::Pointwise(testing::DoubleNear(1e-6), dense.standard_errors));
}

TEST(SparseLeastSquares, TakesThousandsOfVariablesAndCallsFromOneThread) {
  const std::thread::id caller = std::this_thread::get_id();
  const auto residuals = [&](const auto& x) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    return kSmoothing(x);
  };
  const auto result = least_squares(residuals, std::vector(5000, 0.0), {.upper = {0.8}});
  ASSERT_TRUE(result.converged()) << result.message;
  EXPECT_EQ(std::ranges::max(result.x), 0.8);
  EXPECT_TRUE(result.covariance.empty());
  EXPECT_GT(result.standard_errors[40], 0);
}

TEST(SparseLeastSquares, SeesThroughMatrixProducts) {
  const Eigen::MatrixXd mixer =
      Eigen::MatrixXd::Identity(6, 6) + Eigen::MatrixXd::Constant(6, 6, 0.1);
  const Eigen::MatrixXd truth = Eigen::VectorXd::LinSpaced(600, 0, 1).reshaped(6, 100);
  const Eigen::MatrixXd target = mixer * truth;
  const auto residuals = [&](const auto& x) { return (mixer * x - target).eval(); };
  const auto result = least_squares(residuals, Eigen::MatrixXd::Zero(6, 100).eval());
  EXPECT_TRUE(result.covariance.empty()) << "it was not taken as sparse";
  EXPECT_TRUE(result.x.isApprox(truth, 1e-10));
}

TEST(SparseLeastSquares, RefusesAtOnceADenseProblemThatCannotFit) {
  const auto opaque = [](const std::vector<double>& x) { return std::vector{x[0]}; };
  EXPECT_THAT(error_of([&] { least_squares(opaque, std::vector(200'000, 0.0)); }),
              HasSubstr("of memory"));
}

}  // namespace
}  // namespace talweg::test
