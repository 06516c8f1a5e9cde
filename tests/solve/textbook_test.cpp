#include "support/helpers.hpp"

namespace talweg::test {
namespace {

FitResult descend_on_line(Options solver) {
  const Data line = Data::from(evenly(-1, 1, 30), [](double x) { return 2 + 0.5 * x; });
  return fit("y ~ w0 + w1*x", line.columns(),
             {.start = {{"w0", 0.6}, {"w1", 0}}, .solver = std::move(solver)});
}

TEST(Textbook, ShrinksABowlByTheSameFactorEachStep) {
  const Result result = minimize("x^2 + y^2", {{"x", 10}, {"y", 3}},
                                 {.method = Method::gd, .rate = 0.02, .steps = 200});
  EXPECT_EQ(result.status, Status::step_limit);
  EXPECT_EQ(result.iterations, 200);
  EXPECT_NEAR(result["x"], 10 * std::pow(0.96, 200), 1e-15);
  EXPECT_NEAR(result["x"], 0.00284608, 5e-9);
  EXPECT_NEAR(result["y"], 0.00085382, 5e-9);
}

TEST(Textbook, StaysWhereThereIsNoSlope) {
  const Result result = minimize("cos(x)", {{"x", 0}}, {.method = Method::gd, .rate = 0.1});
  EXPECT_EQ(result.status, Status::stalled);
  EXPECT_EQ(result.reason, Reason::saddle);
  EXPECT_EQ(result["x"], 0);
}

TEST(Textbook, RecoversALineAtTheRightRate) {
  const FitResult good = descend_on_line({.rate = 0.8, .steps = 20});
  EXPECT_NEAR(good["w0"], 2, 1e-12);
  EXPECT_NEAR(good["w1"], 0.5, 1e-3);
  EXPECT_EQ(good.pace, Pace::good);
  EXPECT_TRUE(descend_on_line({.rate = 0.8}).converged());
}

TEST(Textbook, CrawlsAtASmallRate) {
  const FitResult slow = descend_on_line({.rate = 0.05, .steps = 20});
  EXPECT_EQ(slow.status, Status::step_limit);
  EXPECT_NEAR(slow["w0"], 2 - 1.4 * std::pow(0.95, 20), 1e-12);
  EXPECT_EQ(slow.pace, Pace::too_small);
}

TEST(Textbook, OscillatesAtALargeRate) {
  const FitResult stuck = descend_on_line({.rate = 2, .steps = 20, .history = true});
  EXPECT_FALSE(stuck.converged());
  EXPECT_EQ(stuck.pace, Pace::oscillating);
  ASSERT_EQ(stuck.history.size(), 21);
  EXPECT_NEAR(stuck.history[19].parameters[0], 3.4, 1e-12);
  EXPECT_NEAR(stuck.history[20].parameters[0], 0.6, 1e-12);
}

TEST(Textbook, ReportsDivergenceWithTheBestPoint) {
  for (const int steps : {20, 1000}) {
    const FitResult blown = descend_on_line({.rate = 10, .steps = steps});
    EXPECT_EQ(blown.status, Status::diverged);
    EXPECT_THAT(blown.message, HasSubstr("smaller .rate"));
    EXPECT_EQ(blown["w0"], 0.6);
  }
}

}  // namespace
}  // namespace talweg::test
