#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/weibull.hpp>

#include "support/helpers.hpp"
#include "support/linear_algebra.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

namespace boost_math = boost::math;
using Parameters = std::vector<double>;

struct DistributionCase {
  std::string model;
  Parameters truth;  ///< In the order of the model.
  /// The response for a uniform deviate.
  std::function<double(const Parameters& p, double x, double u)> draw;
  std::function<double(const Parameters& p, double x, double y)> density;
};

/// `make(p, x)` gives one of Boost's distributions.
template <class Make>
DistributionCase case_of(std::string model, Parameters truth, Make make) {
  return {std::move(model), std::move(truth),
          [make](const Parameters& p, double x, double u) { return quantile(make(p, x), u); },
          [make](const Parameters& p, double x, double y) { return pdf(make(p, x), y); }};
}

double standard_normal_quantile(double u) { return quantile(boost_math::normal(), u); }

std::vector<DistributionCase> distribution_cases() {
  using P = const Parameters&;
  return {
      case_of("m = a*exp(-b*x); y ~ normal(m, c*m)", {50, 0.8, 0.1},
              [](P p, double x) {
                return boost_math::normal(p[0] * std::exp(-p[1] * x),
                                          p[2] * p[0] * std::exp(-p[1] * x));
              }),
      case_of("y ~ lognormal(a + b*x, s)", {-3, 0.5, 0.4},
              [](P p, double x) { return boost_math::lognormal(p[0] + p[1] * x, p[2]); }),
      case_of("y ~ poisson(a + b*x)", {3, 4},
              [](P p, double x) { return boost_math::poisson(p[0] + p[1] * x); }),
      case_of("y ~ binomial(12, sigmoid(a + b*x))", {-1, 1},
              [](P p, double x) {
                return boost_math::binomial(12, 1 / (1 + std::exp(-p[0] - p[1] * x)));
              }),
      case_of("y ~ negative_binomial(exp(a + b*x), k)", {2, 0.5, 3},
              [](P p, double x) {
                return boost_math::negative_binomial(p[2],
                                                     p[2] / (p[2] + std::exp(p[0] + p[1] * x)));
              }),
      case_of("y ~ negative_binomial(m, k)", {5000, 300},
              [](P p, double /*x*/) {
                return boost_math::negative_binomial(p[1], p[1] / (p[1] + p[0]));
              }),
      case_of("y ~ weibull(k, a + b*x)", {1.7, 200, 90},
              [](P p, double x) { return boost_math::weibull(p[0], p[1] + p[2] * x); }),
      case_of("y ~ loglik(log(k/s) + (k - 1)*log(y/s) - (y/s)^k)", {0.8, 1e4},
              [](P p, double /*x*/) { return boost_math::weibull(p[0], p[1]); }),
      {"y ~ student(n, a*x, s)",
       {3, 2, 0.2},
       [](P p, double x, double u) {
         return p[1] * x + p[2] * quantile(boost_math::students_t(p[0]), u);
       },
       [](P p, double x, double y) {
         return pdf(boost_math::students_t(p[0]), (y - p[1] * x) / p[2]) / p[2];
       }},
      {"y ~ mixture(w, normal(0, s), density(exp(-y/t), 0, 9))",
       {0.3, 0.2, 4},
       [](P p, double /*x*/, double u) {
         const double rest = (u - p[0]) / (1 - p[0]);
         return u < p[0] ? p[1] * standard_normal_quantile(u / p[0])
                         : -p[2] * std::log1p(rest * std::expm1(-9 / p[2]));
       },
       [](P p, double /*x*/, double y) {
         const double tail = y < 0 ? 0 : std::exp(-y / p[2]) / (-p[2] * std::expm1(-9 / p[2]));
         return p[0] * pdf(boost_math::normal(0, p[1]), y) + (1 - p[0]) * tail;
       }},
      // A peak that is narrow beside the range of its integral.
      case_of("y ~ density(exp(-((y - m)/s)^2/2), -1000, 1000)", {3, 0.002},
              [](P p, double /*x*/) { return boost_math::normal(p[0], p[1]); }),
  };
}

