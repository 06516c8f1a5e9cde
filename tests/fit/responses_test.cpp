// Several responses, earlier measurements, derived quantities, and the choice of rows.
#include <fmt/format.h>

#include <complex>

#include "support/helpers.hpp"
#include "support/linear_algebra.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

/// y and z are lines of one slope; z is far noisier, and has gaps. g has two labels.
Data two_lines() {
  Random random(2);
  Data data{{"x", evenly(0, 9, 40)}};
  for (std::size_t i = 0; i < 40; ++i) {
    const double x = data["x"][i];
    data["y"].push_back(1 + 2 * x + 0.1 * random.normal());
    data["z"].push_back(i % 5 == 0 ? kNaN : 2 * x + 3 * random.normal());
    data["g"].push_back(static_cast<double>(i % 2));
  }
  return data;
}

void expect_same_fit(const FitResult& found, const FitResult& expected,
                     std::initializer_list<const char*> names) {
  ASSERT_TRUE(found.converged()) << found;
  for (const char* name : names)
    EXPECT_NEAR(found[name], expected[name], 1e-7 * std::abs(expected[name])) << name;
  EXPECT_NEAR(found.log_likelihood, expected.log_likelihood, 1e-8);
  EXPECT_NEAR(found.aic, expected.aic, 1e-8);
}

TEST(Responses, EachHaveTheirOwnScatterByMaximumLikelihood) {
  const Data data = two_lines();
  const FitResult plain = fit("y ~ a + b*x; z ~ b*x", data.columns(), {.residuals = true});
  const FitResult written = fit("y ~ normal(a + b*x, s); z ~ normal(b*x, t)", data.columns());
  expect_same_fit(plain, written, {"a", "b"});
  expect_same_fit(fit("y ~ a + b*x; z ~ normal(b*x, t)", data.columns()), written, {"a", "b", "t"});
  EXPECT_NEAR(plain.responses[1].scatter, written["t"], 1e-6);
  EXPECT_NEAR(plain.standard_errors[1] / written.standard_errors[1], 1, 1e-3);
  EXPECT_EQ(plain.responses[1].rows_used, 32);
  EXPECT_EQ(plain.rows_skipped, 0);
  EXPECT_TRUE(std::isnan(plain.responses[1].residuals[5]));
  EXPECT_NEAR(plain.responses[1].residuals[6], data.at("z")[6] - plain["b"] * data.at("x")[6],
              1e-12);

  const FitResult common = fit("y ~ a + b*x; z ~ b*x", data.columns(), {.sigma = "1"});
  expect_same_fit(common, fit("y ~ normal(a + b*x, s); z ~ normal(b*x, s)", data.columns()),
                  {"a", "b"});
}

TEST(Responses, WorkInGroupsAndUnderARobustLoss) {
  Data data = two_lines();
  const FitOptions shared{.by = "g", .shared = {"b"}};
  const FitResult written = fit("y ~ normal(a + b*x, s); z ~ normal(b*x, t)", data.columns(),
                                {.by = "g", .shared = {"b", "s", "t"}});
  const FitResult plain = fit("y ~ a + b*x; z ~ b*x", data.columns(), shared);
  expect_same_fit(plain, written, {"b"});
  EXPECT_NEAR(plain.groups[1].standard_errors[0] / written.groups[1].standard_errors[0], 1, 1e-3);

  data["y"][7] = 500;
  const FitResult robust = fit("y ~ a + b*x; z ~ b*x", data.columns(), {.loss = Loss::cauchy});
  EXPECT_NEAR(robust["b"], 2, 0.02);
  EXPECT_NEAR(robust.responses[0].scatter, 0.1, 0.04);
}

TEST(Responses, MayBeExactButNotForLackOfRows) {
  Data data = two_lines();
  EXPECT_NEAR(fit("3*x ~ b*x; y ~ a + c*x", data.columns())["b"], 3, 1e-12);
  std::fill(data["z"].begin() + 2, data["z"].end(), kNaN);
  EXPECT_EQ(fit("y ~ a + b*x; z ~ c*x", data.columns()).reason, Reason::spike);
}

