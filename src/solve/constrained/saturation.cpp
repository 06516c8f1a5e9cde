#include "solve/constrained/saturation.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <numbers>

#include "solve/constrained/units.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

constexpr double kNearMove = 1e-3;  // Of each variable's size.

class SaturationTest {
 public:
  SaturationTest(const Constraints& constraints, const Box& box, const Point& point,
                 const Vector& travel)
      : constraints_(constraints), box_(box), point_(point), x_(point.x), travel_(travel) {
    // A far start says nothing of what lies near zero.
    sizes_ = x_.cwiseAbs().cwiseMax(travel.cwiseMin(1));
    sizes_ = (sizes_.array() > 0).select(sizes_, 1);
  }

  [[nodiscard]] std::vector<Index> run() const {
    std::vector<Index> rows = rows_without_slope();
    if (rows.empty()) return rows;
    Random random(0);
    const Vector move =
        sizes_.unaryExpr([&](double size) { return kNearMove * size * random.uniform(-1, 1); });
    const Mask is_level = on_limit(moved_by(move)) || on_limit(moved_by(-move));
    // A multiple root is level too, but not so far. No multiple of a periodic root is this.
    constexpr double kFar = std::numbers::sqrt3;
    const Mask is_level_far = on_limit(kFar * x_) || on_limit(x_ / kFar);
    const bool is_out_of_range = leaves_range();
    const Mask is_broken = is_broken_elsewhere();
    std::erase_if(rows, [&](Index row) {
      const bool is_equation = constraints_.limits().low(row) == constraints_.limits().high(row);
      const bool has_underflowed = is_out_of_range && point_.constraints.noise(row) < kUnderflow;
      // What is broken nowhere is an identity, or an inequality such as tanh(x) <= 1.
      const bool is_saturated =
          has_underflowed ? is_equation || is_broken(row) : is_level_far(row) && is_broken(row);
      return !is_level(row) || !is_saturated;
    });
    return rows;
  }

 private:
  using Mask = Eigen::ArrayX<bool>;

  [[nodiscard]] Mask on_limit(const ConstraintValues& at) const {
    const Box& limits = constraints_.limits();
    const Vector distances =
        (at.values - limits.low).cwiseAbs().cwiseMin((at.values - limits.high).cwiseAbs());
    return distances.array() <= kMissOverNoise * at.noise.array() + kUnderflow;
  }
  [[nodiscard]] Mask on_limit(const Vector& x) const { return on_limit(values_at(x)); }

  [[nodiscard]] ConstraintValues values_at(const Vector& x) const {
    return constraints_.values_and_slopes(box_.project(x), box_);
  }

  /// Past a kink, as that of max(x, 0), a constraint may be truly level.
  [[nodiscard]] std::vector<Index> rows_without_slope() const {
    const ConstraintValues& at = point_.constraints;
    const Vector changes = kNearMove * times(magnitudes(at.slopes), sizes_, at.values.size());
    const Mask is_flat =
        on_limit(at) && changes.array() <= kMissOverNoise * at.noise.array() + kUnderflow;
    const ConstraintList& list = constraints_.list();
    std::vector<Index> rows;
    for (Index row = 0; row < std::ssize(list.conditions); ++row) {
      if (is_flat(row) && !constraints_.is_linear(row) &&
          !may_have_kinks(list.graph, list.conditions[row].difference))
        rows.push_back(row);
    }
    return rows;
  }

  /// A variable that would cross a bound goes the other way.
  [[nodiscard]] Vector moved_by(const Vector& move) const {
    const Vector ahead = x_ + move;
    return (box_.project(ahead).array() == ahead.array()).select(ahead, x_ - move);
  }

  [[nodiscard]] bool leaves_range() const {
    std::feclearexcept(FE_UNDERFLOW | FE_OVERFLOW);
    static_cast<void>(constraints_.values(x_));
    return std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0;
  }

  /// Where the run may have started, and on the way to zero and to infinity.
  [[nodiscard]] Mask is_broken_elsewhere() const {
    constexpr std::array kFactors{1e-16, 1e-4, 1e-1, 1e1, 1e4};
    std::vector<Vector> places{x_ - travel_, x_ + travel_};
    for (const double factor : kFactors) places.emplace_back(factor * x_);
    Mask is_broken = Mask::Constant(constraints_.size(), false);
    for (const Vector& place : places) {
      const ConstraintValues at = values_at(place);
      is_broken = is_broken || constraints_.violations(at.values).array().abs() >
                                   kMissOverNoise * at.noise.array() + kUnderflow;
    }
    return is_broken;
  }

  const Constraints& constraints_;
  const Box& box_;
  const Point& point_;
  const Vector& x_;
  const Vector& travel_;
  Vector sizes_;
};

}  // namespace

std::vector<Index> saturated_constraints(const Constraints& constraints, const Box& box,
                                         const Point& point, const Vector& travel) {
  return SaturationTest(constraints, box, point, travel).run();
}

}  // namespace talweg
