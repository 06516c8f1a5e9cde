#include "verdict/sparse_minimum.hpp"

#include <algorithm>

#include "solve/quadratic_model.hpp"
#include "support/random.hpp"
#include "verdict/asymptote.hpp"
#include "verdict/evident.hpp"
#include "verdict/null_space_search.hpp"

namespace talweg {
namespace {

class FactorTest {
 public:
  FactorTest(Evaluator& evaluator, Point point)
      : evaluator_(evaluator),
        traits_(evaluator.traits()),
        need_(traits_.has_factor ? Need::factor : Need::hessian),
        point_(std::move(point)) {}

  std::optional<Verdict> run(Strictness strictness) {
    evaluator_.complete(point_, need_);
    if (!point_.has(need_)) return std::nullopt;
    free_ = evaluator_.free_variables(point_);
    const auto system = evaluator_.curvature_at(point_).undamped(free_);
    if (!system) return std::nullopt;
    Vector step = system->solve(-point_.gradient);
    const double decrement = -point_.gradient.dot(step) / 2;
    if (!std::isfinite(decrement)) return std::nullopt;
    const bool gains_nothing =
        decrement <= std::max(evaluator_.objective().negligible_decrease(point_),
                              least_measurable(point_)) ||
        evaluator_.is_rounding(step, point_.x);
    if (!gains_nothing && strictness == Strictness::brief) return std::nullopt;

    const std::vector<Index>& dependent = system->dependent_variables();
    if (!dependent.empty()) {
      if (std::optional<Point> lower = search_null_space(evaluator_, point_))
        return Verdict{.kind = Verdict::Kind::saddle, .lower = std::move(lower)};
    }
    // Along a null space, the step is the gradient's rounding over the shift.
    if (!dependent.empty() && !is_short(step)) step -= system->null_part(step);
    if (!gains_nothing || !is_short(step)) return go_on(*system, step, decrement);
    if (may_be_saddle()) return std::nullopt;
    const Vector scale = evaluator_.curvature_at(point_).root_diagonal();
    if (auto escape = test_closed_asymptote(evaluator_, point_, scale)) return escape;
    if (dependent.empty()) return Verdict{.kind = Verdict::Kind::minimum, .remaining = decrement};
    if (rises_in_null_space(evaluator_, point_, *system)) {
      return Verdict{.kind = Verdict::Kind::ill_conditioned,
                     .variable = dependent.front(),
                     .remaining = decrement};
    }
    if (!is_as_singular_elsewhere(*system)) return std::nullopt;
    return Verdict{
        .kind = Verdict::Kind::not_unique, .variable = dependent.front(), .remaining = decrement};
  }

 private:
  /// In each variable, since among thousands one that runs away would not show in a length.
  [[nodiscard]] bool is_short(const Vector& step) const {
    constexpr double kNoEffect =
        1e-10;  // Of the largest: a variable that is zero but for rounding.
    if (traits_.quadratic) return true;
    const Eigen::ArrayXd scale = evaluator_.curvature_at(point_).root_diagonal();
    const Eigen::ArrayXd lengths = evaluator_.path().lengths(point_.x);
    const Eigen::ArrayXd moves = step.array().abs();
    const double least_effect = kNoEffect * (scale * lengths).maxCoeff();
    return (moves <= kShortNewtonStep * lengths ||
            (lengths * scale <= least_effect && lengths <= kNoEffect * lengths.maxCoeff() &&
             moves * scale <= least_effect))
        .all();
  }

  /// Takes Newton's step, if that is lower or leaves much less of a slope.
  std::optional<Verdict> go_on(const SparseSystem& system, const Vector& step, double decrement) {
    Point trial = evaluator_.evaluate(point_.x + step, need_);
    if (!trial.usable() || clearly_lower(point_, trial)) return std::nullopt;
    const bool gains = clearly_lower(trial, point_) ||
                       trial.gradient.dot(system.solve(trial.gradient)) / 2 < decrement / 4;
    if (!gains) return std::nullopt;
    return Verdict{
        .kind = Verdict::Kind::saddle, .lower = std::move(trial), .remaining = decrement};
  }