TEST(Responses, AnEarlierMeasurementCountsOnce) {
  const Data data{{"y", {1, 2, 3, 6}}, {"g", {0, 0, 1, 1}}};
  const std::string model = "y ~ normal(m, 2); m ~ normal(1, 1)";
  for (const FitOptions& options : {FitOptions{}, FitOptions{.by = "g", .shared = {"m"}}}) {
    const FitResult result = fit(model, data.columns(), options);
    EXPECT_NEAR(result["m"], 2, 1e-12);  // Half way from the mean of 3, which is as precise.
    EXPECT_NEAR(result.standard_errors[0], std::sqrt(0.5), 1e-12);
  }
  EXPECT_NEAR(fit(model, data.columns(), {.by = "g"}).groups[1]["m"], (9.0 / 4 + 1) / 1.5, 1e-12);
}

TEST(Responses, AComplexOneIsTwoWithOneScatter) {
  Random random(4);
  Data data{{"w", evenly(0.1, 9, 25)}};
  for (const double w : data["w"]) {
    const std::complex<double> z = 5.0 / std::complex(1.0, 0.6 * w);
    data["p"].push_back(z.real() + 0.1 * random.normal());
    data["q"].push_back(z.imag() + 0.1 * random.normal());
  }
  const FitResult result =
      fit("p + 1j*q ~ a/(1 + 1j*w*t)", data.columns(), {.solver = {.figure = true}});
  const FitResult by_hand =
      fit("d = 1 + (w*t)^2; p ~ a/d; q ~ -a*w*t/d", data.columns(), {.sigma = "1"});
  expect_same_fit(result, by_hand, {"a", "t"});
  EXPECT_EQ(result.degrees_of_freedom, 48);
  const Panel& plane = result.figure.panels.at(0);
  EXPECT_EQ(plane.x.label + plane.y.label, "pq");
  EXPECT_EQ(plane.series[0].y, data["q"]);
}

TEST(Responses, ComeFromFilesWithDifferentColumnsAndArePredictedApart) {
  const Workspace workspace;
  const Files files{{workspace.write("a.csv", "t,A\n1,2.1\n2,3.9\n3,6.1\n"),
                     workspace.write("b.csv", "A run\n\nB;dose\n1,1;1\n0,4;2\n0,4;3\n0,3;4\n")}};
  const FitResult result = fit("A ~ k*t; B ~ k/2/dose", files);
  ASSERT_TRUE(result.converged()) << result;
  EXPECT_EQ(result.rows_used, 7);
  const FittedModel saved = parse_fitted_model(to_json(result.model));
  const Prediction both = predict(saved, Data{{"t", {2}}, {"dose", {4}}}.columns());
  EXPECT_DOUBLE_EQ(both.responses.at(1).predicted[0], result["k"] / 8);
  EXPECT_GT(both.responses[1].prediction_high[0] - result["k"] / 8,
            2 * result.responses[1].scatter);
  EXPECT_EQ(predict(saved, Data{{"dose", {4}}}.columns()).name, "B");
  EXPECT_THAT(error_of([&] { fit("A ~ k*t", files); }), HasSubstr("must have one column"));
}

TEST(Derived, HasTheErrorAndProfileOfTheSameQuantityAsAParameter) {
  const Data data = Data::from(
      evenly(0, 4, 12), [](double x) { return 3 * std::exp(-x) + 1; }, 0.3);
  for (const auto& [open, close] : {std::pair("", ""), std::pair("student(4, ", ", s)")}) {
    const FitResult derived = fit(fmt::format("y ~ {}a*exp(-b*x) + c{}; area = a/b", open, close),
                                  data.columns(), {.profile = true});
    const FitResult direct = fit(fmt::format("y ~ {}area*b*exp(-b*x) + c{}", open, close),
                                 data.columns(), {.profile = true});
    const DerivedQuantity& area = derived.derived.at(0);
    EXPECT_NEAR(area.value, direct["area"], 1e-7);
    EXPECT_NEAR(area.standard_error, direct.standard_errors[0], 1e-6);
    EXPECT_NEAR(area.profile_interval.low, direct.profile_intervals[0].low, 1e-5);
    EXPECT_NEAR(area.profile_interval.high / direct.profile_intervals[0].high, 1, 1e-5);
  }
}

