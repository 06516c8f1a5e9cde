// While no parameter changes its sign, |x| is linear. So the L1 problem is a smooth one with bounds
// at zero, which every method solves with exact zeros; a parameter that is pushed through zero has
// its side changed and the solve goes on.
#include "fit/penalty.hpp"

namespace talweg {
namespace {

/// The objective plus slopes . x + sum(ridge x^2)/2.
class PenalisedObjective final : public Residuals {
 public:
  PenalisedObjective(std::unique_ptr<Objective> inner, const Vector& slopes, const Vector& ridge)
      : Residuals(inner->traits()),
        owner_(std::move(inner)),
        inner_(dynamic_cast<Residuals&>(*owner_)),
        slopes_(slopes),
        ridge_(ridge) {}

  [[nodiscard]] std::size_t row_count() const override { return inner_.row_count(); }
  void expect_sampling_noise() override { inner_.expect_sampling_noise(); }
  bool saturates_at(const Vector& x) override { return inner_.saturates_at(x); }
  [[nodiscard]] double negligible_decrease(const Point& point) const override {
    return inner_.negligible_decrease(point);
  }

  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override {
    return inner_.batch_gradient(x, rows) + slopes_ + ridge_.cwiseProduct(x);
  }

 private:
  void compute(Point& point, Need need) override {
    point = inner_.evaluate(point.x, need);
    const double penalty = slopes_.dot(point.x) + ridge_.dot(point.x.cwiseAbs2()) / 2;
    point.value += penalty;
    point.noise += 4 * kEpsilon * penalty;
    point.gradient += slopes_ + ridge_.cwiseProduct(point.x);
    if (point.has(Need::hessian)) point.hessian.diagonal() += ridge_;
    if (point.has(Need::factor) && !ridge_.isZero(0)) {
      point.factor.conservativeResize(point.factor.rows() + ridge_.size(), Eigen::NoChange);
      point.factor.bottomRows(ridge_.size()) = ridge_.cwiseSqrt().asDiagonal();
    }
  }

  std::unique_ptr<Objective> owner_;
  Residuals& inner_;
  const Vector& slopes_;
  const Vector& ridge_;
};

Box orthant_within(const Box& box, const Vector& sides) {
  Box orthant = box.bounded() ? box : Box::everywhere(sides.size());
  orthant.low = (sides.array() > 0).select(orthant.low.cwiseMax(0), orthant.low);
  orthant.high = (sides.array() < 0).select(orthant.high.cwiseMin(0), orthant.high);
  return orthant;
}

}  // namespace

Result solve_penalised(const ObjectiveFactory& make_objective, const Vector& start,
                       const Setting& setting, const Options& options, const Penalty& penalty) {
  if (penalty.l1.size() == 0) return solve(make_objective, start, setting, options);
  constexpr int kMostRounds = 200;
  const auto smooth = make_objective();
  Vector x = setting.box.project(start);
  Vector sides =
      (penalty.l1.array() > 0).select((x.array() < 0).select(-1, Vector::Ones(x.size())), 0);
  Result result;
  Work work;
  std::int64_t iterations = 0;
  for (int round = 0;; ++round) {
    bool turned = false;
    const Vector gradient = sides.isZero(0) ? sides : smooth->evaluate(x, Need::gradient).gradient;
    for (Index i = 0; i < x.size(); ++i) {
      const bool pushed_through = x(i) == 0 && sides(i) * gradient(i) > penalty.l1(i) * (1 + 1e-10);
      if (!pushed_through || setting.box.blocks(x, i, -sides(i))) continue;
      sides(i) = -sides(i);
      turned = true;
    }
    if (round > 0 && (!turned || !result.converged())) break;
    if (round == kMostRounds) {
      result.status = Status::stalled;
      result.message = "the signs of the parameters under --l1 do not settle; try another --start";
      break;
    }
    const Vector slopes = sides.cwiseProduct(penalty.l1);
    const Box orthant = orthant_within(setting.box, sides);
    result = solve(
        [&] { return std::make_unique<PenalisedObjective>(make_objective(), slopes, penalty.l2); },
        x, {orthant, setting.names, setting.monitor}, options);
    x = to_vector(result.parameters);
    work += result.work;
    iterations += result.iterations;
  }
  result.work = work += smooth->work();
  result.iterations = iterations;
  result.at_bound = result_from(result, setting).at_bound;
  return result;
}

}  // namespace talweg
