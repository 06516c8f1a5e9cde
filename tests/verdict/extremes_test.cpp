// Verdicts where parameters run off, numbers are tiny or huge, or the variables are many.
#include <fmt/format.h>

#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

using testing::ElementsAre;

TEST(Runaway, IsUnboundedHoweverTheModelIsWritten) {
  const Data line = Data::from(evenly(0.1, 2, 25), [](double x) { return 1 + 2 * x; });
  for (const char* model : {"y ~ a*exp(-b*x) + c", "y ~ a*exp(-x/t) + c", "y ~ c + a*x/(k + x)",
                            "y ~ a*log(x + b) + c"}) {
    const FitResult result = fit(model, line.columns());
    EXPECT_EQ(result.status, Status::unbounded) << result;
  }
}

// The term fits the first or the last row ever better as it steepens.
TEST(Runaway, IsFoundOnBlankDataThoughTheSearchStartsFarOut) {
  for (const double end : {0.1, 5.0}) {
    const Data blank = Data::from(evenly(0.1, 5, 12), [end](double x) {
      return std::abs(x - end) < 0.01 ? 3 : std::abs(x - end) < 0.5 ? -1 : std::sin(40 * x) / 4;
    });
    for (const char* model : {"y ~ a*exp(-b*x) + c", "y ~ a*exp(-b*x)", "y ~ a*x^b + c"}) {
      const FitResult result = fit(model, blank.columns());
      EXPECT_EQ(result.status, Status::unbounded) << result;
    }
  }
}

TEST(Runaway, IsNotSeenInAnAmplitudeThatYearsMakeExtreme) {
  const Data growth = Data::from(
      evenly(2000, 2020, 21), [](double x) { return std::exp(0.2 * (x - 2000)); }, 0.1);
  for (const char* model : {"y ~ a*exp(b*x)", "y ~ a*c*exp(b*x)"}) {
    const FitResult result = fit(model, growth.columns(), {.start = {{"a", 2e-174}, {"b", 0.2}}});
    EXPECT_TRUE(result.converged()) << result;
    EXPECT_NEAR(result["b"], 0.2, 0.01);
  }
}

TEST(Runaway, IsNotSeenInASpareTermOfExtremeSize) {
  const Data exact =
      Data::from(evenly(2000, 2020, 21), [](double x) { return std::exp(-0.1 * (x - 2000)); });
  const double half = std::exp(200) / 2;
  const FitResult equal_rates =
      fit("y ~ a*exp(b*x) + c*exp(d*x)", exact.columns(),
          {.start = {{"a", half}, {"b", -0.1}, {"c", half}, {"d", -0.1}}});
  EXPECT_TRUE(equal_rates.converged()) << equal_rates;
  const FitResult no_slope = fit("y ~ (a + c*x)*exp(b*x)", exact.columns());
  EXPECT_TRUE(no_slope.converged()) << no_slope;
}

TEST(Runaway, IsFoundAfterAChainHasOvershot) {
  std::string formula = "tanh(u) + (v - 2)^4 + (w0 - u/2 - 1)^2";
  Values start{{"u", 19.36656088220091}, {"v", 52.03008918372667}, {"w0", 0}};
  for (int i = 1; i < 12; ++i) {
    formula += fmt::format(" + (w{} - w{}/2 - 1)^2", i, i - 1);
    start[fmt::format("w{}", i)] = 0;
  }
  const Result result = minimize(formula, start);
  EXPECT_FALSE(result.converged()) << result;
}

TEST(Runaway, IsFoundAlongAValleyThatWinds) {
  for (const char* formula : {"(y - sin(x))^2 + exp(-x)", "(y - sin(x))^2 + exp(-x) + 1"})
    EXPECT_EQ(minimize(formula, {{"x", 2}, {"y", 0}}).status, Status::unbounded) << formula;
}