Data drawn_from(const DistributionCase& c, std::size_t rows = 300) {
  Random random(3);
  Data data{{"x", evenly(0, 3, rows)}};
  for (const double x : data["x"]) data["y"].push_back(c.draw(c.truth, x, random.uniform()));
  return data;
}

TEST(Distributions, HaveTheLikelihoodItsMaximumAndItsCurvature) {
  for (const DistributionCase& c : distribution_cases()) {
    SCOPED_TRACE(c.model);
    const Data data = drawn_from(c);
    const auto log_likelihood = [&](const Parameters& p) {
      double sum = 0;
      for (std::size_t i = 0; i < data.at("x").size(); ++i)
        sum += std::log(c.density(p, data.at("x")[i], data.at("y")[i]));
      return sum;
    };
    const FitResult result = fit(c.model, data.columns());
    ASSERT_TRUE(result.converged()) << result;
    EXPECT_NEAR(result.log_likelihood, log_likelihood(result.parameters), 1e-8);
    EXPECT_GT(result.log_likelihood, log_likelihood(c.truth));
    // Along a column of the covariance, a step of k standard errors costs k^2/2.
    constexpr double kStep = 0.01;
    for (std::size_t i = 0; i < c.truth.size(); ++i) {
      for (const double side : {-kStep, kStep}) {
        const Vector moved = to_vector(result.parameters) +
                             side / result.standard_errors[i] * to_vector(result.covariance[i]);
        const bool is_expected_information = !std::isnan(result.deviance);
        EXPECT_NEAR((result.log_likelihood - log_likelihood(to_std(moved))) / (kStep * kStep), 0.5,
                    is_expected_information ? 0.05 : 0.005);
      }
    }
  }
}

TEST(Distributions, ThatAreShorthandAgreeWithTheirOptions) {
  const Data counts = drawn_from(distribution_cases()[2], 40);
  const FitResult written = fit("y ~ poisson(a + b*x)", counts.columns());
  const FitResult by_option = fit("y ~ a + b*x", counts.columns(), {.loss = Loss::poisson});
  EXPECT_EQ(written.standard_errors, by_option.standard_errors);
  EXPECT_EQ(written.aic, by_option.aic);
  const FitResult normal = fit("y ~ normal(a + b*x, 1 + x)", counts.columns());
  const FitResult sigma =
      fit("y ~ a + b*x", counts.columns(), {.sigma = "1 + x", .absolute_sigma = true});
  EXPECT_EQ(normal.standard_errors, sigma.standard_errors);
  EXPECT_EQ(normal.log_likelihood, sigma.log_likelihood);
}

TEST(Distributions, ANormalMeanHasTheExactInterval) {
  const Data data{{"y", {1, 2, 3, 4, 7}}};
  const Interval exact = fit("y ~ m", data.columns()).intervals[0];
  const FitResult result = fit("y ~ normal(m, s)", data.columns(), {.profile = true});
  EXPECT_NEAR(result.intervals[0].low, exact.low, 1e-9);
  EXPECT_NEAR(result.profile_intervals[0].high, exact.high, 1e-6);
}

TEST(Distributions, OfProportionsTakeTheirErrorsFromTheScatter) {
  const Data data{{"y", {0.1, 0.2, 0.4, 0.3}}};
  const FitResult result = fit("y ~ p", data.columns(), {.loss = Loss::logistic});
  EXPECT_NEAR(result.standard_errors[0], std::sqrt(0.05 / 3 / 4), 1e-12);  // That of a mean.
  EXPECT_TRUE(std::isnan(result.aic));
}

