#include "support/helpers.hpp"

namespace talweg::test {
namespace {

TEST(LeastSquares, PolishesAnIllConditionedModelToTheLastDigits) {
  const Data data = Data::from(evenly(0, 1.2, 25), [](double x) {
    return 0.1 * std::exp(-x) + 0.9 * std::exp(-3 * x) + 1.5 * std::exp(-5 * x);
  });
  const FitResult result =
      fit("y ~ a*exp(-p*x) + b*exp(-q*x) + c*exp(-r*x)", data.columns(),
          {.start = {{"a", 0.5}, {"p", 0.7}, {"b", 3}, {"q", 4}, {"c", 4}, {"r", 6.5}}});
  ASSERT_TRUE(result.converged()) << result.message;
  EXPECT_NEAR(result["a"], 0.1, 1e-11);
  EXPECT_NEAR(result["q"], 3, 1e-10);
}

TEST(LeastSquares, SolvesALinearModelDirectly) {
  const Data data = Data::from(evenly(0, 30, 31), [](double x) {
    return 1 + x * (1 + x * (1 + x * (1 + x * (1 + x * (1 + x)))));
  });
  const FitResult result =
      fit("y ~ a + b*x + c*x^2 + d*x^3 + e*x^4 + f*x^5 + g*x^6", data.columns());
  ASSERT_TRUE(result.converged()) << result.message;
  EXPECT_THAT(result.parameters, testing::Each(testing::DoubleNear(1, 1e-9)));
  EXPECT_NEAR(fit(result.model.formula, data.columns(), {.solver = {.steps = 1}})["g"], 1, 1e-9);
}

TEST(LeastSquares, TakesBackAStepThatOverflows) {
  const Data data =
      Data::from(evenly(0, 120, 25), [](double x) { return 900 * std::exp(0.07 * x); });
  const FitResult result = fit("y ~ a*exp(b*x)", data.columns(), {.start = {{"a", 1}, {"b", 0}}});
  ASSERT_TRUE(result.converged()) << result.message;
  EXPECT_NEAR(result["b"], 0.07, 1e-12);
}

TEST(LeastSquares, HandlesAZeroUnderAPower) {
  const Data data = Data::from(evenly(0, 9, 10), [](double x) { return 3 * std::pow(x, 0.4); });
  const FitResult result = fit("y ~ a*x^b", data.columns(), {.start = {{"a", 1}, {"b", 0.9}}});
  ASSERT_TRUE(result.converged()) << result.message;
  EXPECT_NEAR(result["b"], 0.4, 1e-12);
}

TEST(LeastSquares, FitsAResponseThatIsAnExpression) {
  const Data data = Data::from(evenly(1, 9, 10), [](double x) { return 3 * x * x; });
  const FitResult result = fit("log(y) ~ a + b*log(x)", data.columns());
  EXPECT_NEAR(result["a"], std::log(3), 1e-13);
  EXPECT_NEAR(result["b"], 2, 1e-13);
}

TEST(LeastSquares, LeavesASaddleWhereSymmetryHoldsAParameterAtZero) {
  const auto bump = [](double x) { return std::exp(-2 * x * x); };
  for (const std::size_t rows : {301, 3001, 70'001}) {
    const FitOptions from_middle{.start = {{"a", 1}, {"m", 0}}};
    const Data two =
        Data::from(evenly(-5, 5, rows), [&](double x) { return bump(std::abs(x) - 2.5); });
    const FitResult escaped = fit("y ~ a*exp(-(x - m)^2/3)", two.columns(), from_middle);
    ASSERT_TRUE(escaped.converged()) << escaped.message;
    EXPECT_NEAR(std::abs(escaped["m"]), 2.5, 0.01) << rows;

    const Data one = Data::from(evenly(-5, 5, rows), bump);
    const FitResult centred = fit("y ~ a*exp(-(x - m)^2/3)", one.columns(), from_middle);
    EXPECT_THAT(centred.message, HasSubstr("rises in every direction")) << rows;
    EXPECT_NEAR(centred["m"], 0, 1e-5);
  }
}

TEST(LeastSquares, LeavesASaddleWhereSymmetryKeepsTwoParametersOpposite) {
  for (const std::size_t rows : {301, 1001, 60'001, 70'001, 300'001}) {
    const Data data = Data::from(evenly(-9, 9, rows), [](double x) {
      return std::exp(-2 * std::pow(std::abs(x) - 2.5, 2));
    });
    const FitResult result = fit("y ~ a*exp(-(x - m - k)^2/3) + 0.01*(m - k - 1)*x^2",
                                 data.columns(), {.start = {{"a", 1}, {"m", -2}, {"k", 2}}});
    ASSERT_TRUE(result.converged()) << result.message;
    EXPECT_NEAR(std::abs(result["m"] + result["k"]), 2.5, 0.02) << rows;
  }
}

TEST(LeastSquares, GivesTheSameDigitsOnOneThreadAndTwo) {
  const Data data = Data::from(
      evenly(0, 9, 100'001), [](double x) { return 5 * std::exp(-0.7 * x) + 1; }, 0.1);
  const auto on = [&](int threads) {
    return fit("y ~ a*exp(-b*x) + c", data.columns(), {.solver = {.threads = threads}});
  };
  const FitResult one = on(1);
  ASSERT_TRUE(one.converged()) << one.message;
  EXPECT_NEAR(one["b"], 0.7, 0.005);
  EXPECT_EQ(one.parameters, on(2).parameters);
}

}  // namespace
}  // namespace talweg::test
