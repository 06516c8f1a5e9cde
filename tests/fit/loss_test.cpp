#include <boost/math/distributions/normal.hpp>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

TEST(Loss, HuberAndCauchyAreAsTheContractDefinesThem) {
  const Data data{{"y", {-1, 0, 1, 100}}};
  // The outlier pulls with S and the rest with their residuals: 3m = 2.
  const FitResult huber = fit("y ~ m", data.columns(), {.loss = Loss::huber, .loss_scale = 2});
  EXPECT_NEAR(huber["m"], 2.0 / 3, 1e-12);
  EXPECT_NEAR(huber.objective, ((2 + 4.0 / 3) / 2 + 2 * (100 - 2.0 / 3 - 1)) / 4, 1e-12);
  const Data pair{{"y", {-1, 1}}};
  EXPECT_NEAR(fit("y ~ m", pair.columns(), {.loss = Loss::cauchy, .loss_scale = 2}).objective,
              2 * std::log(1.25), 1e-14);
}

TEST(Loss, ARobustFitOfSixRowsIgnoresAnOutlier) {
  const Data data{{"x", {0, 1, 2, 3, 4, 5}}, {"y", {11, 6, 7.4, 2.2, 1.6, 1.3}}};
  const FitResult result = fit("y ~ a*exp(-b*x) + c", data.columns(), {.loss = Loss::cauchy});
  EXPECT_NEAR(result["b"], 0.7, 0.02) << result;
}

TEST(Loss, RobustFitsChooseAScaleInAnyUnits) {
  for (const double unit : {1e-9, 1e9}) {
    Data data = Data::from(
        evenly(0, 10, 60), [&](double x) { return unit * 5 * std::exp(-0.5 * x); }, unit * 0.02);
    for (const std::size_t row : {7, 20, 41, 55}) data["y"][row] += 10 * unit;
    for (const Loss loss : {Loss::huber, Loss::cauchy}) {
      const FitResult result = fit("y ~ a*exp(-b*x)", data.columns(), {.loss = loss});
      EXPECT_TRUE(result.converged()) << result;
      EXPECT_NEAR(result["b"], 0.5, 0.01);
      EXPECT_NEAR(result.loss_scale / unit / (loss == Loss::huber ? 1.345 : 2.385), 0.025, 0.012);
    }
  }
}

TEST(Loss, RobustScalesAre95PercentEfficient) {
  // Evenly spread quantiles stand for a large normal sample.
  Data data;
  for (const double share : evenly(0.00005, 0.99995, 10'000))
    data["y"].push_back(quantile(boost::math::normal(), share));
  const double of_the_mean = fit("y ~ m", data.columns()).covariance[0][0];
  for (const Loss loss : {Loss::huber, Loss::cauchy, Loss::soft_l1, Loss::arctan}) {
    const FitResult robust = fit("y ~ m", data.columns(), {.start = {{"m", 0.1}}, .loss = loss});
    EXPECT_NEAR(of_the_mean / robust.covariance[0][0], 0.95, 0.001) << to_string(loss);
  }
}

/// One of four succeeds at x = 0, and three of four at x = 1.
Data two_by_two() { return {{"x", {0, 0, 0, 0, 1, 1, 1, 1}}, {"y", {1, 0, 0, 0, 1, 1, 1, 0}}}; }

TEST(Loss, LogisticGivesTheLogOddsRatioHoweverItIsWritten) {
  for (const char* model : {"y ~ .", "y ~ sigmoid(a + b*x)", "y ~ 1/(1 + exp(-(a + b*x)))",
                            "y ~ (1 + tanh((a + b*x)/2))/2"}) {
    const FitResult result = fit(model, two_by_two().columns(), {.loss = Loss::logistic});
    EXPECT_NEAR(result.parameters[1], std::log(9), 1e-10) << model;
    EXPECT_NEAR(result.standard_errors[1], std::sqrt(2 + 2.0 / 3), 1e-9) << model;
    EXPECT_NEAR(result.deviance, -4 * (std::log(0.25) + 3 * std::log(0.75)), 1e-12) << model;
  }
}

TEST(Loss, SeparableClassesAreReported) {
  const Data apart{{"x", {1, 2, 3, 4, 5, 6}}, {"y", {0, 0, 0, 1, 1, 1}}};
  const Data touching{{"x", {1, 2, 3, 3, 5, 6}}, {"y", {0, 0, 0, 1, 1, 1}}};
  const Data one_pure_level{{"x", {0, 0, 0, 1, 1, 1}}, {"y", {0, 1, 0, 1, 1, 1}}};
  for (const Data& data : {apart, touching, one_pure_level}) {
    for (const char* model : {"y ~ .", "y ~ sigmoid((x - m)/s)"}) {
      const FitResult result = fit(model, data.columns(), {.loss = Loss::logistic});
      EXPECT_EQ(result.status, Status::unbounded) << result;
      EXPECT_THAT(result.message, HasSubstr("separable"));
    }
    EXPECT_TRUE(fit("y ~ .", data.columns(), {.loss = Loss::logistic, .l2 = 0.1}).converged());
  }
}

TEST(Loss, PoissonGivesTheRateAndItsError) {
  const Data data{{"x", {0, 1, 2, 3, 4}}, {"y", {0, 0, 5, 2, 9}}};
  const FitResult result = fit("y ~ rate*x", data.columns(), {.loss = Loss::poisson});
  EXPECT_NEAR(result["rate"], 1.6, 1e-12);
  EXPECT_NEAR(result.standard_errors[0], 0.4, 1e-10);
  const FitResult linked = fit("y ~ .", two_by_two().columns(), {.loss = Loss::poisson});
  EXPECT_NEAR(linked["x"], std::log(3), 1e-11);
  EXPECT_NEAR(linked.standard_errors[1], std::sqrt(1 + 1.0 / 3), 1e-10);
  EXPECT_THAT(error_of([&] { fit("y ~ a*x", data.columns(), {.loss = Loss::logistic}); }),
              HasSubstr("index 2: under the logistic loss"));
}

TEST(Penalty, ShrinksOrthogonalSlopesByTheKnownAmounts) {
  // y = 10 + 2u - 3v + 0.25w
  const Data data{{"u", {1, 1, -1, -1}},
                  {"v", {1, -1, 1, -1}},
                  {"w", {1, -1, -1, 1}},
                  {"y", {9.25, 14.75, 4.75, 11.25}}};
  const auto near = [](double value) { return testing::DoubleNear(value, 1e-9); };
  for (const Method method : {Method::automatic, Method::lbfgs, Method::gd}) {
    EXPECT_THAT(fit("y ~ .", data.columns(), {.l1 = 0.5, .solver = {.method = method}}).parameters,
                testing::ElementsAre(near(10), near(1.5), near(-2.5), 0));
  }
  EXPECT_THAT(fit("y ~ .", data.columns(), {.l2 = 1}).parameters,
              testing::ElementsAre(near(10), near(1), near(-1.5), near(0.125)));
}

}  // namespace
}  // namespace talweg::test