TEST(Distributions, WithoutAFiniteOptimumAreNotConverged) {
  Data data = Data::from(evenly(0, 10, 60), [](double x) { return 2 * x; });
  for (const double x : data["x"]) {
    data["n"].push_back(3 + std::round(std::sin(7 * x)));
    data["bent"].push_back(2 * x + 0.05 * x * x + 0.01 * std::sin(40 * x));
  }
  EXPECT_EQ(fit("y ~ normal(a*x, s)", data.columns()).reason, Reason::spike);
  EXPECT_EQ(fit("n ~ negative_binomial(m, k)", data.columns()).reason, Reason::asymptote);
  EXPECT_EQ(fit("x ~ student(k, m, s)", data.columns()).reason, Reason::asymptote);
  for (const char* model :
       {"bent ~ a*(1 - exp(-b*x))", "bent ~ a*log(1 + b*x)", "bent ~ normal(a*x/(b + x), s)"})
    EXPECT_EQ(fit(model, data.columns(), {.solver = {.bounds = {{"b", {.low = 0}}}}}).reason,
              Reason::asymptote)
        << model;
}

TEST(Distributions, AMixturePassesOverASpikeOnTies) {
  Random random(5);
  Data data;
  for (int i = 0; i < 150; ++i)
    data["y"].push_back(std::round((i % 3 == 0 ? 20 : 45) + 5 * random.normal()));
  const std::string model = "y ~ mixture(w, normal(a, s), normal(b, t)); gap = b - a";
  const Values on_spike{{"w", 0.02}, {"a", data["y"][0]}, {"s", 0.01}, {"b", 35}, {"t", 12}};
  EXPECT_NEAR(fit(model, data.columns())["gap"], 25, 2);
  EXPECT_NEAR(fit(model, data.columns(), {.start = on_spike})["gap"], 25, 2);
  EXPECT_EQ(
      fit(model, data.columns(), {.start = on_spike, .solver = {.method = Method::newton}}).reason,
      Reason::spike);
}

TEST(Distributions, AFactorOfAWholeDensityIsUndetermined) {
  for (std::size_t rows = 140; rows < 150; ++rows) {  // Rounding differs from one to the next.
    const FitResult one =
        fit("y ~ density(A*exp(-y/t), -1, 9)", drawn_from(distribution_cases()[9], rows).columns());
    EXPECT_THAT(one.undetermined, testing::ElementsAre("A")) << one;
  }
  const Data data = drawn_from(distribution_cases()[9], 150);
  const std::string sum = "y ~ density(gaussian(y, A, 0, 0.2) + {}*exp(-y/4), -1, 9)";
  const FitResult both = fit(fmt::format(fmt::runtime(sum + "; r = A/B"), "B"), data.columns());
  const FitResult ratio = fit(fmt::format(fmt::runtime(sum), 1), data.columns());
  ASSERT_TRUE(both.converged()) << both;
  EXPECT_NEAR(both.derived[0].standard_error, ratio.standard_errors[0], 1e-6);
}

TEST(Distributions, RefuseWhatTheyCannotMean) {
  const Data data{{"x", {1, 2, 3, 4}}, {"y", {0.5, 2, 0, 7}}};
  const std::vector<std::pair<std::string, std::string>> cases{
      {"y ~ lognormal(m, s)", "index 2: under lognormal the response must be positive"},
      {"y ~ binomial(5, p)",
       "index 3: under binomial the response must lie between 0 and the trials"},
      {"y ~ binomial(9, p)", "index 0: under binomial the response counts successes"},
      {"y ~ density(exp(-y/t), 0, 5)",
       "index 3: under density the response must lie between 0 and 5"},
      {"y ~ density(exp(-y*x/t), 0, 9)", "no column but its response"},
      {"y ~ density(exp(-y/t), 0, b)", "must be finite numbers"},
      {"y ~ normal(a*x, x - 2)", "index 0: the sd of normal must be greater than 0"},
      {"y ~ a + b*x; a ~ normal(m, s); b ~ normal(m, s)",
       "fitting 's' would need a marginal likelihood"},
      {"y ~ a + b*x; b ~ 2", "needs a distribution"},
      {"y ~ a + b*x; b ~ normal(x, 1)", "can use no column"},
  };
  for (const auto& [model, message] : cases)
    EXPECT_THAT(error_of([&, text = model] { fit(text, data.columns()); }), HasSubstr(message));
  EXPECT_THAT(error_of([&] { fit("y ~ poisson(a*x)", data.columns(), {.sigma = "x"}); }),
              HasSubstr("without a distribution"));
}

