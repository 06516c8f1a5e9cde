// Each objective f of the verdict's table becomes the model of a response that lies below its
// minima. The loss then has f's own minima, saddles and asymptotes, and where f falls without limit
// the fit ends on reaching the response.
#include <fmt/format.h>

#include "model/policy.hpp"
#include "support/helpers.hpp"
#include "verdict/cases.hpp"

namespace talweg::test {
namespace {

constexpr double kResponse = -10;
constexpr auto kFew = static_cast<std::size_t>(kFewUnknowns);
constexpr auto kMostDense = static_cast<std::size_t>(kMostDenseUnknowns);

struct FitSize {
  const char* name;
  std::size_t rows;
  /// In all, at least. Those beyond f's own each have a row to themselves.
  std::size_t unknowns = 0;
  /// How many of the further unknowns each group has; f is shared. With 0, there are no groups.
  std::size_t per_group = 0;
  bool is_costly = false;  ///< So kinks, which take thousands of passes, are left to other sizes.
};

bool has_kink(const VerdictCase& c) {
  const auto has = [&](const char* text) { return c.formula.find(text) != std::string::npos; };
  return has("abs") || has("max") || has("sqrt");
}

/// Any other may end short of its minimum, provided that it says so. A parameter that no longer
/// reaches the data has not been fitted. A model's kinks are not smoothed as those of a formula to
/// minimise are, so steps crawl along a curved one, and along any among many unknowns.
bool must_converge(const VerdictCase& c, const FitSize& size) {
  if (c.status != Status::converged || c.formula == "max(x, 0)") return false;
  if (size.unknowns > kFew) return !has_kink(c);
  return c.formula.find("abs(y - x^2)") == std::string::npos;
}

struct PosedFit {
  std::string model;
  Data data;
  FitOptions options;
};

PosedFit pose(const VerdictCase& c, const FitSize& size) {
  PosedFit posed{.options = {.start = c.start, .residuals = true}};
  posed.options.solver.bounds = c.bounds;
  // A limit keeps a search from taking over, but also rules out the sample.
  if (size.rows < kManyRows) posed.options.solver.steps = must_converge(c, size) ? 10'000 : 100;
  const auto add_row = [&](std::size_t term, std::size_t group, double response) {
    posed.data["term"].push_back(static_cast<double>(term));
    posed.data["g"].push_back(static_cast<double>(group));
    posed.data["r"].push_back(response);
  };

  posed.model = fmt::format("r ~ if(term == 0, {}, 0)", c.formula);
  const std::size_t further = size.unknowns > 0 ? size.unknowns - c.start.size() : 0;
  const std::size_t terms = size.per_group > 0 ? size.per_group : further;
  for (std::size_t term = 1; term <= terms; ++term) {
    for (std::size_t group = 0; group * terms < further; ++group) add_row(term, group, 1);
    posed.model += fmt::format(" + p{0}*(term == {0})", term);
    posed.options.start[fmt::format("p{}", term)] = 0.5;
  }
  for (const double error : evenly(-0.1, 0.1, size.rows)) add_row(0, 0, kResponse + error);
  if (size.per_group > 0) {
    posed.options.by = "g";
    for (const auto& entry : c.start) posed.options.shared.push_back(entry.first);
  }
  return posed;
}

/// The cases are dealt into this many tests, so that none takes minutes under the sanitizers.
constexpr int kShares = 4;

class VerdictOnFits : public testing::TestWithParam<std::tuple<FitSize, int>> {};

TEST_P(VerdictOnFits, IsRightOnEachKindOfEnding) {
  const FitSize size = std::get<FitSize>(GetParam());
  int number = 0;
  for (const VerdictCase& c : verdict_cases()) {
    if (number++ % kShares != std::get<int>(GetParam())) continue;
    if (size.is_costly && has_kink(c)) continue;
    PosedFit posed = pose(c, size);
    FitResult result = fit(posed.model, posed.data.columns(), posed.options);
    // A start on a plateau may need the search, which is too slow to allow in every case.
    if (must_converge(c, size) && !result.converged()) {
      posed.options.solver.steps.reset();
      result = fit(posed.model, posed.data.columns(), posed.options);
    }
    SCOPED_TRACE(c.formula + ": " + result.message);
    if (must_converge(c, size)) {
      EXPECT_TRUE(result.converged());
    }
    if (!result.converged()) continue;
    const bool is_asymptote = c.status == Status::unbounded && c.objective > kResponse;
    EXPECT_FALSE(is_asymptote);
    EXPECT_NEAR(result.fitted.back(), std::max(c.objective, kResponse), 1e-6);
  }
}

// One size between each two thresholds.
INSTANTIATE_TEST_SUITE_P(
    AtEachSize, VerdictOnFits,
    testing::Combine(
        testing::Values(
            FitSize{"FewRows", 20}, FitSize{"CostlyRows", kCostlyRows},
            FitSize{"AboveSearchRows", kSearchRows + 1},
            FitSize{.name = "ManyRows", .rows = kManyRows, .is_costly = true},
            FitSize{.name = "AboveFewUnknowns", .rows = 4, .unknowns = kFew + 1, .is_costly = true},
            FitSize{"FewGroups", 20, 8, /*per_group=*/1},
            FitSize{"AboveFewUnknownsInGroups", 20, kFew + 1, /*per_group=*/1},
            FitSize{"AboveMostDenseInGroups", 20, kMostDense + 1, /*per_group=*/4,
                    /*is_costly=*/true}),
        testing::Range(0, kShares)),
    [](const auto& entry) {
      return fmt::format("{}{}", std::get<FitSize>(entry.param).name, std::get<int>(entry.param));
    });

TEST(Policy, ChangesExactlyAtEachThreshold) {
  const auto policy_at = [](std::size_t rows) {
    const Data data = Data::from(
        evenly(0, 1, rows), [](double x) { return std::exp(x); }, 0.1);
    return fit("y ~ exp(a*x)", data.columns(), {.start = {{"a", 1}}}).policy;
  };
  EXPECT_FALSE(policy_at(499).spares_probes);
  EXPECT_TRUE(policy_at(500).spares_probes);
  EXPECT_EQ(policy_at(1501).search_rows, 1500);
  EXPECT_EQ(policy_at(49'999).standard_errors_left, 0);
  EXPECT_EQ(policy_at(49'999).early_rows, 0);
  EXPECT_EQ(policy_at(50'000).standard_errors_left, 1e-4);
  EXPECT_GT(policy_at(50'000).early_rows, 0);
}

TEST(Verdict, HeedsAVariableThatActsOnlyThroughTheKinkThatItIsOn) {
  const Data data{{"r", {-10.1, -9.9}}, {"zero", {0, 0}}};
  const FitResult result = fit("r ~ 100*abs(b - a) + (1 - a)^2 + zero", data.columns(),
                               {.start = {{"a", -1}, {"b", -1}}, .solver = {.steps = 400}});
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_NEAR(result["a"], 1, 1e-6);
}

}  // namespace
}  // namespace talweg::test
