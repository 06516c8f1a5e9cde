#include "verdict/singular_limits.hpp"

#include "solve/short_descents.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

constexpr double kBeyond = 1e-2;  // In the units.

/// The variables in which some active constraint's curvature outweighs its slope within kBeyond.
Eigen::ArrayX<bool> singular_variables(const Evaluator& evaluator, const QuadraticModelAt& model,
                                       const Vector& multipliers) {
  const Vector& sizes = model.units.variables;
  const Eigen::ArrayXd slopes =
      times(magnitudes(model.point.constraints.slopes), sizes, multipliers.size());
  const Vector weights = (multipliers.array() != 0 && slopes > kUnderflow).select(1 / slopes, 0);
  Triplets bends;
  evaluator.constraints().add_hessian(model.point.x, evaluator.box(), sizes, weights, bends);
  return kBeyond *
             symmetric_times(magnitudes(std::move(bends)), sizes).cwiseProduct(sizes).array() >
         1;
}

}  // namespace

std::optional<Point> lower_across_singular_limits(Evaluator& evaluator,
                                                  const QuadraticModelAt& model,
                                                  const QuadraticStep& step) {
  constexpr int kTries = 4;
  constexpr std::int64_t kSteps = 30;
  constexpr double kReach = 10 * kBeyond;
  constexpr double kLeastGain = 1e-2;  // Of what the slope promises. Less may be the tolerance.
  const Constraints& constraints = evaluator.constraints();
  const Point& point = model.point;
  Vector multipliers = step.multipliers.tail(constraints.size());
  for (Index row = 0; row < multipliers.size(); ++row) {
    if (constraints.is_linear(row)) multipliers(row) = 0;
  }
  if (multipliers.isZero(0)) return std::nullopt;
  const Vector& sizes = model.units.variables;
  const Vector moves = singular_variables(evaluator, model, multipliers).select(kBeyond * sizes, 0);
  if (moves.isZero(0)) return std::nullopt;

  // The way in which those constraints keep the objective from falling.
  const Vector blocked = transposed_times(point.constraints.slopes, multipliers, sizes.size());
  const double least_gain = kLeastGain * blocked.cwiseAbs().dot(moves);
  const Box& box = evaluator.box();
  const Box near{box.project(point.x - kReach * sizes), box.project(point.x + kReach * sizes)};
  Random random(0);
  Vector way = blocked.cwiseSign();
  for (int tries = 0; tries < kTries; ++tries) {
    Point end = descend_until_settled(evaluator.objective(), near,
                                      near.project(point.x + way.cwiseProduct(moves)), kSteps,
                                      evaluator.monitor(), &constraints)
                    .point;
    if (end.usable() && end.value < point.value - least_gain - resolution(point, end) &&
        met_with_zeros(constraints, box, end, model.units))
      return end;
    way = tries % 2 == 0
              ? Vector::NullaryExpr(way.size(), [&] { return random.uniform(-1, 1); }).eval()
              : Vector(-way);
  }
  return std::nullopt;
}

}  // namespace talweg
