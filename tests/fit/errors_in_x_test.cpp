#include <Eigen/Core>
#include <cmath>

#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

Data with_errors_in_both(const std::function<double(double)>& curve, std::size_t rows) {
  Data data = Data::from(evenly(0, 8, rows), curve, 0.05);
  Random random(2);
  for (double& x : data["x"]) x += 0.1 * random.normal();
  return data;
}

TEST(ErrorsInX, LeaveAResponseThatIsAlsoOnTheRight) {
  Data data = with_errors_in_both([](double x) { return 1 + 2 * x; }, 30);
  data["copy"] = data["y"];
  const FitOptions options{.sigma = "0.05", .sigma_x = "x=0.1"};
  EXPECT_NEAR(fit("y ~ a + b*x + y*x/100", data.columns(), options).rss,
              fit("y ~ a + b*x + copy*x/100", data.columns(), options).rss, 1e-8);
}

TEST(ErrorsInX, MayBeWrittenOutAsAShiftForEachRow) {
  const Data data =
      with_errors_in_both([](double x) { return 5 * std::exp(-(x - 4) * (x - 4)); }, 100);
  const FitResult written =
      fit("y ~ normal(a*exp(-(x + d[$0] - b)^2), 0.05); d[$0] ~ normal(0, 0.1)", data.columns());
  const FitResult shifted =
      fit("y ~ a*exp(-(x - b)^2)", data.columns(), {.sigma = "0.05", .sigma_x = "0.1"});
  EXPECT_NEAR(written["b"], shifted["b"], 1e-3);
}

TEST(ErrorsInX, GiveDemingsLine) {
  Data data = with_errors_in_both([](double x) { return 1 + 2 * x; }, 40);
  const Eigen::ArrayXd x = Eigen::ArrayXd::Map(data["x"].data(), 40);
  const Eigen::ArrayXd y = Eigen::ArrayXd::Map(data["y"].data(), 40);
  const double ratio = 0.25;  // Of the variances.
  const double gap = (y - y.mean()).square().sum() - ratio * (x - x.mean()).square().sum();
  const double product = ((x - x.mean()) * (y - y.mean())).sum();
  const double slope = (gap + std::sqrt(gap * gap + 4 * ratio * product * product)) / (2 * product);
  const FitResult result = fit("y ~ a + b*x", data.columns(), {.sigma = "0.05", .sigma_x = "0.1"});
  EXPECT_TRUE(result.converged());
  EXPECT_NEAR(result["b"], slope, 1e-10);
  EXPECT_NEAR(result["a"], y.mean() - slope * x.mean(), 1e-9);
}

TEST(ErrorsInX, AreOneUnknownForEachRow) {
  const Data data = with_errors_in_both([](double x) { return 2 * std::sin(x + 0.3); }, 50);
  const FitResult result = fit("y ~ a*sin(x + p)", data.columns(),
                               {.sigma = "0.05", .absolute_sigma = true, .sigma_x = "0.1"});
  const FitResult written_out =
      fit("y ~ normal(a*sin(x + d[$0] + p), 0.05); d[$0] ~ normal(0, 0.1)", data.columns(),
          {.start = {{"a", 2}, {"p", 0.3}, {"d", 0}}, .solver = {.method = Method::lm}});
  ASSERT_TRUE(result.converged() && written_out.converged());
  EXPECT_NEAR(result.rss, written_out.rss, 1e-9);
  EXPECT_NEAR(result["p"], written_out["p"], 1e-8);
  EXPECT_NEAR(result.standard_errors[1], written_out.standard_errors.back(), 1e-8);
  EXPECT_EQ(result.degrees_of_freedom, written_out.degrees_of_freedom);
}

TEST(ErrorsInX, OfZeroLeaveTheUsualFit) {
  const Data data = with_errors_in_both([](double x) { return std::exp(-x); }, 30);
  const FitResult usual = fit("y ~ a*exp(-b*x)", data.columns());
  const FitResult result = fit("y ~ a*exp(-b*x)", data.columns(), {.sigma = "1", .sigma_x = "0"});
  EXPECT_NEAR(result["b"], usual["b"], 1e-10);
  EXPECT_NEAR(result.standard_errors[1], usual.standard_errors[1], 1e-10);
}

TEST(ErrorsInX, GiveTheSameBitsOnAnyThreads) {
  const Data data = with_errors_in_both([](double x) { return 5 * std::exp(-x); }, 20'000);
  const auto fit_on = [&](int threads) {
    return fit("y ~ a*exp(-b*x)", data.columns(),
               {.start = {{"a", 4}, {"b", 2}},
                .sigma = "0.05",
                .solver = {.threads = threads},
                .sigma_x = "0.1"})
        .parameters;
  };
  EXPECT_EQ(fit_on(1), fit_on(0));
  EXPECT_NEAR(fit_on(0)[1], 1, 0.02);
}

TEST(ErrorsInX, NameTheCauseOfAFault) {
  Data data = with_errors_in_both([](double x) { return x; }, 10);
  data["t"] = data["u"] = data["x"];
  const auto fault = [&](const char* model, const char* sigma, const char* sigma_x) {
    return error_of([&] { fit(model, data.columns(), {.sigma = sigma, .sigma_x = sigma_x}); });
  };
  EXPECT_THAT(fault("y ~ a*x", "", "1"), HasSubstr("their ratio"));
  EXPECT_THAT(fault("y ~ a*x", "1", "4 - x"), HasSubstr("index 5: .sigma_x must be 0 or more"));
  EXPECT_THAT(fault("y ~ a*t + u", "1", "1"), HasSubstr("which predictor"));
  EXPECT_THAT(fault("y ~ a*t + u", "1", "t = 1"), HasSubstr("nothing was thrown"));
  EXPECT_THAT(fault("y/x ~ a*x", "1", "1"), HasSubstr("only right of"));
  EXPECT_THAT(fault("y ~ a*x; u ~ b*x", "1", "1"), HasSubstr("one response"));
}

}  // namespace
}  // namespace talweg::test
