#include "support/helpers.hpp"

namespace talweg::test {
namespace {

/// Group 1 has slope 1, group 2 slope 3, and group 7 a single row.
Data three_groups() {
  return {
      {"g", {1, 2, 1, 2, 7, 1, 2}}, {"x", {0, 0, 1, 1, 5, 2, 2}}, {"y", {0, 10, 1, 13, 4, 2, 16}}};
}

TEST(Groups, AreFittedSeparatelyAndAFailureSpoilsNoOther) {
  const FitResult result = fit("y ~ a + b*x", three_groups().columns(), {.by = "g"});
  ASSERT_EQ(result.groups.size(), 3);
  EXPECT_EQ(result.groups[1].group, "2");
  EXPECT_NEAR(result.groups[0]["b"], 1, 1e-13);
  EXPECT_NEAR(result.groups[1]["b"], 3, 1e-13);
  EXPECT_THAT(result.groups[2].message, HasSubstr("too few"));
  EXPECT_FALSE(result.converged());
  EXPECT_THAT(result.message, HasSubstr("1 of 3 groups did not converge: 7"));
}

TEST(Groups, ThatFailAreShownInALongReport) {
  constexpr int kGroups = 300;
  Data data;
  // The last row is a group of its own.
  for (int row = 0; row <= 3 * kGroups; ++row) {
    data["g"].push_back(std::floor(row / 3.0));
    data["x"].push_back(row);
    data["y"].push_back(std::sin(row));
  }
  const FitResult result = fit("y ~ a + b*x", data.columns(), {.by = "g"});
  ASSERT_FALSE(result.groups.back().converged());
  const std::string report = (std::ostringstream() << result).str();
  EXPECT_THAT(report, HasSubstr("rows are too few"));
  EXPECT_THAT(report, HasSubstr("(280 more)"));
}

TEST(Groups, ShareParametersAsAModelWithIndicatorsWould) {
  const Data data = three_groups();
  const FitResult shared = fit("y ~ a + b*x", data.columns(), {.by = "g", .shared = {"b"}});
  const FitResult spelt_out =
      fit("y ~ b*x + a1*(g == 1) + a2*(g == 2) + a7*(g == 7)", data.columns());
  ASSERT_TRUE(shared.converged()) << shared;
  EXPECT_NEAR(shared["b"], 2, 1e-13);
  EXPECT_NEAR(shared.standard_errors[0], spelt_out.standard_errors[0], 1e-12);
  EXPECT_NEAR(shared.groups[1]["a"], spelt_out["a2"], 1e-12);
  EXPECT_NEAR(shared.groups[2].standard_errors[0], spelt_out.standard_errors[3], 1e-12);
  EXPECT_NEAR(shared.aic, spelt_out.aic, 1e-11);
}

/// Each group is `curve(x, g)` on the same x, with a little noise.
Data curves_in_groups(std::size_t groups, const std::vector<double>& x,
                      const std::function<double(double, double)>& curve) {
  Data all;
  for (std::size_t index = 0; index < groups; ++index) {
    const auto g = static_cast<double>(index);
    const Data one = Data::from(
        x, [&](double at) { return curve(at, g); }, 0.01, index + 1);
    for (const char* name : {"x", "y"})
      all[name].insert(all[name].end(), one.at(name).begin(), one.at(name).end());
    all["g"].resize(all["x"].size(), g);
  }
  return all;
}

TEST(Groups, ShareARateBeyondTheLimitOfADenseMatrix) {
  const Data data = curves_in_groups(1500, evenly(0, 4, 8), [](double x, double g) {
    return (2 + std::sin(g)) * std::exp(-0.7 * x) + std::cos(g);
  });
  const FitResult result =
      fit("y ~ a*exp(-b*x) + c", data.columns(), {.by = "g", .shared = {"b"}, .profile = true});
  ASSERT_TRUE(result.converged()) << result.message;
  EXPECT_NEAR(result["b"], 0.7, 4 * result.standard_errors[0]);
  EXPECT_NEAR(result.profile_intervals[0].high, result.intervals[0].high, 1e-6);
  EXPECT_NEAR(result.groups[1499]["c"], std::cos(1499), 0.03);
  EXPECT_EQ(result.degrees_of_freedom, 1500 * 6 - 1);
}

TEST(Groups, ShareTheRightOneOfTwoRatesThatCanTradePlaces) {
  const Data data = curves_in_groups(6, evenly(0.25, 12, 24), [](double x, double g) {
    return (5 + g) * (std::exp(-0.2 * x) - std::exp(-(1 + g / 2) * x));
  });
  for (const char* shared : {"k", "m"}) {
    const FitResult result =
        fit("y ~ a*(exp(-k*x) - exp(-m*x))", data.columns(), {.by = "g", .shared = {shared}});
    EXPECT_NEAR(result[shared], 0.2, 0.002) << result;
  }
}

TEST(Groups, ThatShareASlopeAreUnboundedIfOneIsAllOfAClass) {
  const Data data{{"g", {1, 1, 1, 1, 2, 2, 2, 2}},
                  {"x", {1, 2, 3, 4, 1, 2, 3, 4}},
                  {"y", {0, 1, 0, 1, 1, 1, 1, 1}}};
  const FitResult result = fit("y ~ sigmoid(a + b*x)", data.columns(),
                               {.loss = Loss::logistic, .by = "g", .shared = {"b"}});
  EXPECT_EQ(result.status, Status::unbounded) << result;
}

TEST(Groups, WhoseCountsAreAllZeroSpoilNoSharedRate) {
  const Data data{{"g", {1, 1, 1, 2, 2, 2, 3, 3, 3}},
                  {"x", {0, 1, 2, 0, 1, 2, 0, 1, 2}},
                  {"y", {40, 20, 10, 16, 8, 4, 0, 0, 0}}};
  for (const char* model : {"y ~ a*exp(-b*x)", "y ~ exp(a - b*x)"}) {
    const FitResult result =
        fit(model, data.columns(), {.loss = Loss::poisson, .by = "g", .shared = {"b"}});
    EXPECT_NEAR(result["b"], std::log(2), 1e-9) << result;
    EXPECT_TRUE(result.groups[0].converged());
    EXPECT_EQ(result.groups[2].reason, Reason::separable);
    EXPECT_EQ(result.status, Status::unbounded);
  }
  // Another group's bound does not hide it.
  const FitResult bounded = fit("y ~ exp(a - b*x)", data.columns(),
                                {.loss = Loss::poisson,
                                 .by = "g",
                                 .shared = {"b"},
                                 .solver = {.bounds = {{"a", {.high = 3}}}}});
  EXPECT_EQ(bounded.groups[2].reason, Reason::separable) << bounded;
}

TEST(Groups, OfOneRowDoNotShrinkARobustScale) {
  Data data = curves_in_groups(4, evenly(1, 20, 8),
                               [](double x, double g) { return (3 + g) * x / (6 + x); });
  const auto robust = [&] {
    return fit("y ~ v*x/(k + x)", data.columns(),
               {.loss = Loss::cauchy, .by = "g", .shared = {"k"}});
  };
  const FitResult before = robust();
  for (const double g : evenly(10, 59, 50)) {
    data["g"].push_back(g);
    data["x"].push_back(g / 5);
    data["y"].push_back(2);
  }
  const FitResult after = robust();
  EXPECT_NEAR(after.loss_scale, before.loss_scale, 1e-6);
  EXPECT_NEAR(after["k"], before["k"], 1e-4);
}

TEST(Groups, ThatShareParametersCompareMethods) {
  const FitResult result =
      fit("y ~ a + b*x", three_groups().columns(),
          {.by = "g", .shared = {"b"}, .solver = {.compare = {{Method::gd, Method::lbfgs}}}});
  ASSERT_EQ(result.runs.size(), 2);
  for (const talweg::Run& run : result.runs) EXPECT_NEAR(run.parameters[0], 2, 1e-7);
}

}  // namespace
}  // namespace talweg::test
