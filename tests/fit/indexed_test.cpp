// Indexed parameters, both as a dense model and as a gathered one.
#include <fmt/format.h>

#include <Eigen/Core>
#include <cmath>
#include <sstream>

#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

constexpr auto kDecay = "y ~ a[g]*exp(-k[g]*t) + c";
constexpr int kTimes = 8;

double height_of(int label) { return 2 + label % 7 * 0.5; }
double rate_of(int label) { return 0.3 + label % 5 * 0.2; }

/// Generated decays. The column h crosses g.
Data decays(int labels, double unit_of_t = 1) {
  Random random(1);
  Data data;
  for (int g = 0; g < labels; ++g) {
    for (int i = 0; i < kTimes; ++i) {
      const double t = 0.2 + i;
      const int h = (g + i) % 3;
      data["g"].push_back(g);
      data["h"].push_back(h);
      data["t"].push_back(t * unit_of_t);
      data["y"].push_back(height_of(g) * std::exp(-rate_of(g) * t) + 1 + 0.02 * random.normal());
      data["z"].push_back(height_of(g) * std::exp(-rate_of(h) * t) + 0.02 * random.normal());
    }
  }
  return data;
}

double error_in(const FitResult& result, const std::string& name) {
  return result.standard_errors.at(std::ranges::find(result.names, name) - result.names.begin());
}

/// The number of labels: for a dense fit, a sparse one with its covariance, and one without.
class Indexed : public testing::TestWithParam<int> {
 protected:
  Data data_ = decays(GetParam());
  Values start_{{"a", 3}, {"k", 0.6}, {"c", 1}};
  Options local_{.method = Method::lm};  // No search follows it.
};
INSTANTIATE_TEST_SUITE_P(Labels, Indexed, testing::Values(6, 76, 251));

TEST_P(Indexed, IsTheFitOfGroupsThatShareTheRest) {
  for (const Loss loss : {Loss::squared, Loss::huber}) {
    const FitResult indexed = fit(std::string(kDecay) + "; half = log(2)/k[g]", data_.columns(),
                                  {.start = start_, .loss = loss, .solver = local_});
    const FitResult grouped =
        fit("y ~ a*exp(-k*t) + c; half = log(2)/k", data_.columns(),
            {.start = start_, .loss = loss, .by = "g", .shared = {"c"}, .solver = local_});
    ASSERT_TRUE(indexed.converged()) << indexed.message;
    EXPECT_NEAR(indexed.rss / grouped.rss, 1, 1e-6);
    EXPECT_EQ(indexed.degrees_of_freedom, grouped.degrees_of_freedom);
    EXPECT_NEAR(error_in(indexed, "c") / error_in(grouped, "c"), 1, 1e-5);
    const FitResult& fourth = grouped.groups[4];
    EXPECT_NEAR(indexed["k[4]"], fourth["k"], 1e-6);
    EXPECT_NEAR(error_in(indexed, "k[4]") / error_in(fourth, "k"), 1, 1e-5);
    EXPECT_EQ(indexed.derived[4].name, "half[4]");
    EXPECT_NEAR(indexed.derived[4].interval.high, fourth.derived[0].interval.high, 1e-5);
    EXPECT_EQ(indexed.covariance.empty(), GetParam() > 250);
  }
}

TEST_P(Indexed, FindsItsStartsWhereLabelsCross) {
  const FitResult result = fit("z ~ a[g]*exp(-k[h]*t)", data_.columns());
  ASSERT_TRUE(result.converged()) << result.message;
  for (int h = 0; h < 3; ++h) EXPECT_NEAR(result[fmt::format("k[{}]", h)], rate_of(h), 0.02);
  EXPECT_NEAR(result["a[5]"], height_of(5), 0.1);
}