TEST(Distributions, PredictBandsThatHoldNewObservations) {
  for (const DistributionCase& c : distribution_cases()) {
    SCOPED_TRACE(c.model);
    const Data data = drawn_from(c);
    const FitResult result = fit(c.model, data.columns());
    const Prediction found = predict(parse_fitted_model(to_json(result.model)), data.columns());
    const std::vector<double>& y = data.at("y");
    if (c.model.find("binomial(12") != std::string::npos) {
      EXPECT_NEAR(found.predicted[0], 1 / (1 + std::exp(-result["a"])), 1e-12);
    } else if (std::isnan(found.prediction_low[0])) {
      EXPECT_NEAR(found.predicted[7] / c.density(result.parameters, 0, y[7]), 1, 1e-10);
    } else {
      int inside = 0;
      for (std::size_t i = 0; i < y.size(); ++i)
        inside += found.prediction_low[i] <= y[i] && y[i] <= found.prediction_high[i] ? 1 : 0;
      EXPECT_NEAR(inside, 287, 9);
    }
    EXPECT_LT(found.confidence_low[7], found.predicted[7]);
  }
}

TEST(Counts, KeepTheirLogOddsWhereOnlySomeParametersMakeThemInfinite) {
  const Data data{{"x", {8, 9, 10, 11, 12, 40}}, {"k", {3, 14, 50, 86, 97, 99}}};
  const FitResult linear = fit("k ~ binomial(100, sigmoid(a + b*x))", data.columns());
  for (const char* model : {"k ~ binomial(100, sigmoid((x - low)/(high - low)))",
                            "k ~ binomial(100, sigmoid((x - low)/sqrt(high - low)))"}) {
    const FitResult by_ends = fit(model, data.columns());
    ASSERT_TRUE(by_ends.converged()) << by_ends;
    EXPECT_NEAR(by_ends.log_likelihood, linear.log_likelihood, 1e-9) << model;
  }
}

TEST(Counts, MayHaveAControlWhoseLogDoseIsInfinite) {
  Data data{{"dose", {0, 1, 2, 4, 8, 16}}, {"dead", {0, 2, 6, 11, 17, 19}}};
  for (const char* model : {"dead ~ binomial(20, sigmoid(a + b*log(dose)))",
                            "20 - dead ~ binomial(20, 1/(1 + exp(-a - b*log(dose))))",
                            "dead ~ binomial(20, sigmoid(b*log(dose/m)))",
                            "dead ~ binomial(20, sigmoid((log(dose) - m)/exp(b)))",
                            "dead ~ poisson(exp(a + b*log(dose)))",
                            "dead ~ poisson(exp(a + b*log(dose) + c*log(dose)^2))"}) {
    const FitResult all = fit(model, data.columns());
    const FitResult dosed = fit(model, data.columns(), {.where = "dose > 0"});
    ASSERT_TRUE(all.converged()) << all;
    EXPECT_NEAR(all["b"], dosed["b"], 1e-7) << model;
    EXPECT_NEAR(all.standard_errors[1], dosed.standard_errors[1], 1e-6) << model;
    EXPECT_NEAR(all.log_likelihood, dosed.log_likelihood, 1e-9) << model;
  }
  // The survivor of the last dose has a probability that only the log-odds can hold.
  const Data steep{{"dose", {0, 0.9, 1, 1.1, 100}}, {"dead", {0, 100, 500, 900, 999}}};
  const char* of_thousands = "dead ~ binomial(1000, sigmoid(a + b*log(dose)))";
  EXPECT_NEAR(fit(of_thousands, steep.columns())["b"],
              fit(of_thousands, steep.columns(), {.where = "dose > 0"})["b"], 1e-6);

  // The control is certain, which does not make a redundant factor a sign of separation.
  EXPECT_TRUE(fit("dead ~ binomial(20, sigmoid(a + b*c*log(dose)))", data.columns()).converged());
  data["dead"] = {0, 0, 0, 20, 20, 20};
  EXPECT_EQ(fit("dead ~ binomial(20, sigmoid(a + b*log(dose)))", data.columns()).reason,
            Reason::separable);
}

}  // namespace
}  // namespace talweg::test
