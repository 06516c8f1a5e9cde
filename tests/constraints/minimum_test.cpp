#include <numbers>

#include "constraints/cases.hpp"
#include "support/helpers.hpp"
#include "support/property.hpp"

namespace talweg::test {
namespace {

Options subject_to(const std::vector<std::string>& constraints) {
  return {.subject_to = {constraints.begin(), constraints.end()}};
}

void expect_ending(const ConstrainedCase& known) {
  const Result result = minimize(known.formula, known.start, subject_to(known.constraints));
  EXPECT_EQ(result.status, known.status) << known.formula << '\n' << result;
  if (result.converged()) {
    EXPECT_NEAR(result.objective, known.objective, 1e-8 * (1 + std::abs(known.objective)))
        << known.formula;
  }
}

TEST(Constrained, EndsAsIsKnownOnPlainProblems) {
  std::ranges::for_each(plain_constrained_cases(), expect_ending);
}

TEST(Constrained, EndsAsIsKnownAtTheEdges) {
  using enum Status;
  const std::vector<ConstrainedCase> cases{
      // Limits that are only touched, and one that is a single point.
      {"(x - 3)^2", {"sin(x) <= 1"}, {{"x", 1}}},
      {"(x - 2)^2 + y^2", {"x^2 + y^2 >= 2*x*y"}, {{"x", 0}, {"y", 3}}},
      {"x + y", {"x^2 + y^2 <= 0"}, {{"x", 1}, {"y", 2}}},
      {"(x - 3)^2 + w", {"sin(x) <= 1", "w >= 0"}, {{"x", 1}, {"w", 1}}},
      {"(x - 3)^2 + 100*w", {"(x - 1)^2 >= 0", "w >= 1"}, {{"x", 0}, {"w", 2}}, converged, 100},
      // Saddles that no curvature shows.
      {"(y - x^2)*(y - 2*x^2)", {"x^2 <= 1"}, {{"x", 0}, {"y", 1}}, converged, -0.25},
      {"x^3 + y", {"y >= 0", "x >= -1"}, {{"x", 0}, {"y", 0}}, converged, -1},
      // Starts that stand for zero.
      {"(x - 1)^2 + (y - 1)^2", {"y >= 0"}, {{"x", 1}, {"y", -1e-30}}},
      {"(x - 1)^2 - y^2 - z^2",
       {"y == z", "y^2 <= 1"},
       {{"x", 2}, {"y", 1e-30}, {"z", 1e-30}},
       converged,
       -2},
      // What would be met if it stood for zero.
      {"x", {"x >= 2e-15", "x <= 1e-15"}, {{"x", 1}}, infeasible},
      {"x", {"tanh(1/x) <= 0.5", "x >= 0"}, {{"x", 0.1}}, converged, 1 / std::atanh(0.5)},
      // Far starts and far answers.
      {"(x - 1)^2 + (y - 2)^4", {"x + y >= -100"}, {{"x", 1e10}, {"y", 1e10}}},
      {"x", {"x >= 1", "x <= 0"}, {{"x", 1e16}}, infeasible},
      {"x^2", {"x >= 1e31"}, {{"x", 1}}, converged, 1e62},
      {"x", {"1e4/x <= 2e8", "x >= 0"}, {{"x", 1.4}}, converged, 5e-5},
      {"x", {"1e4/x <= 2e8", "x >= 0"}, {{"x", 1}}, converged, 5e-5},
      {"x", {"1e4/x <= 2e8", "x >= 0"}, {{"x", 7}}, converged, 5e-5},
      {"exp(x) + y^2", {"y == 1"}, {{"x", -80}, {"y", 0}}, unbounded},
      // Only rounding meets these.
      {"x^2", {"tanh(x) >= 1"}, {{"x", 30}}, stalled},
      {"y^2", {"sin(x) == 2"}, {{"x", 1e17}, {"y", 1}}, stalled},
      {"y^2 + (x - 800)^2", {"exp(-x) == 0"}, {{"x", 800}, {"y", 1}}, stalled},
      // Kinks.
      {"abs(x) + abs(y)", {"x + 2*y == 1"}, {{"x", 3}, {"y", 3}}, converged, 0.5},
      {"-x - 2*y", {"abs(x) + abs(y) <= 1"}, {{"x", 3}, {"y", 3}}, converged, -2},
      {"abs(x) + y^3", {"x + y <= 5"}, {{"x", 1}, {"y", 1}}, unbounded},
  };
  std::ranges::for_each(cases, expect_ending);
}

TEST(Constrained, KeepsItsAnswerAndVerdictInOtherUnitsAndWhenRepeated) {
  const auto& cases = plain_constrained_cases();
  check_property(300, [&] {
    const ConstrainedCase& known = *rc::gen::elementOf(cases);
    const auto any_scale = [] { return *rc::gen::element(1e-6, 1.0, 1e6); };
    const double of_x = any_scale();
    const double of_y = any_scale();
    std::vector<std::string> constraints;
    for (const std::string& text : known.constraints) {
      const std::size_t sign = text.find_first_of("<>=");
      for (int copies = *rc::gen::element(1, 1, 2); copies > 0; --copies) {
        constraints.push_back(fmt::format("{0}*({1}) {2} {0}*({3})", any_scale(),
                                          text.substr(0, sign), text.substr(sign, 2),
                                          text.substr(sign + 2)));
      }
    }
    const Result plain = minimize(known.formula, known.start, subject_to(known.constraints));
    const Result scaled =
        minimize(fmt::format("x = u/{}; y = v/{}; {}", of_x, of_y, known.formula),
                 {{"u", of_x * known.start.at("x")}, {"v", of_y * known.start.at("y")}},
                 subject_to(constraints));
    RC_LOG() << known.formula << '\n' << scaled;
    RC_ASSERT(to_string(scaled.status) == to_string(plain.status));
    if (!plain.converged()) return;
    RC_ASSERT(std::abs(scaled["u"] / of_x - plain["x"]) < 1e-7);
    RC_ASSERT(std::abs(scaled["v"] / of_y - plain["y"]) < 1e-7);
  });
}

TEST(Constrained, GivesEachMultiplierAsTheSlopeInTheRightSide) {
  const auto best = [](auto find, double first, double second) {
    return find("x*y + z", Values{{"x", 1}, {"y", 2}, {"z", 0}},
                subject_to({fmt::format("x^2 + 2*y^2 + z^2 <= {}", first),
                            fmt::format("x + y - z == {}", second), "x >= -50"}));
  };
  using Find = Result (*)(std::string_view, const Values&, const Options&);
  for (const Find find : {Find{minimize}, Find{maximize}}) {
    const Result result = best(find, 9, 1);
    const double step = 1e-5;
    EXPECT_NEAR(result.constraints[0].multiplier,
                (best(find, 9 + step, 1).objective - result.objective) / step, 1e-4);
    EXPECT_NEAR(result.constraints[1].multiplier,
                (best(find, 9, 1 + step).objective - result.objective) / step, 1e-4);
    EXPECT_TRUE(result.constraints[0].active);
    EXPECT_FALSE(result.constraints[2].active);
    EXPECT_EQ(result.constraints[2].multiplier, 0);
  }
}

TEST(Constrained, NamesOnlyTheConstraintsInConflict) {
  const Result result = minimize("x^2 + y^2", {}, subject_to({"x >= 2; y <= 7; x <= 1"}));
  EXPECT_EQ(result.reason, Reason::conflict);
  EXPECT_THAT(result.message, HasSubstr("'x >= 2' and 'x <= 1' together"));
  EXPECT_THAT(result.message, HasSubstr("local"));
  EXPECT_TRUE(result.constraints[1].is_met);
}

TEST(Constrained, TakesAnInfiniteSlopeOnABound) {
  Options options{.bounds = {{"x", {.low = 0}}, {"y", {.low = 0}}}};
  const Values start{{"x", 0}, {"y", 1}};
  options.subject_to = {"sqrt(x) + sqrt(y) >= 1"};
  const Result outside = minimize("x + y", start, options);
  EXPECT_TRUE(outside.converged()) << outside;
  EXPECT_NEAR(outside.objective, 0.5, 1e-10);
  options.subject_to = {"sqrt(x) + sqrt(y) <= 1"};
  const Result result = minimize("x + y", start, options);
  EXPECT_TRUE(result.converged() && result.objective == 0) << result;
}

TEST(Constrained, SolvesALongChain) {
  // The nearest rising sequence to a falling one is level at its mean.
  const Result result = minimize("n = 600; sum(i = 1:n, (x[i] + i/n)^2)", {},
                                 subject_to({"x[i] <= x[i+1] for i = 1:n-1"}));
  EXPECT_TRUE(result.converged()) << result.message;
  EXPECT_THAT(result.parameters, testing::Each(testing::DoubleNear(-601.0 / 1200, 1e-10)));
  EXPECT_EQ(result.constraints.back().text, "x[i] <= x[i+1] for i = 599");
}

TEST(Constrained, ListsOnlyFeasibleMinimaInAGlobalSearch) {
  const Result result =
      minimize("x^2/10 + sin(3*x)", {},
               {.bounds = {{"x", {-9, 9}}}, .global = true, .subject_to = {"x^2 >= 9"}});
  EXPECT_NEAR(result["x"], 3.585, 1e-3);
  EXPECT_GT(result.minima.size(), 3);
  for (const Minimum& minimum : result.minima) EXPECT_GT(std::abs(minimum.parameters[0]), 2.999999);
}

TEST(Constrained, DoesNotRestBesideADipThatATinyStartHides) {
  int solved = 0;
  for (const double y : {1e-12, 1e-13, 1e-14, 1e-15}) {
    const Result result =
        minimize("(x - 1)^2 - y^4 + y^6 + 1", {{"x", 2}, {"y", y}}, subject_to({"x <= 5"}));
    if (!result.converged()) continue;
    ++solved;
    EXPECT_NEAR(result.objective, 23.0 / 27, 1e-10) << y;
  }
  EXPECT_GE(solved, 2);
}

// It may come to rest beside the crossing, where y^4 is level to rounding.
TEST(Constrained, PassesTheCrossingOfTwoBranches) {
  for (const char* other : {"w^2", "100*(w - 1)^2"}) {
    for (const double x : {-0.3, -1.0, -2.0}) {
      for (const double y : {-2.0, -3.0})
        expect_ending(
            {std::string(other) + " + 0.47*z + 0.85*exp(z/2) - 1.07*x + (x^4 + y^4 + z^4)/10",
             {"1.88*x*y - 0.61*x^2 >= 0"},
             {{"x", x}, {"y", y}, {"z", -2}, {"w", 0}},
             Status::converged,
             -1.000106522});
    }
  }
}

TEST(Constrained, PricesALimitAtZeroThatOnlyRoundingBreaks) {
  const Result result =
      maximize("x^2 + y^2", {{"x", 1}, {"y", -1e-31}}, subject_to({"y >= 0", "x + y <= 1"}));
  EXPECT_EQ(result.reason, Reason::minimum) << result;
  EXPECT_NEAR(result.constraints[0].multiplier, -2, 1e-9);
}

TEST(Constrained, ProjectsEachStepAtAGivenRate) {
  Options options{
      .method = Method::gd, .rate = 0.25, .history = true, .subject_to = {"x + y <= 2"}};
  const Result result = minimize("(x - 3)^2 + (y - 2)^2", {{"x", 0}, {"y", 0}}, options);
  EXPECT_TRUE(result.converged()) << result;
  // The plain step ends at (1.5, 1).
  EXPECT_NEAR(result.history[1].parameters[0], 1.25, 1e-12);
  EXPECT_NEAR(result.history[1].parameters[1], 0.75, 1e-12);
  options.subject_to = {"x*y <= 2"};
  EXPECT_THAT(error_of([&] { minimize("x^2 + y^2", {}, options); }), HasSubstr("linear"));
}

TEST(Constrained, TakesFunctionsAndNeverCrossesABound) {
  const auto entropy = [](const auto& p) { return -(p.array() * p.array().log()).sum(); };
  const auto total = [](const auto& p) { return p.sum(); };
  const auto first_squared = [](const auto& p) { return p[0] * p[0]; };
  double lowest = 1;
  const auto plain = [&](const auto& f) {
    return [&lowest, f](const Eigen::VectorXd& p) {
      lowest = std::min(lowest, p.minCoeff());
      return f(p);
    };
  };
  const Eigen::VectorXd start{{2.0, 0.1, 1.0}};
  Options options{.lower = {1e-9}};
  options.subject_to = {equals(total, 1), at_least(first_squared, 0.25)};
  const auto exact = maximize(entropy, start, options);
  options.subject_to = {equals(plain(total), 1), at_least(plain(first_squared), 0.25)};
  const auto opaque = maximize(plain(entropy), start, options);
  for (const auto& result : {exact, opaque}) {
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_TRUE(result.x.isApprox(Eigen::Vector3d(0.5, 0.25, 0.25), 1e-6)) << result;
    EXPECT_NEAR(result.objective, 1.5 * std::numbers::ln2, 1e-9);
    EXPECT_NEAR(result.constraints[1].multiplier, -std::numbers::ln2, 1e-5);
  }
  EXPECT_GE(lowest, 1e-9);
}

TEST(Constrained, RefusesWhatItCannotMean) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"x + y", "no right side"},
           {"x != 1", "!="},
           {"x < 0 or x > 1", "there is no 'or'"},
           {"x[k] >= 0", "for i ="},
           {"z >= 0", "z has elements"},
       }) {
    const Options options = subject_to({text});
    EXPECT_THAT(error_of([&] { minimize("x^2 + y^2 + z[1]^2", {}, options); }), HasSubstr(message));
  }
  const Options by_lbfgs{.method = Method::lbfgs, .subject_to = {"x >= 1"}};
  EXPECT_THAT(error_of([&] { minimize("x^2", {}, by_lbfgs); }), HasSubstr("no constraints but"));
}

TEST(Constrained, NotesAVariableThatOnlyAConstraintHas) {
  EXPECT_THAT(minimize("x^2 + y^2", {}, subject_to({"x + Y == 2"})).notes,
              testing::Contains(HasSubstr("does not have Y")));
}

TEST(Constrained, TakesConstraintsThatAreAllCommentedOut) {
  EXPECT_TRUE(minimize("(x - 1)^2", {}, {.method = Method::interior, .subject_to = {"# x > 2"}})
                  .converged());
}

TEST(Constrained, ShadesWhatIsForbidden) {
  const Result result = minimize("(x - 3)^2 + (y - 2)^2", {{"x", 0}, {"y", 0}},
                                 {.figure = true, .subject_to = {"x + y <= 2"}});
  const Series& band = result.figure.panels[0].series.at(0);
  ASSERT_EQ(band.label, "forbidden");
  const std::size_t middle = band.x.size() / 2;
  EXPECT_NEAR(band.x[middle] + band.u[middle], 2, 1e-2);
  EXPECT_EQ(band.v[middle], result.figure.panels[0].y.high);
  EXPECT_EQ(band.y.size(), band.x.size());
}

}  // namespace
}  // namespace talweg::test