TEST(Runaway, TermsThatMergeAsTheyGrow) {
  const Data data =
      Data::from(evenly(0.1, 4, 30), [](double x) { return (1 + 3 * x) * std::exp(-x); });
  const FitResult result = fit("y ~ a*exp(-k*x) + b*exp(-q*x)", data.columns());
  EXPECT_EQ(result.status, Status::unbounded) << result;
}

TEST(Runaway, ASlopeThatOnlyTheLastDoseShows) {
  const Data data{{"x", {0.1, 0.3, 1, 3, 10, 30, 100}},
                  {"y", {50.2, 49.5, 50.4, 49.9, 49.6, 52, 41}}};
  const FitResult result = fit("y ~ lo + (hi - lo)/(1 + (x/k)^h)", data.columns());
  EXPECT_FALSE(result.converged()) << result;
}

TEST(Runaway, IsNotHiddenByTheRoundingOfAHugeFloor) {
  const Data data{{"x", {0.03, 0.1, 0.3, 1, 3, 10, 30, 100}},
                  {"y", {80.4, 79.1, 80.6, 79.8, 80.2, 79.5, 83.3, 70.9}}};
  const FitResult result = fit("y ~ lo + (hi - lo)/(1 + (x/k)^h)", data.columns(),
                               {.start = {{"lo", -1e11}, {"hi", 80}, {"k", 700}, {"h", 12}}});
  EXPECT_FALSE(result.converged()) << result;
}

// Only the last row keeps few degrees of freedom, and to move a or b alone makes them negative.
TEST(Runaway, IsFollowedAlongTheEdgeOfTheDomain) {
  const Data data = Data::from(
      evenly(0, 29, 30), [](double x) { return 1 + x; }, 0.1);
  const FitResult result =
      fit("y ~ student(a + b*x, mean, scatter)", data.columns(),
          {.start = {{"a", 2.9e9 + 5.5}, {"b", -1e8}, {"mean", 15}, {"scatter", 8}}});
  EXPECT_EQ(result.status, Status::unbounded) << result;
}

constexpr const char* kHill = "y ~ a + (b - a)/(1 + (c/x)^d)";

/// One descent on twelve generated responses. The limit on steps keeps a search from taking over.
FitResult descend_on_hill_curve(std::vector<double> y, Values start) {
  // Where such a descent ends depends on the last bits.
  const Data data{{"x",
                   {0.2, 0.45454545454545453, 0.709090909090909, 0.9636363636363636,
                    1.218181818181818, 1.4727272727272724, 1.727272727272727, 1.9818181818181817,
                    2.2363636363636363, 2.4909090909090907, 2.745454545454545, 3.0}},
                  {"y", std::move(y)}};
  return fit(kHill, data.columns(), {.start = std::move(start), .solver = {.steps = 10000}});
}

// The descent takes c to 1e-99, where its logarithm still shapes the curve.
TEST(Runaway, IsNoKinkWhereAParameterShrinksAway) {
  const FitResult result = descend_on_hill_curve(
      {1.0290549470404242, 1.1982743850852908, 1.5071543248463999, 1.9272106652356022,
       2.4911285349408856, 3.1522583532598225, 3.9825191297321965, 4.903491487970639,
       6.020913970554248, 7.197517592554878, 8.531373232192236, 10.014924956501616},
      {{"a", 0.6958842895059046},
       {"b", 65.6990188381246},
       {"c", 0.03077166237119459},
       {"d", -0.04333173433156632}});
  EXPECT_FALSE(result.converged()) << result;
}

// As a grows, doubles lose every digit of the curve, and the Jacobian no longer looks singular.
TEST(Runaway, IsNotHiddenByTermsThatCancelInTheJacobian) {
  for (const double noise : {1e-4, 1e-3, 3e-3, 1e-2, 3e-2}) {
    for (const double power : {1.5, 2.0, 2.5}) {
      const Data data = Data::from(
          evenly(0.2, 3, 12), [&](double x) { return 1 + std::pow(x, power); }, noise);
      const FitResult result = fit(kHill, data.columns());
      // The noise may bend the data towards a plateau, but not towards one so far off.
      EXPECT_FALSE(result.converged() && std::abs(result["a"]) > 1e10) << result;
    }
  }
}

