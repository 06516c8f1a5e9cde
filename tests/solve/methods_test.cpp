#include <fmt/format.h>

#include "objective/formula_objective.hpp"
#include "support/helpers.hpp"
#include "verdict/verified_descent.hpp"

namespace talweg::test {
namespace {

constexpr std::array kFirstOrder{Method::gd, Method::momentum, Method::nesterov, Method::adam};

TEST(Methods, FitALineAgainstCalendarYearsWithoutARate) {
  const Data data = Data::from(
      evenly(1990, 2024, 35), [](double x) { return 0.02 * x - 37; }, 0.05);
  const FitResult exact = fit("y ~ a + b*x", data.columns());
  for (const Method method : kFirstOrder) {
    const FitResult result = fit("y ~ a + b*x", data.columns(),
                                 {.start = {{"a", 0}, {"b", 0}}, .solver = {.method = method}});
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_EQ(result.method, method);
    EXPECT_NEAR(result["a"], exact["a"], 1e-6);
  }
}

/// A bowl whose minimum is outside the unit square, and which fails the test if it is left.
class FencedBowl final : public Objective {
 public:
  FencedBowl() : Objective({.size = 2}) {}

 private:
  void compute(Point& point, Need /*need*/) override {
    EXPECT_TRUE(point.x.minCoeff() >= 0 && point.x.maxCoeff() <= 1) << point.x;
    const double u = point.x(0) - 2;
    const double v = point.x(1) - point.x(0) / 2;
    point.value = u * u + v * v;
    point.noise = kEpsilon * point.value;
    point.gradient = Eigen::Vector2d(2 * u - v, 2 * v);
  }
};

TEST(Methods, NeverEvaluateOutsideTheBounds) {
  const Box box{Vector::Zero(2), Vector::Ones(2)};
  std::vector<Plan> plans{
      {.method = Method::automatic}, {.method = Method::lbfgs}, {.method = Method::newton}};
  for (const Method method : kFirstOrder)
    plans.insert(plans.end(), {{.method = method}, {.method = method, .rate = 0.05}});
  for (const Plan& plan : plans) {
    FencedBowl bowl;
    Monitor monitor;
    const talweg::Run run = descend(bowl, Eigen::Vector2d(0, 1), {box, {}, monitor}, plan);
    EXPECT_TRUE(run.converged()) << to_string(plan.method) << run.message;
    EXPECT_EQ(run.parameters[0], 1);
    EXPECT_NEAR(run.parameters[1], 0.5, 1e-7);
  }
}

TEST(Methods, SolveThousandsOfVariablesByLbfgs) {
  std::string formula = "0";
  for (int i = 0; i < 1500; ++i)
    formula += fmt::format(" + 100*(y{0} - x{0}^2)^2 + (1 - x{0})^2", i);
  const Result result = minimize(formula, {}, {.method = Method::lbfgs});
  EXPECT_TRUE(result.converged()) << result.message;
  EXPECT_LT(result.work.hessians, result.iterations / 4) << "only the verdict needs one";
  EXPECT_THAT(result.parameters, testing::Each(testing::DoubleNear(1, 1e-7)));
}

TEST(Methods, FollowAValleyOfSquaresThatIsTooNarrowForTheHessian) {
  std::string formula = "(x0 - 1)^2";
  Values start{{"x0", 3}};
  Options options;
  for (int i = 1; i < 23; ++i) {
    formula += fmt::format(" + 3*(x{} - x{}^2)^2", i, i - 1);
    start[fmt::format("x{}", i)] = 3;
    options.bounds[fmt::format("x{}", i)] = {i % 2 == 0 ? 1.0 : -50.0, 50};
  }
  const Result result = minimize(formula, start, options);
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_THAT(result.parameters, testing::Each(testing::DoubleNear(1, 1e-6)));
}

TEST(Batches, ReachTheFullSolutionWithoutARate) {
  const Data data = Data::from(
      evenly(0, 10, 1000), [](double x) { return 5 * std::exp(-0.7 * x) + 1; }, 0.1);
  const Values start{{"a", 3}, {"b", 1}, {"c", 0}};
  const FitResult exact = fit("y ~ a*exp(-b*x) + c", data.columns(), {.start = start});
  for (const Method method : kFirstOrder) {
    const FitResult result = fit("y ~ a*exp(-b*x) + c", data.columns(),
                                 {.start = start, .solver = {.method = method, .batch = 32}});
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_NEAR(result["b"], exact["b"], 1e-6);
  }
}

TEST(Batches, AreSeededAndCountEpochs) {
  const Data data = Data::from(
      evenly(-1, 1, 100), [](double x) { return 2 + x; }, 0.1);
  const auto run = [&](std::int64_t batch, std::uint64_t seed) {
    return fit("y ~ a + b*x", data.columns(),
               {.start = {{"a", 0}, {"b", 0}},
                .solver = {.rate = 0.1, .steps = 3, .batch = batch, .seed = seed}});
  };
  EXPECT_EQ(run(10, 1).iterations, 3);
  EXPECT_EQ(run(10, 1).parameters, run(10, 1).parameters);
  EXPECT_NE(run(10, 1).parameters, run(10, 2).parameters);
  // Thirty steps on a tenth of the rows go much farther than three on all of them.
  EXPECT_NEAR(run(10, 1)["a"], 2 * (1 - std::pow(0.9, 30)), 0.05);
  EXPECT_NEAR(run(100, 1)["a"], 2 * (1 - std::pow(0.9, 3)), 0.01);
}

TEST(Comparison, NamesEachPaceAndShowsTheBest) {
  const Result result =
      minimize("x^2/2", {{"x", 1}}, {.steps = 20, .compare = {.rates = {1e200, 0.01, 0.8, 2, 3}}});
  std::vector<std::string_view> paces;
  for (const talweg::Run& run : result.runs) paces.push_back(to_string(*run.pace));
  EXPECT_THAT(paces,
              testing::ElementsAre("diverging", "too small", "good", "oscillating", "diverging"));
  EXPECT_EQ(result.rate, 0.8);
}

TEST(Comparison, ScansForARateOnAnyScale) {
  const Result result = minimize("5e6*x^2", {{"x", 1}}, {.compare = {.scan_rates = true}});
  EXPECT_EQ(result.rate, 1e-7);
  EXPECT_THAT(result.notes, testing::ElementsAre(HasSubstr(".rate = 1e-07")));
}

TEST(Comparison, GivesRatesOnlyToMethodsThatTakeThem) {
  const Result result =
      minimize("x^2", {{"x", 1}}, {.compare = {{Method::gd, Method::lbfgs}, {0.1, 0.2}}});
  ASSERT_EQ(result.runs.size(), 3);
  EXPECT_FALSE(result.runs[2].rate);
}

TEST(Global, ListsTheMinimaOfARippledBowl) {
  const std::string formula =
      "20 + (x - 2.2)^2 + (y + 1.3)^2 - 10*cos(2*pi*(x - 2.2)) - 10*cos(2*pi*(y + 1.3))";
  const Values start{{"x", -4}, {"y", 4}};
  for (const Bounds& bounds : {Bounds{}, Bounds{{"x", {-6, 6}}, {"y", {-6, 6}}}}) {
    const Result result = minimize(formula, start, {.bounds = bounds, .global = true});
    ASSERT_TRUE(result.converged());
    EXPECT_NEAR(result["x"], 2.2, 1e-9);
    ASSERT_GE(result.minima.size(), 5);
    EXPECT_NEAR(result.minima[4].objective, 0.99495906, 1e-7);
    EXPECT_GT(result.minima[0].times_reached, 1);
    EXPECT_THAT(result.notes, testing::ElementsAre(HasSubstr("no proof")));
    const Result alone = minimize(formula, start, {.bounds = bounds, .global = true, .threads = 1});
    EXPECT_EQ(alone.work.evaluations, result.work.evaluations);
  }
}

TEST(Interruption, PrintsTheBestPointSoFar) {
  const Outcome outcome = Workspace().run(
      "timeout --foreground --preserve-status -s INT 1 talweg minimize 'x^2' --start x=1 --rate "
      "1e-9 --steps 1e15 --json");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_EQ(outcome.json()["status"], "interrupted");
  EXPECT_LT(outcome.json()["objective"], 1);
}

}  // namespace
}  // namespace talweg::test
