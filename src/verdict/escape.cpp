#include "verdict/escape.hpp"

#include "verdict/valley.hpp"

namespace talweg {
namespace {

/// A variable takes part in a direction if it has this share of it, in scaled units. Less may be
/// only the error of an eigenvector.
constexpr double kLeastShare = 0.1;

/// Whether the values stay level only because a term is too small to show in their sum.
bool is_absorbed(const LocalModel& local, const LevelDirection& level, Index variable) {
  const auto& [evaluator, point, model] = local;
  if (evaluator.traits().has_factor) {
    const double effect = model.scale(variable) * evaluator.path().lengths(point.x)(variable);
    return !level.is_insensitive && point.value > least_measurable(point) && effect > 0 &&
           effect < kEpsilon * kEpsilon * point.terms;
  }
  // The probes of a variable that has hardly left zero are too short to show that it rises.
  const bool has_size = evaluator.path().start()(variable) != 0;
  return level.curvature < 0 || (level.curvature > 0 && has_size);
}

/// Whether the variable's size has no effect over a hundred decades, as for a factor of a whole
/// density. An asymptote would rise somewhere on the way in.
bool cancels_out(Evaluator& evaluator, const Point& point, Index variable) {
  // Beyond any unit, and beyond the digits of any sum, but short of overflow in a square.
  constexpr std::array kFactors{1e-56, 1e-7, 1e7, 1e56};
  return point.x(variable) != 0 && std::ranges::all_of(kFactors, [&](double factor) {
           Vector x = point.x;
           x(variable) *= factor;
           const Point there = evaluator.evaluate(x, Need::value);
           return there.usable() && !clearly_lower(point, there) && !clearly_lower(there, point);
         });
}

}  // namespace

std::optional<Index> runaway_variable(const LocalModel& local, const LevelDirection& level) {
  const Objective::Traits& traits = local.evaluator.traits();
  const Path& path = local.evaluator.path();
  const auto [variable, growth] = path.largest_growth(local.point.x);
  const bool was_followed =
      traits.has_few_coupled() && (!level.is_insensitive || path.start()(variable) == 0);
  if (!(growth > kFarGrowth) || traits.quadratic || was_followed) return std::nullopt;
  const Vector shares = local.model.scale.cwiseProduct(level.direction).cwiseAbs();
  // Thousands of variables may run off together.
  return shares(variable) > kLeastShare * (traits.is_sparse ? shares.maxCoeff() : 1)
             ? std::optional(variable)
             : std::nullopt;
}

Verdict interpret_level(const LocalModel& local, const LevelDirection& level) {
  using enum Verdict::Kind;
  const auto& [evaluator, point, model] = local;
  const bool is_fit = evaluator.traits().is_fit;
  // The tail of one term saturates in many a good fit, so there it counts only for its own
  // variable.
  const bool is_saturated =
      (level.is_insensitive || !is_fit) && evaluator.objective().saturates_at(point.x);
  Index variable = 0;
  const Vector shares = model.scale.cwiseProduct(level.direction).cwiseAbs();
  shares.maxCoeff(&variable);

  if (level.is_level_both_ways) {
    if (const auto runaway = runaway_variable(local, level)) return {levels_off, *runaway};
    return {is_saturated || is_absorbed(local, level, variable) ? plateau : not_unique, variable};
  }

  // The floor of a hinge, such as max(x, 0), is a true minimum. But a model whose parameter no
  // longer reaches the data has not been fitted.
  const bool is_hinge = !is_saturated && (level.is_insensitive || level.met_kink);
  if (is_hinge && !is_fit) return {not_unique, variable};
  // The amplitudes of a density can all grow together, but not all pass through zero. Whether such
  // a line is a way to infinity is left to test_singular_fit.
  const bool is_combination = (shares.array() > kLeastShare * shares(variable)).count() > 1;
  if (!is_hinge && is_fit && !evaluator.traits().has_factor &&
      (is_combination || cancels_out(evaluator, point, variable)))
    return {not_unique, variable};
  if (!is_hinge && evaluator.path().travel()(variable) > 0) return {levels_off, variable};
  // A start that fits exactly is a minimum, even if its level set ends at a pole.
  // So is one whose amplitude is exactly 0, which leaves its rate with no effect.
  const bool has_zero_amplitude =
      !is_saturated && !level.met_kink && point.x(variable) != 0 && (point.x.array() == 0).any();
  const bool fits_exactly = is_fit && (!level.is_insensitive || has_zero_amplitude) &&
                            point.value <= least_measurable(point);
  return {fits_exactly ? not_unique : plateau, variable};
}

std::optional<Index> variable_lost_in_rounding(const LocalModel& local) {
  constexpr double kSharp = 1e-13;  // Of the descent. An ordinary minimum is blurred by epsilon.
  const auto& [evaluator, point, model] = local;
  const Growth growth = evaluator.path().largest_growth(point.x);
  if (evaluator.traits().has_factor || !(growth.factor > kFarGrowth)) return std::nullopt;
  const double last_bits = (kEpsilon * model.scale.cwiseProduct(point.x)).squaredNorm();
  const bool is_blurred = point.noise + last_bits > kSharp * evaluator.path().drop_to(point);
  return is_blurred ? std::optional(growth.variable) : std::nullopt;
}

std::optional<Index> variable_lost_in_noise(const LocalModel& local) {
  constexpr int kMostTried = 16;
  constexpr double kPredictedRise = 1e4;  // Times the noise.
  constexpr std::array kInward{1e-7, 1e-14, 1e-28, 1e-56};
  const auto& [evaluator, point, model] = local;
  if (!evaluator.traits().has_factor || evaluator.traits().is_sparse) return std::nullopt;
  const double visible = kWellAboveNoise * least_measurable(point);
  int tried = 0;
  for (Index i = 0; i < point.x.size() && tried < kMostTried; ++i) {
    const double effect = model.scale(i) * std::abs(point.x(i));
    if (!(effect > 0 && effect * effect < visible) ||
        std::ranges::count(local.model.insensitive, i) > 0)
      continue;
    ++tried;
    const auto is_level_at = [&, &origin = point](double factor) {
      Vector x = origin.x;
      x(i) *= factor;
      return local.evaluator.box().project(x) != x ||
             std::abs(local.evaluator.evaluate(x, Need::value).value - origin.value) <= visible;
    };
    const double outward = 1 + std::sqrt(2 * kPredictedRise * visible) / effect;
    const bool has_room = outward * point.x(i) >= evaluator.box().low_of(i) &&
                          outward * point.x(i) <= evaluator.box().high_of(i);
    if (has_room && is_level_at(outward) && !std::ranges::all_of(kInward, is_level_at)) return i;
  }
  return std::nullopt;
}

std::optional<Index> variable_lost_in_cancellation(Evaluator& evaluator, const Point& point) {
  if (!evaluator.traits().has_rounding_bound || evaluator.traits().quadratic) return std::nullopt;
  const std::optional<Index> variable = farthest_run_off(evaluator.path(), point.x);
  return variable && evaluator.objective().hides_lost_digits(point) ? variable : std::nullopt;
}

std::vector<Index> outbound_variables(const LocalModel& local, const Vector& direction) {
  // From a start of zero any size is growth, so such a variable goes before most others.
  constexpr double kGrowthFromZero = 1000;
  const Path& path = local.evaluator.path();
  const Eigen::ArrayXd share = local.model.scale.cwiseProduct(direction).array().abs();
  const Eigen::ArrayXd size = local.point.x.array().abs();
  const Eigen::ArrayXd growth =
      (path.start().array() != 0).select(size / path.start().array().abs(), kGrowthFromZero);
  // Only a variable that is about as large as it has ever been can be on its way out.
  const auto is_outbound =
      share > kLeastShare * share.maxCoeff() && size > path.travel().array() / 4;
  constexpr std::size_t kMostFollowed = 2;  // Each takes several descents.
  Eigen::ArrayXd left = is_outbound.select(growth, 0);
  std::vector<Index> variables;
  Index next = 0;
  while (variables.size() < kMostFollowed && left.maxCoeff(&next) > 0) {
    variables.push_back(next);
    left(next) = 0;
  }
  return variables;
}

}  // namespace talweg