  /// A Hessian has shown that it is not, unless a kink hides something. Of J'J, the argument is
  /// that of rules_out_saddle: only variables that symmetry has held at their start are in doubt.
  bool may_be_saddle() {
    constexpr Index kMostDirections = 20;  // Each takes a gradient.
    if (traits_.quadratic || (!traits_.has_factor && !traits_.may_have_kinks)) return false;
    const Path& path = evaluator_.path();
    const Vector lengths = path.positive_lengths(point_.x);
    Vector unmoved = Vector::Zero(lengths.size());
    for (const Index i : free_) {
      if (path.travel()(i) <= kNoMove * std::abs(point_.x(i))) unmoved(i) = lengths(i);
    }
    const Index count = (unmoved.array() > 0).count();
    if (count == 0) return false;
    if (!traits_.has_factor) return true;
    if (point_.value <= least_measurable(point_)) return false;  // No loss is under zero.
    const QuadraticModel model =
        krylov_model(evaluator_, point_, unmoved, std::min(count, kMostDirections));
    return model.curvatures.size() > 0 && model.curvatures(0) < -model.resolution;
  }

  /// A null space that is there at any point comes from a symmetry, such as a free shift of a whole
  /// scene. One that has appeared only here may be a way to infinity.
  bool is_as_singular_elsewhere(const SparseSystem& system) {
    constexpr double kShare = 0.1;  // Enough to break any tie between the values of a start.
    constexpr double kFarOut =
        1e6;  // Times the start. A slope too faint to show may have led here.
    if (traits_.quadratic) return true;
    if (!traits_.has_factor && evaluator_.path().largest_growth(point_.x).factor > kFarOut)
      return false;
    const std::size_t nullity = system.dependent_variables().size();
    Random random(nullity);
    Vector x(point_.x.size());
    for (double& entry : x) entry = random.uniform(0.5, 1.5);
    // Away from a minimum, only a straight shift leaves a Hessian singular. Its slope shows that
    // even where the Hessian is indefinite, and has no factor to count from.
    const Point near_one = evaluator_.evaluate(x, need_);
    if (!traits_.has_factor && near_one.usable() && !is_level_in_null_space(near_one, system))
      return false;
    std::optional<std::size_t> least = nullity_at(near_one);
    // Near 1 a model may saturate, and one label's start may have run off already.
    if (const std::optional<Vector> typical = evaluator_.objective().typical_point(point_.x)) {
      if (const auto there = nullity_at(evaluator_.evaluate(*typical, need_)))
        least = std::min(*there, least.value_or(*there));
    }
    if (least && *least <= nullity) return *least == nullity;
    const Path& path = evaluator_.path();
    for (Index i = 0; i < x.size(); ++i)
      x(i) = path.start()(i) + kShare * random.uniform(-1, 1) * path.first_size(i);
    return nullity_at(evaluator_.evaluate(x, need_)) >= nullity;
  }

  std::optional<std::size_t> nullity_at(const Point& there) {
    const auto system = there.usable() ? evaluator_.curvature_at(there).undamped(free_) : nullptr;
    if (!system) return std::nullopt;
    return traits_.has_factor || is_level_in_null_space(there, *system)
               ? system->dependent_variables().size()
               : 0;
  }

  /// A Hessian is singular along a straight slope too, which far out is lost in rounding.
  static bool is_level_in_null_space(const Point& point, const SparseSystem& system) {
    constexpr double kLevel = 1e-10;  // Of the terms that cancel in the slope.
    const Vector direction = system.null_samples(1);
    return std::abs(point.gradient.dot(direction)) <=
           kLevel * point.gradient.cwiseAbs().dot(direction.cwiseAbs());
  }

  Evaluator& evaluator_;
  const Objective::Traits& traits_;
  Need need_;
  Point point_;
  std::vector<Index> free_;
};

}  // namespace

std::optional<Verdict> judge_by_factors(Evaluator& evaluator, Point point, Strictness strictness) {
  return FactorTest(evaluator, std::move(point)).run(strictness);
}

}  // namespace talweg
