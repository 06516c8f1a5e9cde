// Linear predictors with many columns: their profiles, and their robust fits.
#include <fmt/format.h>

#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

/// Correlated columns x0, x1 and so on, and a response y of the kind that the loss is for.
Data wide_data(int columns, int rows, Loss loss) {
  Random random(columns);
  Data data;
  for (int row = 0; row < rows; ++row) {
    const double common = random.normal();
    double predictor = 0;
    for (int j = 0; j < columns; ++j) {
      const double x = random.normal() + common / 2;
      data[fmt::format("x{}", j)].push_back(x);
      predictor += (j % 3 - 1) * x / columns;
    }
    double y = predictor + random.normal() * (random.chance(0.1) ? 5 : 1);
    if (loss == Loss::logistic) y = random.chance(1 / (1 + std::exp(-predictor))) ? 1 : 0;
    if (loss == Loss::poisson) y = std::floor(4 * random.uniform() * std::exp(predictor));
    data["y"].push_back(y);
  }
  return data;
}

TEST(LinearProfile, IsTheUsualIntervalOfLeastSquaresAndTakesNoPass) {
  const Data data = wide_data(200, 600, Loss::squared);
  const FitResult result = fit("y ~ .", data.columns(), {.profile = true});
  EXPECT_EQ(result.work.evaluations, fit("y ~ .", data.columns()).work.evaluations);
  for (std::size_t i = 0; i < result.intervals.size(); ++i) {
    EXPECT_NEAR(result.profile_intervals[i].low, result.intervals[i].low, 1e-12);
    EXPECT_NEAR(result.profile_intervals[i].high, result.intervals[i].high, 1e-12);
  }
}

TEST(LinearProfile, TakesAFewPassesForEachEnd) {
  constexpr int kColumns = 60;
  for (const Loss loss : {Loss::logistic, Loss::poisson, Loss::huber, Loss::cauchy}) {
    const Data data = wide_data(kColumns, 1000, loss);
    const FitResult plain = fit("y ~ .", data.columns(), {.loss = loss});
    const FitResult result = fit("y ~ .", data.columns(), {.loss = loss, .profile = true});
    EXPECT_LT(result.work.evaluations - plain.work.evaluations, 2 * kColumns * 6)
        << to_string(loss);
  }
}

// A derived quantity is profiled by refits, so one that is a parameter checks the direct way.
TEST(LinearProfile, AgreesWithRefitsUnderBoundsAndConstraints) {
  const Bounds bounds{{"a", {.low = 0}}, {"b", {-0.15, 0.15}}, {"c", {.high = 0.4}}};
  const std::vector<Options> limits{{},
                                    {.bounds = bounds},
                                    {.subject_to = {"a + b + c == 0.1"}},
                                    {.subject_to = {"a + c <= 0.1; a - b >= 0"}}};
  for (const Loss loss : {Loss::squared, Loss::huber, Loss::logistic, Loss::poisson}) {
    const Data data = wide_data(4, 120, loss);
    const char* link = loss == Loss::logistic ? "sigmoid" : loss == Loss::poisson ? "exp" : "";
    const std::string model =
        fmt::format("y ~ {}(d*x3 + a*x0 + b*x1 + c*x2 + k); twice = 2*d", link);
    for (const Options& solver : limits) {
      const FitResult result =
          fit(model, data.columns(), {.loss = loss, .profile = true, .solver = solver});
      ASSERT_TRUE(result.converged()) << result;
      const Interval twice = result.derived[0].profile_interval;
      EXPECT_NEAR(result.profile_intervals[0].low, twice.low / 2, 1e-6) << result;
      EXPECT_NEAR(result.profile_intervals[0].high, twice.high / 2, 1e-6) << result;
    }
  }
}

