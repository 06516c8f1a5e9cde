// Functions that cannot be seen into: how often they are called, and what their noise allows.
#include "support/helpers.hpp"
#include "support/linear_algebra.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

using Plain = std::vector<double>;

double stiff_bowl(const Plain& x) {
  double sum = 1;
  for (std::size_t i = 0; i < x.size(); ++i)
    sum += static_cast<double>(i + 1) * std::pow(x[i] - 1, 2);
  return sum;
}

TEST(Thrift, TakesFewCallsAndCountsThemAll) {
  std::int64_t calls = 0;
  double farthest = 0;
  const auto counted = [&](const Plain& x) {
    ++calls;
    farthest = std::max(farthest, to_vector(x).lpNorm<Eigen::Infinity>());
    return stiff_bowl(x);
  };
  const auto result = minimize(counted, Plain(10));
  ASSERT_TRUE(result.converged()) << result;
  EXPECT_THAT(result.x, testing::Each(testing::DoubleNear(1, 1e-8)));
  EXPECT_EQ(result.work.evaluations, calls);
  EXPECT_LT(calls, 35 * 11);  // Gradients, with the verdict.
  EXPECT_LT(farthest, 2);

  const std::int64_t at_default = std::exchange(calls, 0);
  EXPECT_THAT(minimize(counted, Plain(10), {.tol = 1e-2}).x,
              testing::Each(testing::DoubleNear(1, 1e-2)));
  EXPECT_LT(calls, at_default);
}

TEST(Thrift, KeepsToItsBudgetOverAllRuns) {
  for (const bool global : {false, true}) {
    for (const std::int64_t budget : {1, 5, 40}) {
      std::int64_t calls = 0;
      const auto counted = [&](const Plain& x) { return ++calls, stiff_bowl(x); };
      const auto result = minimize(counted, Plain(10), {.calls = budget, .global = global});
      EXPECT_EQ(calls, budget);
      EXPECT_EQ(result.reason, Reason::out_of_calls) << result;
      EXPECT_EQ(result.objective, stiff_bowl(result.x));
    }
  }
  EXPECT_THAT(error_of([] { minimize("x^2", {}, {.calls = 9}); }), HasSubstr(".steps"));
}

TEST(Thrift, ConvergesWithinTheNoiseAndSaysHowPrecisely) {
  for (const double size : {1e-10, 1e-6, 1e-3}) {
    Random random(1);
    const auto noisy = [&](const Plain& x) { return stiff_bowl(x) + size * random.normal(); };
    const auto result = minimize(noisy, Plain(3));
    ASSERT_TRUE(result.converged()) << result;
    EXPECT_THAT(result.noise, testing::AllOf(testing::Gt(size), testing::Lt(10 * size)));
    for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(result.x[i], 1, result.precision.at(i));
    EXPECT_LT(result.work.evaluations, 250);
  }
  const auto single = [](const Plain& x) -> double { return static_cast<float>(stiff_bowl(x)); };
  EXPECT_THAT(minimize(single, Plain(3)).x, testing::Each(testing::DoubleNear(1, 1e-3)));
  EXPECT_EQ(minimize(stiff_bowl, Plain(3)).noise, 0);
}

TEST(Thrift, FindsAValleyThatTheNoiseHides) {
  Random random(2);
  const auto line_through_years = [&](const Plain& p) {
    double squares = 0;
    for (int year = 2015; year <= 2025; ++year)
      squares += std::pow(p[0] + year * p[1] - (year - 1990) / 4.0, 2);
    return squares + 1e-5 * random.normal();
  };
  const auto result = minimize(line_through_years, Plain(2));
  EXPECT_NEAR(result.x[1], 0.25, 0.01) << result;
}

TEST(Thrift, TakesAWallForAnEdge) {
  for (const double wall : {1e10, kInfinity}) {
    const auto fenced = [wall](const Plain& v) {
      return v[0] + v[1] <= 1 ? std::pow(v[0] - 2, 2) + std::pow(v[1] - 1, 2) : wall;
    };
    const auto result = minimize(fenced, {0.0, 0.0});
    EXPECT_EQ(result.reason, Reason::domain_edge) << result;
    EXPECT_NEAR(result.objective, 2, 1e-3);
  }
}