// With a at -1e16 the curve is a staircase of rounding errors.
TEST(Runaway, IsNoMinimumWhereTheCurveHasNoDigitsLeft) {
  const FitResult result = descend_on_hill_curve(
      {1.1358974980640832, 1.6271078205854523, 2.2934770799682056, 2.960657629594,
       3.5370335629928604, 4.003499982077967, 4.372379785843932, 4.658364984166371,
       4.882037581906397, 5.0596403740919556, 5.197587097886273, 5.311334191397886},
      {{"a", -0.010957722126569109},
       {"b", 0.194737452193106},
       {"c", 4.426902757134052},
       {"d", 0.06478695427851885}});
  EXPECT_FALSE(result.converged() && std::abs(result["a"]) > 1e10) << result;
}

// A start that hardly reaches the first row sends the centre and the width far out together, where
// the bell is a constant.
TEST(Runaway, IsNoValleyOfEqualMinimaWhereABellHasWidened) {
  const Data data = Data::from(
      evenly(0.2, 3, 12), [](double x) { return 2 * std::exp(-std::pow((x - 1.4) / 0.6, 2)); },
      0.01);
  for (const std::string offset : {"", " + d"}) {
    for (const double width : evenly(0.004, 0.012, 20)) {
      Values start{{"a", 1}, {"b", 0.15}, {"c", width}};
      if (!offset.empty()) start["d"] = 0;
      const FitResult result = fit("y ~ a*exp(-(x - b)^2/c^2)" + offset, data.columns(),
                                   {.start = start, .solver = {.steps = 3000}});
      EXPECT_FALSE(result.converged() && std::abs(result["c"]) > 1e6) << result;
    }
  }
}

TEST(Runaway, IsNotSeenInRedundantParametersThatAreFarAboveTheirStarts) {
  const Data data = Data::from(
      evenly(0, 3, 20), [](double x) { return 5e12 * std::exp(-x); }, 1e10);
  FitOptions options{.start = {{"a", 1}, {"b", 2}, {"k", 1}}, .solver = {.method = Method::lm}};
  const FitResult result = fit("y ~ (a + b)*exp(-k*x)", data.columns(), options);
  EXPECT_EQ(result.reason, Reason::one_of_equal_minima) << result;
  // Farther out, this floor truly rises.
  options.solver.bounds = {{"a", {.low = 0}}, {"b", {.low = 0}}};
  const FitResult bounded = fit("y ~ (a + b)*exp(-k*x)", data.columns(), options);
  EXPECT_TRUE(bounded.converged()) << bounded;
}

// In each, the amplitude ends at 50,000 times its start, and few digits are left for another cause.
TEST(Runaway, IsNotSeenInTheLastBitsOfATimestampOrInABlankGroup) {
  const Options one_descent{.method = Method::lm};
  constexpr double kNow = 1.7e12;
  const Data peak = Data::from(
      evenly(kNow - 5, kNow + 5, 101),
      [](double t) { return 5e4 * std::exp(-(t - kNow) * (t - kNow) / 2); }, 100);
  const FitResult timed =
      fit("y ~ a*exp(-(x - m)^2/(2*s^2))", peak.columns(),
          {.start = {{"a", 1}, {"m", kNow + 0.3}, {"s", 1.2}}, .solver = one_descent});
  EXPECT_TRUE(timed.converged()) << timed;

  Data decays = Data::from(
      evenly(0, 5, 40), [](double x) { return 5e4 * std::exp(-0.7 * x); }, 100);
  for (std::size_t row = 0; row < 40; ++row) {
    decays["g"].push_back(static_cast<double>(row % 2));
    if (row % 2 == 1) decays["y"][row] = 1e-17;
  }
  FitOptions shared{.start = {{"a", 1}, {"k", 1}, {"c", 0}}, .solver = one_descent};
  shared.by = "g";
  shared.shared = {"k", "c"};
  const FitResult grouped = fit("y ~ a*exp(-k*x) + c", decays.columns(), shared);
  EXPECT_TRUE(grouped.converged()) << grouped;
}