TEST(LinearProfile, EndsAtTheBoundOfItsOwnParameter) {
  const Data data{{"x", {0, 1, 2, 3, 4}}, {"y", {1, 3, 2.5, 3.5, 5.25}}};
  const FitResult result = fit("y ~ a + b*x", data.columns(),
                               {.profile = true, .solver = {.bounds = {{"b", {0.5, 9}}}}});
  EXPECT_EQ(result.profile_intervals[1].low, 0.5);
  EXPECT_NEAR(result.profile_intervals[1].high, result.intervals[1].high, 1e-12);
  // The intercept rises as the slope falls, so the bound holds that end in too.
  EXPECT_LT(result.profile_intervals[0].high, result.intervals[0].high - 0.01);
}

TEST(WideRobustFit, EndsWhereTheSlopesVanishAndTheScaleIsThatOfItsResiduals) {
  constexpr int kColumns = 160;
  constexpr int kRows = 801;
  Data data = wide_data(kColumns, kRows, Loss::huber);
  const FitResult result = fit("y ~ .", data.columns(), {.loss = Loss::huber});
  ASSERT_TRUE(result.converged()) << result;
  std::vector<double> residuals = data["y"];
  for (int row = 0; row < kRows; ++row) {
    residuals[row] -= result["intercept"];
    for (int j = 0; j < kColumns; ++j) {
      const std::string name = fmt::format("x{}", j);
      residuals[row] -= result[name] * data[name][row];
    }
  }
  for (int j = 0; j < kColumns; ++j) {
    const std::vector<double>& x = data[fmt::format("x{}", j)];
    double slope = 0;
    for (int row = 0; row < kRows; ++row)
      slope += x[row] * std::clamp(residuals[row], -result.loss_scale, result.loss_scale);
    EXPECT_NEAR(slope / kRows, 0, 1e-12);
  }
  for (double& residual : residuals) residual = std::abs(residual);
  std::ranges::sort(residuals);
  EXPECT_NEAR(result.loss_scale, 1.345 * residuals[kRows / 2] / 0.6744897501960817, 1e-6);
}

TEST(WideRobustFit, ReachesTheMinimumOfGaussNewtonInFewerSteps) {
  const Data data = wide_data(160, 600, Loss::huber);
  for (const Loss loss : {Loss::huber, Loss::soft_l1}) {
    const FitResult result = fit("y ~ .", data.columns(), {.loss = loss, .loss_scale = 0.5});
    const FitResult plain =
        fit("y ~ .", data.columns(),
            {.loss = loss, .loss_scale = 0.5, .solver = {.method = Method::lm}});
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_NEAR(result.objective, plain.objective, 1e-13);
    EXPECT_LT(result.iterations, plain.iterations / 2);
  }
}

TEST(WideRobustFit, KeepsItsErrorsWithFewMoreRowsThanColumns) {
  constexpr int kColumns = 40;
  constexpr int kRows = 50;
  Random random(4);
  Data data;
  for (int j = 0; j <= kColumns; ++j) {
    std::vector<double>& column = data[j < kColumns ? fmt::format("x{}", j) : "y"];
    for (int row = 0; row < kRows; ++row) column.push_back(random.normal());
  }
  const FitResult squares = fit("y ~ .", data.columns());
  const FitResult robust = fit("y ~ .", data.columns(), {.loss = Loss::huber});
  EXPECT_NEAR(robust.standard_errors[1] / squares.standard_errors[1], 1, 0.3);
}

TEST(WideRobustFit, NamesARepeatedColumn) {
  Data data = wide_data(160, 600, Loss::huber);
  const double objective = fit("y ~ .", data.columns(), {.loss = Loss::huber}).objective;
  data["again"] = data["x7"];
  const FitResult result = fit("y ~ .", data.columns(), {.loss = Loss::huber});
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_NEAR(result.objective, objective, 1e-6);
  EXPECT_THAT(result.undetermined, testing::UnorderedElementsAre("again", "x7"));
  EXPECT_LT(result.work.evaluations, 600);
}

}  // namespace
}  // namespace talweg::test
