// The expected points come from Optax 0.2.9 with jax_enable_x64: 50 updates on Rosenbrock's
// function from (-1.2, 1), with gradients from jax.grad. Each test names the optimiser that gave
// its values. The schedules were given their step count as a float64.

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

void expect_end(Options options, double x, double y) {
  constexpr int kSteps = 50;
  SCOPED_TRACE(to_string(options.method));
  options.steps = kSteps;
  const Result result = minimize("100*(y - x^2)^2 + (1 - x)^2", {{"x", -1.2}, {"y", 1}}, options);
  EXPECT_EQ(result.iterations, kSteps);
  EXPECT_NEAR(result["x"], x, 1e-12);
  EXPECT_NEAR(result["y"], y, 1e-12);
}

// optax.sgd(1e-4, momentum=0.9), and with 0.5
TEST(PublishedUpdates, MomentumMatchesOptax) {
  expect_end({.method = Method::momentum, .rate = 1e-4}, -0.9591420501984885, 0.9570616783258727);
  expect_end({.method = Method::momentum, .rate = 1e-4, .momentum = 0.5}, -1.024563631965558,
             1.0577093527835466);
}

// optax.sgd(1e-4, momentum=0.9, nesterov=True), and with 0.5
TEST(PublishedUpdates, NesterovMatchesOptax) {
  expect_end({.method = Method::nesterov, .rate = 1e-4}, -0.9850557433686704, 0.9802734924210985);
  expect_end({.method = Method::nesterov, .rate = 1e-4, .momentum = 0.5}, -1.024786662119224,
             1.0581662810983195);
}

// optax.adam(0.01, b1=0.9), and with 0.5
TEST(PublishedUpdates, AdamMatchesOptax) {
  expect_end({.method = Method::adam, .rate = 0.01}, -1.0637736608874695, 1.1127120165030837);
  expect_end({.method = Method::adam, .rate = 0.01, .momentum = 0.5}, -1.0587848898313332,
             1.1273378172441477);
}

// The optimisers above and plain optax.sgd, with optax.cosine_decay_schedule(rate, 50)
TEST(PublishedUpdates, CosineScheduleMatchesOptax) {
  const auto cosine = [](Method method, double rate) {
    return Options{.method = method, .rate = rate, .schedule = Schedule::cosine};
  };
  expect_end(cosine(Method::gd, 5e-4), -1.0221199828218168, 1.052710318199689);
  expect_end(cosine(Method::momentum, 1e-4), -0.9869576460932802, 1.0135256945380977);
  expect_end(cosine(Method::nesterov, 1e-4), -1.0044145888242288, 1.0247000956781036);
  expect_end(cosine(Method::adam, 0.01), -1.0469490432377908, 1.1489022858135804);
}

// The same, with optax.exponential_decay(rate, 50, 0.001)
TEST(PublishedUpdates, ExponentialScheduleMatchesOptax) {
  const auto exponential = [](Method method, double rate) {
    return Options{.method = method, .rate = rate, .schedule = Schedule::exponential};
  };
  expect_end(exponential(Method::gd, 5e-4), -1.0299459733768954, 1.0665028260220046);
  expect_end(exponential(Method::momentum, 1e-4), -0.9962743006168594, 1.0754305458502655);
  expect_end(exponential(Method::nesterov, 1e-4), -1.0079786357621492, 1.0709790870297002);
  expect_end(exponential(Method::adam, 0.01), -1.1261588088159273, 1.0740569238609103);
}

}  // namespace
}  // namespace talweg::test