TEST_P(Indexed, SaysWhatAFreeScaleLeavesUndetermined) {
  start_["b"] = 1;
  const std::string model = "y ~ b*a[g]*exp(-k[g]*t) + c; height = b*a[g]";
  const FitResult free = fit(model, data_.columns(), {.start = start_, .solver = local_});
  EXPECT_EQ(free.reason, Reason::one_of_equal_minima);
  EXPECT_EQ(free.undetermined.size(), GetParam() + 1);
  const FitResult held =
      fit(model, data_.columns(), {.start = start_, .fix = {{"a[0]", 2}}, .solver = local_});
  EXPECT_EQ(held.reason, Reason::minimum);
  EXPECT_THAT(held.fixed, ElementsAre("a[0]"));
  EXPECT_THAT(held.at_bound, testing::IsEmpty());
  EXPECT_EQ(held["a[0]"], 2);
  EXPECT_NEAR(error_in(free, "k[2]") / error_in(held, "k[2]"), 1, 1e-6);
  EXPECT_NEAR(free.derived[2].standard_error / held.derived[2].standard_error, 1, 1e-6);
}

TEST_P(Indexed, IsNotConvergedIfOneLabelRunsOff) {
  // Near a rate of 1, these times saturate the model.
  Data data = decays(GetParam(), 1e4);
  for (int i = 0; i < kTimes; ++i) data["y"][2 * kTimes + i] = i == 0 ? 4 : 0.98;
  EXPECT_EQ(fit(kDecay, data.columns()).status, Status::unbounded);
}

TEST_P(Indexed, TakesADistributionAndAPriorForEachLabel) {
  const FitResult each = fit("y ~ normal(m[g], s[g])", data_.columns());
  ASSERT_TRUE(each.converged()) << each.message;
  const auto own = std::span(data_["y"]).subspan(3 * kTimes, kTimes);
  const Eigen::Map<const Eigen::ArrayXd> values(own.data(), kTimes);
  const double deviation = std::sqrt((values - values.mean()).square().mean());
  EXPECT_NEAR(each["s[3]"], deviation, 1e-8);
  EXPECT_NEAR(error_in(each, "m[3]"), deviation / std::sqrt(kTimes), 1e-7);

  const FitResult held_back = fit("y ~ normal(m[g], 1); m[g] ~ normal(0, 0.5)", data_.columns());
  EXPECT_NEAR(held_back["m[3]"], values.sum() / (kTimes + 4), 1e-9);
  EXPECT_EQ(held_back.rows_used, kTimes * GetParam());
  EXPECT_EQ(held_back.observations, (kTimes + 1) * GetParam());
}

TEST_P(Indexed, IsSavedAndPredictsEachLabel) {
  const FitResult result =
      fit(kDecay, data_.columns(), {.start = start_, .solver = local_, .residuals = true});
  const FittedModel saved = parse_fitted_model(to_json(result.model));
  const Prediction found = predict(saved, data_.columns());
  EXPECT_THAT(found.predicted, testing::Pointwise(testing::DoubleNear(1e-12), result.fitted));
  EXPECT_EQ(std::isnan(found.confidence_low[9]), GetParam() > 250);
  const Data unknown{{"t", {1}}, {"g", {999}}};
  EXPECT_THAT(error_of([&] { predict(saved, unknown.columns()); }),
              HasSubstr("no parameter 'a[999]'"));

  const FitResult again = fit(kDecay, data_.columns(), {.start = parse_start(to_json(saved))});
  EXPECT_EQ(again.iterations, 0);
  const Figure figure = figure_of(result, data_.columns());
  EXPECT_EQ(figure.panels.size(), std::min(GetParam(), 36));
  EXPECT_EQ(figure.panels[1].title, "g = 1");
  EXPECT_LT(std::ranges::count((std::ostringstream() << result).str(), '\n'), 30);
}

TEST(IndexedModels, GiveTheSameBitsOnAnyThreads) {
  const Data data = decays(3000);
  const auto fit_on = [&](int threads) {
    const FitResult result = fit("y ~ a[g]*exp(-k[h]*t) + c", data.columns(),
                                 {.start = {{"a", 3}, {"k", 0.6}, {"c", 1}},
                                  .solver = {.method = Method::lm, .threads = threads}});
    return std::pair(result.parameters, result.standard_errors);
  };
  EXPECT_EQ(fit_on(1), fit_on(0));
}

