// The kinds of fit that only C++ has, against a formula. python/tests/test_kinds_of_fit.py crosses
// the other kinds with the same losses and options.
#include <fmt/format.h>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

struct KindCase {
  std::string name;
  FitOptions options;
};

/// Shares between 0 and 1, which every loss takes.
Data falling_shares() {
  Data data = Data::from(
      evenly(0, 2, 30), [](double x) { return 0.8 * std::exp(-0.7 * x); }, 0.03);
  data["y"][11] += 0.3;
  for (const double x : data["x"]) data["s"].push_back(0.5 + x / 4);
  return data;
}

/// The parameters are called x[0] and x[1], as those of a function are.
std::vector<KindCase> kind_cases() {
  const std::vector<KindCase> options{{"plain", {}},
                                      {"fix", {.fix = {{"x[1]", 0.75}}}},
                                      {"bounds", {.solver = {.bounds = {{"x[1]", {0, 0.6}}}}}},
                                      {"profile", {.profile = true}},
                                      {"sigma", {.sigma = "s"}},
                                      {"absolute_sigma", {.sigma = "s", .absolute_sigma = true}},
                                      {"lbfgs", {.solver = {.method = Method::lbfgs}}}};
  std::vector<KindCase> cases;
  using enum Loss;
  for (const Loss loss : {squared, huber, cauchy, soft_l1, arctan, poisson, logistic}) {
    for (KindCase c : options) {
      if (!c.options.sigma.empty() && (loss == poisson || loss == logistic)) continue;
      c.name = fmt::format("{}, {}", to_string(loss), c.name);
      c.options.loss = loss;
      cases.push_back(std::move(c));
    }
  }
  return cases;
}

const std::vector<double> kKindStart{0.7, 0.5};

FitResult fit_as_formula(const Data& data, FitOptions options) {
  const auto renamed = [](auto map) {
    if (auto entry = map.extract("x[1]")) map.emplace("b", entry.mapped());
    return map;
  };
  options.start = {{"a", kKindStart[0]}, {"b", kKindStart[1]}};
  options.fix = renamed(options.fix);
  options.solver.bounds = renamed(options.solver.bounds);
  return fit("y ~ a*exp(-b*x)", data.columns(), options);
}

void expect_same_fit(const FitResult& found, const FitResult& expected) {
  const auto near = [](double value) { return testing::NanSensitiveDoubleNear(value, 1e-5); };
  ASSERT_TRUE(expected.converged()) << expected;
  EXPECT_EQ(found.status, expected.status) << found;
  ASSERT_EQ(found.profile_intervals.size(), expected.profile_intervals.size());
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_THAT(found.parameters[i], near(expected.parameters[i]));
    EXPECT_THAT(found.standard_errors[i], near(expected.standard_errors[i]));
    EXPECT_THAT(found.covariance[0][i], near(expected.covariance[0][i]));
    if (!expected.profile_intervals.empty()) {
      EXPECT_THAT(found.profile_intervals[i].high, near(expected.profile_intervals[i].high));
    }
  }
}

TEST(KindsOfFit, AFunctionGivesWhatItsFormulaGives) {
  const Data data = falling_shares();
  const std::vector<double>& x = data.at("x");
  const auto generic = [&](const auto& p, std::size_t row) {
    return p[0] * std::exp(-p[1] * x[row]);
  };
  const auto plain = [&](const std::vector<double>& p, std::size_t row) { return generic(p, row); };
  for (const auto& [name, options] : kind_cases()) {
    SCOPED_TRACE(name);
    const FitResult expected = fit_as_formula(data, options);
    expect_same_fit(fit(generic, kKindStart, data.columns(), options), expected);
    expect_same_fit(fit(plain, kKindStart, data.columns(), options), expected);
  }
}

TEST(KindsOfFit, ResidualsGiveWhatTheirFormulaGives) {
  const Data data = falling_shares();
  const auto residuals = [&](const auto& p) {
    std::vector<std::decay_t<decltype(p[0])>> r;
    for (std::size_t row = 0; row < data.at("x").size(); ++row)
      r.push_back(data.at("y")[row] - p[0] * std::exp(-p[1] * data.at("x")[row]));
    return r;
  };
  const FitResult found = least_squares(residuals, kKindStart);
  const FitResult expected = fit_as_formula(data, {.residuals = true});
  expect_same_fit(found, expected);
  EXPECT_THAT(found.residuals, testing::Pointwise(testing::DoubleNear(1e-9), expected.residuals));
  expect_same_fit(least_squares(residuals, kKindStart, {.lower = {0}, .upper = {1, 0.6}}),
                  fit_as_formula(data, {.solver = {.bounds = {{"x[1]", {0, 0.6}}}}}));
}

TEST(KindsOfFit, AFixedParameterKeepsItsPlace) {
  const Data data = falling_shares();
  const auto line = [&](const auto& p, std::size_t row) { return p[0] + p[1] * data.at("x")[row]; };
  const auto result = fit(line, {0.0, 0.0}, data.columns(), {.fix = {{"x[0]", 0.8}}});
  EXPECT_EQ(result.parameters, result.x);
  EXPECT_TRUE(std::isnan(result.standard_errors[0]));
  EXPECT_NEAR(result.covariance[1][1], std::pow(result.standard_errors[1], 2), 1e-15);
}

TEST(KindsOfFit, AFunctionLeavesNoModelToPredictWithOrSave) {
  const Data data = falling_shares();
  const FitResult result =
      fit([](const auto& p, std::size_t /*row*/) { return p[0]; }, {1.0}, data.columns());
  EXPECT_THAT(error_of([&] { predict(result.model, data.columns()); }), HasSubstr("no formula"));
  EXPECT_THAT(error_of([&] { save(result.model, Workspace().path("m.json")); }),
              HasSubstr("no formula"));
}

}  // namespace
}  // namespace talweg::test