TEST(Derived, IsKnownWhereItsParametersAreNot) {
  const Data data = two_lines();
  const FitResult result = fit("y ~ c + a*b*x; slope = a*b; twice = 2*a; n = 3", data.columns());
  ASSERT_EQ(result.derived.size(), 2);
  EXPECT_NEAR(result.derived[0].standard_error,
              fit("y ~ c + b*x", data.columns()).standard_errors[1], 1e-9);
  EXPECT_TRUE(std::isnan(result.derived[1].standard_error));

  const FitResult groups =
      fit("y ~ a + b*x; root = -a/b; twice = 2*b", data.columns(), {.by = "g", .shared = {"b"}});
  ASSERT_EQ(groups.derived.size(), 1);
  EXPECT_NEAR(groups.derived[0].standard_error, 2 * groups.standard_errors[0], 1e-12);
  EXPECT_DOUBLE_EQ(groups.groups[1]["root"], -groups.groups[1]["a"] / groups["b"]);
}

TEST(Derived, ThatCannotBeMeantIsRefusedWithACaret) {
  const Data data = two_lines();
  const auto error = [&](const char* model) {
    return error_of([&] { fit(model, data.columns()); });
  };
  EXPECT_THAT(error("y ~ a*x; u = a*z"),
              testing::EndsWith("'z' is a column\n  y ~ a*x; u = a*z\n           ^"));
  EXPECT_THAT(error("y ~ a*x; u = 2*k"), HasSubstr("'k' is none of them"));
  EXPECT_THAT(error("z = a*x; y ~ z"), HasSubstr("would hide the column 'z'"));
}

TEST(Indices, AnOptionNamesOneOrAll) {
  const FitResult result =
      fit("y ~ sum(i = 0:2, a[i]*x^i)", two_lines().columns(),
          {.fix = {{"a[2]", 0}}, .solver = {.bounds = {{"a", {0, 0.5}}, {"a[1]", {0, 9}}}}});
  EXPECT_EQ(result["a[0]"], 0.5);
  EXPECT_NEAR(result["a[1]"], 2.08, 0.02);
}

TEST(Where, ChoosesRowsByNumberLabelDateAndFile) {
  const Workspace workspace;
  const std::string rows =
      "day,state,y\n2024-01-01,on,1\n2024-01-02,off,2\n2024-01-03,on,4\n2024-01-04,,8\n";
  const Files files{{workspace.write("a.csv", rows),
                     workspace.write("b.csv", "y,state,day\n16,odd,2024-02-01\n")}};
  const auto total = [&](const std::string& where) {
    const FitResult result = fit("$3 ~ m", files, {.where = where});
    return std::round(result["m"] * static_cast<double>(result.rows_used));
  };
  EXPECT_EQ(total("state == \"on\""), 5);
  EXPECT_EQ(total("not 'on' == state"), 18);
  EXPECT_EQ(total("\"2024-01-02\" < day and y < 10"), 12);
  EXPECT_EQ(total("$0 == 0 or y == 4"), 21);
  EXPECT_EQ(total(fmt::format("$file != \"{}\"", files.paths[0])), 16);
  EXPECT_EQ(fit("y ~ m", files, {.by = "state", .where = "y < 10"}).groups.size(), 2);
  EXPECT_EQ(fit("y ~ m", files, {.by = "$file"}).groups.at(1)["m"], 16);
  EXPECT_THAT(error_of([&] { total("state == \"On\""); }),
              HasSubstr("never holds 'On'; it holds on, off and odd"));
  EXPECT_THAT(error_of([&] { total("state == on"); }), HasSubstr("double quotes"));
  EXPECT_THAT(error_of([&] { total("day > \"1/2/2024\""); }), HasSubstr("as 2024-03-31"));

  const FitResult effect = fit("y ~ a + b*(state == \"on\")", files);
  const Prediction found =
      predict(effect.model, Files{{workspace.write("c.csv", "state,n\noff,1\nnew,2\n")}});
  EXPECT_THAT(found.predicted, testing::Each(testing::DoubleNear(9, 1e-12)));
}

}  // namespace
}  // namespace talweg::test
