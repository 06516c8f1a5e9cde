// While no parameter changes its sign, |x| is linear. So the L1 problem is a smooth one with bounds
// at zero, which every method solves with exact zeros; a parameter that is pushed through zero has
// its side changed and the solve goes on.
#include "fit/penalty.hpp"

namespace talweg {
namespace {

/// The objective plus slopes . x + sum(ridge x^2)/2.
class PenalisedObjective final : public Residuals {
 public:
  PenalisedObjective(std::unique_ptr<Objective> inner, Vector slopes, Vector ridge)
      : Residuals(inner->traits()),
        owner_(std::move(inner)),
        inner_(dynamic_cast<Residuals&>(*owner_)),
        slopes_(std::move(slopes)),
        ridge_(std::move(ridge)) {}

  [[nodiscard]] std::size_t row_count() const override { return inner_.row_count(); }
  void expect_sampling_noise() override { inner_.expect_sampling_noise(); }
  bool hides_lost_digits(const Point& point) override { return inner_.hides_lost_digits(point); }
  bool saturates_at(const Vector& x) override { return inner_.saturates_at(x); }
  [[nodiscard]] double negligible_decrease(const Point& point) const override {
    return inner_.negligible_decrease(point);
  }

  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override {
    return inner_.batch_gradient(x, rows) + slopes_ + ridge_.cwiseProduct(x);
  }

  /// A block's loss is a mean over its own rows, so the penalty weighs that much more.
  [[nodiscard]] std::unique_ptr<Objective> block(Index index, const Vector& x) const override {
    std::unique_ptr<Objective> part = inner_.block(index, x);
    const double weight = static_cast<double>(row_count()) /
                          static_cast<double>(dynamic_cast<Residuals&>(*part).row_count());
    const auto own =
        Eigen::seqN(traits().border_size() + index * traits().block_size, traits().block_size);
    return std::make_unique<PenalisedObjective>(std::move(part), weight * slopes_(own),
                                                weight * ridge_(own));
  }

 private:
  void compute(Point& point, Need need) override {
    point = inner_.evaluate(point.x, need);
    const double penalty = slopes_.dot(point.x) + ridge_.dot(point.x.cwiseAbs2()) / 2;
    point.value += penalty;
    point.noise += 4 * kEpsilon * penalty;
    if (point.has(Need::gradient)) point.gradient += slopes_ + ridge_.cwiseProduct(point.x);
    if (ridge_.isZero(0)) return;
    if (point.has(Need::hessian)) point.hessian.add_to_diagonal(ridge_);
    if (point.has(Need::factor)) point.factor.add_to_diagonal(ridge_);
  }

  std::unique_ptr<Objective> owner_;
  Residuals& inner_;
  Vector slopes_;
  Vector ridge_;
};

Box orthant_within(const Box& box, const Vector& sides) {
  Box orthant = box.written_out(sides.size());
  orthant.low = (sides.array() > 0).select(orthant.low.cwiseMax(0), orthant.low);
  orthant.high = (sides.array() < 0).select(orthant.high.cwiseMin(0), orthant.high);
  return orthant;
}

/// Changes the side of each variable that the loss pushes through zero, and says whether any was.
bool change_sides(Vector& sides, Objective& loss, const Vector& x, const Box& box,
                  const Vector& l1) {
  constexpr double kRoundingOfSlope = 1e-10;  // Or a tie would change sides for ever.
  if (sides.isZero(0)) return false;
  const Vector gradient = loss.evaluate(x, Need::gradient).gradient;
  bool changed = false;
  for (Index i = 0; i < x.size(); ++i) {
    const bool pushed_through =
        x(i) == 0 && sides(i) * gradient(i) > l1(i) * (1 + kRoundingOfSlope);
    if (!pushed_through || box.blocks(x, i, -sides(i))) continue;
    sides(i) = -sides(i);
    changed = true;
  }
  return changed;
}

}  // namespace

Penalty::Penalty(const Problem& problem, const Joint& joint)
    : l1(problem.options.l1 * joint.for_every_group(problem.penalised)),
      l2(problem.options.l2 * joint.for_every_group(problem.penalised)) {}

Result solve_penalised(const ObjectiveFactory& make_objective, const Vector& start,
                       const Setting& setting, const Options& options, History least,
                       const Penalty& penalty) {
  // Each round lowers the objective, so no set of signs comes twice.
  constexpr int kMostRounds = 200;
  const auto loss = make_objective();
  Vector x = setting.box.project(start);
  Vector sides =
      (penalty.l1.array() > 0).select((x.array() < 0).select(-1, Vector::Ones(x.size())), 0);
  change_sides(sides, *loss, x, setting.box, penalty.l1);
  const ObjectiveFactory make_penalised = [&] {
    return std::make_unique<PenalisedObjective>(make_objective(), sides.cwiseProduct(penalty.l1),
                                                penalty.l2);
  };

  Options allowed = options;
  Result result;
  for (int round = 0; round <= kMostRounds; ++round) {
    // A last round without steps has the verdict say that this is no minimum.
    if (round == kMostRounds) allowed.steps = 0;
    const Box orthant = orthant_within(setting.box, sides);
    Result next =
        solve(make_penalised, x, {orthant, setting.names, setting.monitor}, allowed, least);
    next.work += result.work;
    prepend_steps(std::move(result), next);
    result = std::move(next);
    x = to_vector(result.parameters);
    if (!result.converged() || !change_sides(sides, *loss, x, setting.box, penalty.l1)) break;
  }
  result.work += loss->work();
  result.at_bound = result_from(result, setting).at_bound;
  return result;
}

}  // namespace talweg
