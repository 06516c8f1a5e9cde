#include <numbers>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

TEST(Solve, FindsARootToTheLastDigits) {
  for (const auto& [equations, root] : std::map<std::string, double>{
           {"cos(x) = x", 0.7390851332151607},
           {"x^2 = 2; x < 0", -std::numbers::sqrt2},
           {"1e-30*x^3 = 8", 2e10},
           {"h*x = 1e-14; h = 1e-3 + x; x > 0", 9.999999900000002e-12},
           {"a = 3; f(u) = u*exp(u); f(x) = a", 1.04990889496404},
           {"1e9*(x + y) = 3e9\n1e-9*(x - y) = 1e-9", 2},
       }) {
    const Result result = solve(equations);
    EXPECT_EQ(result.reason, Reason::root) << result;
    EXPECT_NEAR(result["x"] / root, 1, 1e-14) << result;
  }
}

TEST(Solve, CallsNothingElseARoot) {
  for (const char* equations :
       {"x^2 + 1 = 0", "x^2 + 1e-12 = 0", "sin(x) = 2", "exp(x) = 0", "1/x = 0", "tanh(x) = 1",
        "x + y = 1; x + y = 2", "tanh(x) = 1; y >= 1"})
    EXPECT_EQ(solve(equations).status, Status::infeasible) << equations;
  EXPECT_FALSE(solve("tan(x) = 1", {{"x", std::numbers::pi / 2}}).converged());
}

TEST(Solve, FindsALineOfRootsThatEndsWithItsDomain) {
  const Result result =
      solve("y*log(x - 1) = 0", {{"x", 30}, {"y", 1}}, {.bounds = {{"x", {0, 1e3}}}});
  EXPECT_TRUE(result.converged()) << result;
}

TEST(Solve, TellsWhatOnlyFloatingPointMeetsFromWhatIsMet) {
  for (const char* equations :
       {"tanh(x) >= 1", "exp(-x) <= 0", "tanh(x) = 1; abs(y) = 1", "exp(-(x - 100)^2) = 0; x >= 0",
        "x >= 2e-15; x <= 1e-15", "x*y = -1e-30; x = y"})
    EXPECT_FALSE(solve(equations).converged()) << equations;
  EXPECT_FALSE(solve("tanh(x) = 1", {}, {.bounds = {{"x", {0, 50}}}}).converged());
  for (const char* equations :
       {"x = exp(-y); y >= 40", "x = tanh(y); y >= 30", "tanh(x) <= 1; x >= 30",
        "exp(-x) >= 0; x >= 800", "x^30 = 0", "sin(x)^2 + cos(x)^2 = 1; x = 2"})
    EXPECT_TRUE(solve(equations).converged()) << equations;
  const Result beside_pole = solve("1/(x - 1) <= 2; x >= 1", {{"x", 0}});
  EXPECT_TRUE(!beside_pole.converged() || beside_pole["x"] >= 1.5) << beside_pole;
}

TEST(Solve, TakesNoUnderflowForARoot) {
  for (const double start : {1e5, 1.0, 0.01})
    EXPECT_EQ(solve("exp(-1/x^2) = 0", {{"x", start}}).status, Status::infeasible) << start;
  EXPECT_EQ(solve("x^20 = 0", {{"x", 1}}).reason, Reason::root);
}

TEST(Solve, FinishesWhatARateHasFound) {
  EXPECT_EQ(solve("x^2 = 2", {{"x", 1}}, {.rate = 0.1}).reason, Reason::root);
}

TEST(Solve, ListsEachRootOnceInAGlobalSearch) {
  const Result result = solve("sin(x) = 0", {}, {.bounds = {{"x", {-1, 10}}}, .global = true});
  std::vector<double> turns;
  turns.reserve(result.minima.size());
  for (const Minimum& root : result.minima)
    turns.push_back(std::round(1e6 * root.parameters[0] / std::numbers::pi) / 1e6);
  EXPECT_THAT(turns, testing::UnorderedElementsAre(0, 1, 2, 3));
}

TEST(Solve, TakesAFunction) {
  const auto gaps = [](const auto& x) { return std::array{x[0] * x[1] - 6, x[0] - x[1] - 1}; };
  const auto result = solve(gaps, Eigen::Vector2d(1, 1));
  EXPECT_TRUE(result.converged() && result.x.isApprox(Eigen::Vector2d(3, 2))) << result;
}

TEST(Solve, ReportsThroughTheCommand) {
  const Workspace workspace;
  workspace.write("limits.txt", "x + y <= 10  # The fence.\nx >= 1\n");
  const Outcome best = workspace.run(
      "talweg maximize 'x*y' --subject-to @limits.txt --subject-to '1 <= y <= 4' --json");
  EXPECT_EQ(best.exit_code, 0) << best.err;
  EXPECT_NEAR(best.json()["objective"], 24, 1e-10);
  const nlohmann::json last = best.json()["constraints"].at(3);
  EXPECT_EQ(last["text"], "y <= 4");
  EXPECT_EQ(last["active"], true);
  EXPECT_NEAR(last["multiplier"], 2, 1e-8);
  const Outcome none = workspace.run("talweg solve 'x^2 = -1' --json");
  EXPECT_EQ(none.exit_code, 1);
  EXPECT_EQ(none.json()["status"], "infeasible");
}

}  // namespace
}  // namespace talweg::test
