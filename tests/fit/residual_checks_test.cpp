// Leverage, and the notes on residuals.
#include <numeric>

#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

using testing::ElementsAre;

const std::string kOffsetDecay = "y ~ a*exp(-b*x) + c";

Data offset_decay(std::size_t rows = 30, std::uint64_t seed = 1) {
  return Data::from(
      evenly(0, 8, rows), [](double x) { return 5 * std::exp(-0.6 * x) + 1; }, 0.05, seed);
}

TEST(Leverage, IsTheShareOfAChangeThatTheFittedValueFollows) {
  Data data = offset_decay(90);
  for (std::size_t row = 0; row < 90; ++row) data["g"].push_back(static_cast<double>(row % 30));
  const std::vector<std::pair<std::string, FitOptions>> cases{
      {"y ~ a + b*x", {}},
      {"y ~ a + b*x", {.sigma = "1 + x"}},
      {"y ~ a + b*x", {.by = "g", .shared = {"b"}}},
      {"y ~ a[g] + b*x", {}},
      {"y ~ a + b*x + c*x^2", {.fix = {{"b", 1}}}},
      {"y ~ normal(a + b*x, s)", {}},
      {"y ~ exp(a + b*x)", {.loss = Loss::poisson}}};
  constexpr double kChange = 1e-4;
  Data changed = data;
  changed["y"][7] += kChange;
  for (auto [model, options] : cases) {
    options.residuals = true;
    const FitResult before = fit(model, data.columns(), options);
    const FitResult after = fit(model, changed.columns(), options);
    EXPECT_NEAR(before.leverage[7], (after.fitted[7] - before.fitted[7]) / kChange, 1e-3) << model;
  }
}

TEST(Leverage, AddsUpToTheParametersOfAGatheredModel) {
  Data data = offset_decay(900);
  for (std::size_t row = 0; row < 900; ++row) data["g"].push_back(static_cast<double>(row % 300));
  const FitResult result = fit("y ~ a*exp(-b*x) + c[g]", data.columns(), {.residuals = true});
  EXPECT_NEAR(std::accumulate(result.leverage.begin(), result.leverage.end(), 0.0), 302, 1e-4);
}

TEST(ResidualNotes, AreRareWhereTheModelIsRight) {
  int noted = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Data data = offset_decay(12 + seed % 5 * 20, seed);
    noted +=
        fit(kOffsetDecay, data.columns(), {.start = {{"a", 5}, {"b", 0.6}, {"c", 1}}}).notes.empty()
            ? 0
            : 1;
  }
  EXPECT_LE(noted, 3);
}

TEST(ResidualNotes, GoToTheirOwnGroup) {
  Data data = offset_decay(60);
  for (std::size_t row = 0; row < 60; ++row) data["g"].push_back(static_cast<double>(row % 2));
  data["y"][9] += 2;
  for (const FitOptions& options :
       {FitOptions{.by = "g"}, {.fix = {{"c", 1}}, .by = "g"}, {.by = "g", .shared = {"c"}}}) {
    const FitResult result = fit(kOffsetDecay, data.columns(), options);
    EXPECT_THAT(result.groups[0].notes, testing::IsEmpty());
    EXPECT_THAT(result.groups[1].notes, ElementsAre(HasSubstr("lies far from the other rows")));
  }
}

TEST(ResidualNotes, IgnoreTheOrderOfRowsAtOnePlace) {
  Data data;
  for (const double x : {1, 2, 3}) {
    for (const double noise : evenly(-1, 1, 30)) {
      data["x"].push_back(x);
      data["y"].push_back(x + noise);
    }
  }
  EXPECT_THAT(fit("y ~ a + b*x", data.columns()).notes, testing::IsEmpty());
}

TEST(ResidualNotes, NameAPatternAnOutlierUnevenScatterOrALoneRow) {
  for (const std::size_t rows : {20, 20'000})
    EXPECT_THAT(fit("y ~ a*exp(-b*x)", offset_decay(rows).columns()).notes,
                ElementsAre(HasSubstr("pattern along 'x'")));

  Data slip = offset_decay();
  slip["y"][4] += 2;
  EXPECT_THAT(fit(kOffsetDecay, slip.columns()).notes,
              ElementsAre(testing::StartsWith("index 4 (x = 1.1")));
  EXPECT_THAT(fit(kOffsetDecay, slip.columns(), {.loss = Loss::cauchy}).notes, testing::IsEmpty());

  slip["y"][4] = slip["y"][9] = -999;
  EXPECT_THAT(fit(kOffsetDecay, slip.columns(), {.fix = {{"b", 0.6}}}).notes,
              ElementsAre(HasSubstr(".missing = -999")));
  const Data two_phases = Data::from(
      evenly(0, 20, 41), [](double x) { return 6 * std::exp(-1.2 * x) + 3 * std::exp(-0.1 * x); },
      0.05);
  EXPECT_THAT(fit(kOffsetDecay, two_phases.columns()).notes, ElementsAre(HasSubstr("pattern")));

  Random random(2);
  Data funnel{{"x", evenly(1, 100, 200)}};
  for (const double x : funnel["x"]) funnel["y"].push_back(x * (1 + 0.05 * random.normal()));
  EXPECT_THAT(fit("y ~ b*x", funnel.columns()).notes,
              ElementsAre(HasSubstr("where the curve is high")));
  EXPECT_THAT(fit("y ~ b*x", funnel.columns(), {.sigma = "x"}).notes, testing::IsEmpty());

  const Data far = Data::from(
      {1, 2, 3, 4, 5, 6, 7, 500}, [](double x) { return x; }, 0.1);
  EXPECT_THAT(fit("y ~ a + b*x", far.columns()).notes,
              ElementsAre(HasSubstr("(x = 500) alone decides")));
}

}  // namespace
}  // namespace talweg::test