TEST(IndexedModels, ReachTheMinimumThoughAColumnIsFarFromZero) {
  const Data data = decays(600);
  const FitResult centred = fit("y ~ a[g] + k*t", data.columns());
  const FitResult days = fit("y ~ a[g] + k*(t + 1e6)", data.columns());
  EXPECT_NEAR(error_in(days, "k") / error_in(centred, "k"), 1, 0.005);

  const FitResult seconds = fit("y ~ a[g] + k*(t + 1.7e9)", data.columns());
  EXPECT_EQ(seconds.reason, Reason::ill_conditioned);
  EXPECT_NEAR(seconds["k"], centred["k"], 1e-3 * error_in(centred, "k"));
  EXPECT_EQ(seconds.degrees_of_freedom, centred.degrees_of_freedom);
  EXPECT_TRUE(std::isnan(error_in(seconds, "k")));
  EXPECT_THAT(seconds.notes, Contains(HasSubstr("subtract a typical value")));
  EXPECT_NEAR(fit("y ~ a[g] + k[g]*(t + 1e8)", data.columns()).rss /
                  fit("y ~ a[g] + k[g]*t", data.columns()).rss,
              1, 1e-6);
}

TEST(IndexedModels, GiveErrorsAgainstAReferenceLabel) {
  const Data data = decays(600);
  const FitResult result = fit("y ~ m[g]; d = m[g] - m[0]", data.columns());
  EXPECT_NEAR(result.derived[77].standard_error, std::sqrt(2) * error_in(result, "m[0]"), 1e-10);
  EXPECT_NEAR(result.derived[0].standard_error, 0, 1e-10);
}

TEST(IndexedModels, TieElementsByAPriorAndNotByADefinition) {
  const Data data = decays(4);
  const FitResult tied = fit("y ~ m[g]; m[1] - 2*m[0] ~ normal(0, 1e-6)", data.columns());
  EXPECT_NEAR(tied["m[1]"], 2 * tied["m[0]"], 1e-8);
  EXPECT_THAT(error_of([&] { fit("y ~ m[g]; m[1] = 2*m[0]", data.columns()); }),
              HasSubstr("cannot replace one"));
  EXPECT_THAT(error_of([&] { fit("y ~ sum(i = 1:2, c[i]*t^i); c[i] = 1", data.columns()); }),
              HasSubstr("defines one element"));
}

TEST(IndexedModels, DoNotPredictALabelThatAGroupLacked) {
  const Data data{
      {"dye", {1, 1, 1, 1, 2, 2, 2}}, {"g", {1, 1, 2, 2, 2, 2, 2}}, {"y", {1, 2, 3, 4, 5, 6, 7}}};
  const FittedModel saved =
      parse_fitted_model(to_json(fit("y ~ m[g]", data.columns(), {.by = "dye"}).model));
  EXPECT_NEAR(predict(saved, data.columns()).predicted[4], 6, 1e-12);
  const Data absent{{"dye", {2}}, {"g", {1}}};
  EXPECT_THAT(error_of([&] { predict(saved, absent.columns()); }),
              HasSubstr("no parameter 'm[1]'"));
}

TEST(IndexedModels, JoinTheLabelsOfTwoColumns) {
  const std::vector<std::string> home{"A", "B", "A", "A, Jr", "B"};
  const std::vector<std::string> away{"B", "C", "C", "C", "A, Jr"};
  const std::vector<double> margin{1, 2, 3, 5, -3};
  const Columns games{{"home", {}, home}, {"away", {}, away}, {"margin", margin}};
  const FitResult result =
      fit("margin ~ s[home] - s[away]; lead = s[A] - s[B]", games, {.fix = {{"s[C]", 0}}});
  EXPECT_THAT(result.names, testing::UnorderedElementsAre("s[A]", "s[B]", "s[C]", "s[A, Jr]"));
  EXPECT_NEAR(result["s[A, Jr]"], 5, 1e-12);
  EXPECT_NEAR(result["lead"], 1, 1e-12);
  EXPECT_THAT(fit("margin ~ m[home, away]", games).names, Contains(R"(m["A, Jr",C])"));
}