TEST(Thrift, DoesWithoutSlopesOnStairs) {
  const auto stairs = [](const Plain& v) {
    return std::round(100 * (std::abs(v[0] - 3) + std::abs(v[0] - 2 * v[1]))) / 100;
  };
  EXPECT_LT(minimize(stairs, {1.0, -1.0}).objective, 0.05);
  const Result simplex = minimize("abs(x - 1) + (x - y)^2", {}, {.method = Method::simplex});
  EXPECT_TRUE(simplex.converged()) << simplex;
  EXPECT_NEAR(simplex["y"], 1, 1e-6);
}

TEST(Thrift, TakesASymmetryForNoRunaway) {
  // Three points in a plane, on springs of length 1, can shift and turn at no cost.
  const auto springs = [](const auto& x) {
    std::decay_t<decltype(x[0])> energy = 1;
    for (const auto& [a, b] : {std::pair(0, 2), {2, 4}, {4, 0}})
      energy += std::pow(std::hypot(x[a] - x[b], x[a + 1] - x[b + 1]) - 1, 2);
    return energy;
  };
  const auto result = minimize(springs, {0.1, 0.2, 1.5, -0.3, 0.4, 2.0});
  EXPECT_TRUE(result.converged()) << result;
  EXPECT_NEAR(result.objective, 1, 1e-14);
  EXPECT_LT(result.work.evaluations, 100);
}

TEST(Thrift, LeavesASaddleAmongManyVariables) {
  const auto saddle = [](const auto& x) {
    auto sum = std::pow(x[0] * x[0] - 1, 2);
    for (std::size_t i = 1; i < x.size(); ++i) sum += std::pow(x[i] - 1, 2);
    return sum;
  };
  const auto opaque = [&](const Plain& x) { return saddle(x); };
  for (const std::size_t size : {3, 60, 400}) {
    EXPECT_LT(minimize(saddle, Plain(size)).objective, 1e-12);
    EXPECT_LT(minimize(opaque, Plain(size)).objective, 1e-12);
  }
}

TEST(Batches, TrainAFunctionOfRowsByEachMethod) {
  const Data data = Data::from(
      evenly(-1, 1, 200), [](double x) { return 1 + 2 * x; }, 0.1);
  const auto loss = [&](const auto& p, std::span<const std::size_t> rows) {
    std::decay_t<decltype(p[0])> sum = 0;
    for (const std::size_t row : rows)
      sum += std::pow(p[0] + p[1] * data.at("x")[row] - data.at("y")[row], 2);
    return sum / static_cast<double>(rows.size());
  };
  const auto opaque = [&](const Plain& p, std::span<const std::size_t> rows) {
    return loss(p, rows);
  };
  const double best = fit("y ~ a + b*x", data.columns())["b"];
  EXPECT_NEAR(minimize_mean(loss, {0.0, 0.0}, 200).x[1], best, 1e-8);
  for (const Method method : {Method::gd, Method::momentum, Method::nesterov, Method::adam}) {
    const Options given{.method = method, .rate = 0.02, .steps = 50, .batch = 16};
    EXPECT_NEAR(minimize_mean(loss, {0.0, 0.0}, 200, given).x[1], best, 0.05);
    EXPECT_NEAR(minimize_mean(opaque, {0.0, 0.0}, 200, given).x[1], best, 0.05);
    const auto tuned = minimize_mean(loss, {0.0, 0.0}, 200, {.method = method, .batch = 16});
    EXPECT_NEAR(tuned.x[1], best, 1e-6) << tuned;
  }
  EXPECT_THAT(error_of([] { minimize(stiff_bowl, Plain(2), {.batch = 4}); }), HasSubstr("rows"));
}

}  // namespace
}  // namespace talweg::test