/// From starts drawn between 0.3 and 3.
int count_converged(const std::string& formula, int starts) {
  Random random(1);
  int converged = 0;
  for (int i = 0; i < starts; ++i) {
    Values start;
    for (const char* name : {"x", "y", "z"}) start[name] = random.uniform(0.3, 3);
    converged += minimize(formula, start).converged() ? 1 : 0;
  }
  return converged;
}

// Each floor falls for ever as y grows, and is often exact where x*y rounds to 1.
TEST(Runaway, IsNoValleyOfEqualMinimaWhereATermHasVanished) {
  for (const char* formula :
       {"(x*y - 1)^2 + (x*z)^2 + exp(-y)^2", "(x*y - 1)^2 + (exp(-y) + z)^2 + (x*z)^2"})
    EXPECT_EQ(count_converged(formula, 12), 0) << formula;
  const Result from_afar =
      minimize("(x*y - 1)^2 + exp(-y) + z^2", {{"x", 0.001}, {"y", 1000}, {"z", 0.5}});
  EXPECT_EQ(from_afar.reason, Reason::plateau) << from_afar;
  const Result with_another =
      minimize("(x*y - 1)^2 + exp(-y*z) + (z - 10)^2", {{"x", 0.01}, {"y", 100}, {"z", 5}});
  EXPECT_EQ(with_another.reason, Reason::plateau) << with_another;
}

TEST(Runaway, IsNotSeenInAnUnderflowThatLeavesTheFloorLevel) {
  for (const char* formula :
       {"(x*y - 1)^2 + z^2 + exp(-50*(z - 5)^2)", "(x*y - 2000)^2 + (z - erf(y))^2",
        "(x*y - 1000)^2 + exp(-x*y) + (z - 1)^2",
        "(x*y - 1)^2 + max(0, 0.01 - y)^4 + (z - 30)^2 + exp(-z^2) + 1"})
    EXPECT_EQ(count_converged(formula, 3), 3) << formula;
}

// The curve of roots leads to infinite n as x falls to log(3).
TEST(Runaway, IsNotSeenAtATrueRoot) {
  const Result result = minimize("((1 + x/n)^n - 3)^2 + (z - 1)^2", {{"x", 1}, {"n", 2}, {"z", 1}});
  EXPECT_EQ(result.reason, Reason::one_of_equal_minima) << result;
}

// Only a y below its bound would make a root.
TEST(Runaway, IsNoRootWhereABoundHoldsTheVariableThatCouldReachOne) {
  const Result result = minimize("(x*z - 1)^2 + (exp(-x) + y - 1)^2",
                                 {{"x", 1}, {"y", 2}, {"z", 2}}, {.bounds = {{"y", {.low = 1}}}});
  EXPECT_EQ(result.status, Status::unbounded) << result;
}

TEST(Runaway, IsNotStoppedByTheEndOfTheDoubles) {
  const Data data = Data::from(evenly(0.1, 2, 300), [](double x) { return std::exp(-2 * x); });
  EXPECT_FALSE(fit("y ~ a*exp(-(x - m)^2/(2*s^2))", data.columns()).converged());
}

TEST(Runaway, IsFoundFromFarBeyondTheLastDigit) {
  const Data data = Data::from(evenly(0, 2, 30), [](double x) { return std::exp(x); });
  const FitResult result =
      fit("y ~ top/(1 + exp(-r*(x - m)))", data.columns(),
          {.start = {{"top", std::exp(80)}, {"r", 1}, {"m", 80}}, .solver = {.steps = 1000}});
  EXPECT_EQ(result.status, Status::unbounded) << result;
}

TEST(Runaway, IsNotSeenOnAHyperbolaOfRoots) {
  const Result result = minimize("(u^2 - v^2 - 1)^2", {{"u", 0.5}, {"v", 0.1}});
  EXPECT_EQ(result.reason, Reason::one_of_equal_minima) << result;
}