TEST(IndexedModels, PointOutLabelsThatDifferOnlyInCase) {
  const std::vector<std::string> dye{"red", "red", "Red", "Red"};
  const std::vector<double> y{1, 2, 3, 4};
  const Columns columns{{"dye", {}, dye}, {"y", y}};
  EXPECT_THAT(fit("y ~ m[dye]", columns).notes, Contains(HasSubstr("'Red' and 'red'")));
  EXPECT_THAT(fit("y ~ m", columns, {.by = "dye"}).notes, Contains(HasSubstr("'Red' and 'red'")));
}

TEST(IndexedModels, CountALabelOnlyWhereItsResponseHasRows) {
  const double gap = std::nan("");
  const Data data{{"g", {1, 1, 2, 2, 3, 3, gap}},
                  {"u", {1, 3, 2, 4, 5, 7, 9}},
                  {"v", {1, 2, gap, gap, 3, 5, 9}}};
  const FitResult result = fit("u ~ a[g]; v ~ b[g]; d = a[g] - b[g]", data.columns());
  EXPECT_THAT(result.names, ElementsAre("a[1]", "a[2]", "a[3]", "b[1]", "b[3]"));
  EXPECT_EQ(result.derived.size(), 2);
  EXPECT_NEAR(result["d[3]"], 2, 1e-12);
  EXPECT_EQ(result.rows_used, 6);
  EXPECT_EQ(result.rows_skipped, 1);
}

TEST(IndexedModels, NameTheCauseOfAFault) {
  const Data data = decays(300);
  const auto fault = [&](const char* model, const FitOptions& options = {}) {
    return error_of([&] { fit(model, data.columns(), options); });
  };
  EXPECT_THAT(fault("y ~ a[label]*t"), HasSubstr("no index of 'a[label]' is a column"));
  EXPECT_THAT(fault("y ~ a[g]*t; d = a[777]"), HasSubstr("'a[777]', which is not among"));
  EXPECT_THAT(fault("y ~ density(exp(-y*k[g]), 0, 9)"), HasSubstr("its own integral"));
  EXPECT_THAT(fault(kDecay, {.by = "h"}), HasSubstr("one more index"));
  EXPECT_THAT(fault("y ~ a[g]; a[g] ~ normal(0, tau)"), HasSubstr("marginal likelihood"));
}

TEST(Groups, MayHaveSeveralColumns) {
  Data data = decays(2);
  const FitResult result = fit("y ~ m", data.columns(), {.by = "g, h", .residuals = true});
  ASSERT_EQ(result.groups.size(), 6);
  EXPECT_EQ(result.groups[3].group, "1,1");
  EXPECT_NEAR(result.groups[3]["m"], fit("y ~ m[g,h]", data.columns())["m[1,1]"], 1e-12);
  EXPECT_EQ(predict(parse_fitted_model(to_json(result.model)), data.columns()).predicted,
            result.fitted);
}

TEST(Starts, ComeFromAFile) {
  const Workspace workspace;
  const std::string command =
      "talweg fit examples/plate.csv 'signal ~ a[well]*exp(-k[dye]*t)' --json ";
  workspace.write("first.json", workspace.run(command).out);
  EXPECT_EQ(workspace.run(command + "--start @first.json").json()["iterations"], 0);
  EXPECT_EQ(workspace.run(command + "--start @first.json --where 'well != \"A1\"'").exit_code, 0);
  const Outcome typed = workspace.run(command + "--start k=7 --start @first.json --steps 0");
  EXPECT_EQ(typed.json()["parameters"]["k[red]"], 7);
  workspace.write("bad.json", R"({"k": "fast"})");
  EXPECT_THAT(workspace.run(command + "--start @bad.json").err,
              HasSubstr("bad.json: the start of 'k' is no number"));
}

}  // namespace
}  // namespace talweg::test