TEST(EqualMinima, AreSeenOnARingAndAfterAnOvershoot) {
  for (const char* formula : {"(x^2 + y^2 - 1)^2", "(x^2 + y^2)^2 - 2*(x^2 + y^2)",
                              "(x^2 + y^2 + z^2 - 4)^2", "(x*y - 1)^2 + (z - 1000)^2"})
    EXPECT_EQ(minimize(formula).reason, Reason::one_of_equal_minima) << formula;
  EXPECT_EQ(minimize("(x^2 + y^2 - 1)^2", {{"x", 2}, {"y", 0}}).reason,
            Reason::one_of_equal_minima);
}

TEST(EqualMinima, AreNotSeenInAFlatBottomOrOnATiltedRing) {
  for (const char* formula :
       {"x^8 + y^2 + 1", "(y - x^2)^2 + (x - 1)^8 + 1", "(x^2 + y^2 - 1)^2 + 1e-9*x"})
    EXPECT_EQ(minimize(formula).reason, Reason::minimum) << formula;
}

TEST(Runaway, IsNotSeenInLargeUnits) {
  for (const double start : {0.0, 1.0}) {
    const Result result = minimize("(u + v - 3e12)^2", {{"u", start}, {"v", start}});
    EXPECT_EQ(result.reason, Reason::one_of_equal_minima) << result;
  }
}

TEST(Runaway, IsFoundInAGroupAndInASharedParameter) {
  const Workspace workspace;
  std::string rows = "g,x,y\n";
  for (const double x : evenly(1, 8, 8))
    rows += fmt::format("a,{0},{1}\nb,{0},{2}\n", x, 2 * x + x * x / 50, 3 * x + x * x / 40);
  workspace.write("rows.csv", rows);
  const std::string command = "talweg fit rows.csv 'y ~ v*x/(k + x)' --bounds k=0: --by g --json";
  EXPECT_EQ(workspace.run(command).json()["groups"][1]["status"], "unbounded");
  EXPECT_EQ(workspace.run(command + " --shared k").json()["status"], "unbounded");
}

TEST(ExactFit, MayHaveAnAmplitudeOfZero) {
  const Data data = Data::from(evenly(0, 4, 20), [](double /*x*/) { return 5; });
  const FitResult result =
      fit("y ~ c + a*exp(-b*x)", data.columns(), {.start = {{"a", 0}, {"b", 1}, {"c", 5}}});
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_THAT(result.undetermined, testing::Contains("b"));
}

TEST(TinyData, AreNotFittedByAnAmplitudeOfZero) {
  const Data data = Data::from(
      evenly(-5, 5, 41), [](double x) { return 3e-25 * std::exp(-(x - 1) * (x - 1)); }, 1e-26);
  const FitResult result = fit("y ~ a*exp(-((x - m)/s)^2)", data.columns(),
                               {.start = {{"a", 1}, {"m", 0}, {"s", 2}}, .solver = {Method::lm}});
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_NEAR(result["a"], 3e-25, 2e-26);
}

TEST(TinyData, AreRefusedWhereTheirSquaresUnderflow) {
  const Data data = Data::from(evenly(0, 3, 9), [](double x) { return 1e-170 * std::exp(-x); });
  EXPECT_THAT(error_of([&] { fit("y ~ a*exp(-b*x)", data.columns()); }),
              testing::HasSubstr("too small to square"));
}

TEST(Cancellation, DoesNotShrinkTheErrorsOfRatesThatMeet) {
  const Data data = Data::from(
      evenly(0.5, 20, 12), [](double x) { return std::pow(x, 1.3) * std::exp(-x / 2); }, 0.01);
  const FitResult result = fit("y ~ d*(exp(-a*x) - exp(-b*x))/(b - a)", data.columns(),
                               {.start = {{"d", 1}, {"a", 0.4}, {"b", 0.4 + 1e-10}}});
  ASSERT_TRUE(result.converged()) << result;
  const double error = result.standard_errors[1];
  EXPECT_TRUE(error > 0.1 || (std::isnan(error) && !result.undetermined.empty())) << result;
}

TEST(Cancellation, DoesNotHideAMinimum) {
  const Data data = Data::from(
      evenly(1, 21, 15),
      [](double x) { return std::log(-std::expm1(200 * std::log1p(-std::exp(-x)))); }, 0.05);
  const FitResult lossy = fit("y ~ log(1 - (1 - exp(-x/d))^n)", data.columns());
  const FitResult exact = fit("y ~ log(-expm1(n*log1p(-exp(-x/d))))", data.columns());
  ASSERT_TRUE(lossy.converged()) << lossy;
  EXPECT_NEAR(lossy["d"], exact["d"], 1e-6);
  EXPECT_NEAR(lossy.standard_errors[0], exact.standard_errors[1], 1e-6);
}

TEST(Timestamps, KeepTheSlopeOfALine) {
  const Data elapsed = Data::from(
      evenly(0, 59'999, 60'000), [](double x) { return x / 64; }, 1e-5);
  Data stamped = elapsed;
  for (double& y : stamped["y"]) y += 1.7e9;
  // Taking the offset away again is exact, so both fits see the same rounded numbers.
  Data reference = stamped;
  for (double& y : reference["y"]) y -= 1.7e9;
  const FitResult expected = fit("y ~ a*x + c", reference.columns());
  EXPECT_NEAR(fit("y ~ a*x + c", stamped.columns())["a"], expected["a"],
              expected.standard_errors[0] / 10);
}

TEST(ConstantData, LeaveARateUndetermined) {
  const Data data = Data::from(evenly(0, 5, 12), [](double /*x*/) { return 4.2; });
  const FitResult result = fit("y ~ a*exp(-b*x) + c", data.columns());
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_THAT(result.undetermined, testing::Contains("b"));
}

TEST(Redundancy, IsNamedAtExtremeValuesToo) {
  const Data data = Data::from(
      evenly(0, 6, 20), [](double x) { return 100 + 40 * std::exp(-x); }, 0.5);
  const FitResult result = fit("y ~ h*(1 - f + f*exp(-k*(x - t)))", data.columns(),
                               {.start = {{"h", 100}, {"f", 0.5}, {"k", 3}, {"t", 15}}});
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_THAT(result.undetermined, ElementsAre("h", "f", "t"));
}

/// The term, and 200 springs that hang from u.
std::string among_many(const std::string& term) {
  std::string sum = term + " + (w0 - u/2)^2";
  for (int i = 1; i < 200; ++i) sum += fmt::format(" + (w{} - w{}/2 - 1)^2", i, i - 1);
  return sum;
}

TEST(ManyVariables, DoNotHideAnAsymptoteOrAnInflection) {
  for (const char* term : {"exp(-u)", "u^3", "1/(1 + u^2)"}) {
    for (const double start : {0.0, 1.0}) {
      const Result result = minimize(among_many(term), {{"u", start}});
      EXPECT_FALSE(result.converged()) << term << " from " << start << ": " << result.message;
    }
  }
}

TEST(ManyVariables, DoNotHideAFaintSaddle) {
  std::string sum = "u^4 - u^2/1000";
  Values start{{"u", 0}};
  for (int i = 0; i < 200; ++i) {
    sum += fmt::format(" + {}*(w{} - u)^2", i + 1, i);
    start[fmt::format("w{}", i)] = 0;
  }
  const Result result = minimize(sum, start);
  EXPECT_TRUE(result.converged());
  EXPECT_NEAR(result.objective, -2.5e-7, 1e-14);
}

TEST(Plateau, IsNoMinimumWhenOtherVariablesFollowIt) {
  const Result result = minimize("1 - exp(-(u - 2)^2) + (w - u/2)^2", {{"u", 90}, {"w", 0}});
  EXPECT_TRUE(!result.converged() || result.objective < 1e-12) << result;
}

}  // namespace
}  // namespace talweg::test
