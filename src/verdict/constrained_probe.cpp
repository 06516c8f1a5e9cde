#include "verdict/constrained_probe.hpp"

#include <array>

#include "solve/constrained/sqp.hpp"
#include "solve/short_descents.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

/// Orthonormal columns that span what is more than rounding in these.
Matrix orthonormal_basis(const Matrix& columns, double rounding) {
  Matrix basis(columns.rows(), columns.cols());
  Index count = 0;
  for (Vector column : columns.colwise()) {
    const double before = column.norm();
    for (int pass = 0; pass < 2; ++pass)  // Twice is enough (Parlett, 1980, section 6.9).
      column -= basis.leftCols(count) * (basis.leftCols(count).transpose() * column);
    if (column.norm() > std::max(rounding, kLeastShift * before))
      basis.col(count++) = column.normalized();
  }
  return basis.leftCols(count);
}

/// The directions of least curvature along the held limits, in the units and lowest first, by
/// inverse iteration on a block.
Matrix weakest_directions(QuadraticProgram& program, const StationaryPoint& at) {
  constexpr Index kMostDirections = 12;
  constexpr int kIterations = 3;
  const Units& units = at.model.units;
  const Index size = units.variables.size();
  const auto solved = [&](const Matrix& block) {
    Matrix result(size, block.cols());
    Vector right = Vector::Zero(std::ssize(at.held));
    for (Index k = 0; k < block.cols(); ++k) {
      right.head(size) = units.objective * block.col(k).cwiseQuotient(units.variables);
      result.col(k) = program.system().solve(right).head(size).cwiseQuotient(units.variables);
    }
    return result;
  };

  // With the metric in place of the Hessian, a solve is a projection onto the limits.
  Random random(0);
  Matrix block =
      Matrix::NullaryExpr(size, std::min(size, kMostDirections), [&] { return random.normal(); });
  if (!program.factor({at.model.point, at.model.gradient, {}, units}, at.held, units.metric()))
    return {};
  constexpr double kLeftByProjection = 1e-6;  // Of a column of length 1. Less is its rounding.
  block = orthonormal_basis(solved(block), kLeftByProjection);
  if (block.cols() == kMostDirections) {
    constexpr double kMostShift = 1e30;
    constexpr double kShiftGrowth = 4;  // The nearer it is to the lowest curvature, the faster.
    double shift = kEightDigits;
    while (shift < kMostShift && !program.factor(at.model, at.held, shift * units.metric()))
      shift *= kShiftGrowth;
    for (int k = 0; k < kIterations && shift < kMostShift; ++k)
      block = orthonormal_basis(solved(block), 0);
  }
  if (block.cols() == 0) return block;

  Matrix bent(size, block.cols());
  for (Index k = 0; k < block.cols(); ++k)
    bent.col(k) = units.variables.cwiseProduct(
        symmetric_times(at.model.hessian, units.variables.cwiseProduct(block.col(k))));
  const Spectrum spectrum = symmetric_spectrum(block.transpose() * bent / units.objective);
  const Index weak = (spectrum.values.array() < at.firm_curvature).count();
  // The verdict caps the sizes, and so may have seen a weak direction where these units show none.
  return block * spectrum.vectors.leftCols(at.is_smooth && weak > 0 ? weak : block.cols());
}

class ConstrainedProbe {
 public:
  ConstrainedProbe(Evaluator& evaluator, QuadraticProgram& program, const StationaryPoint& at,
                   Strictness strictness)
      : evaluator_(evaluator),
        program_(program),
        at_(at),
        point_(at.model.point),
        units_(at.model.units),
        multipliers_(Vector::Zero(units_.constraints.size())) {
    for (Index row = 0; row < multipliers_.size(); ++row) {
      const Index place = point_.x.size() + row;
      if (at.held[place] != LimitSide::none) multipliers_(row) = at.step.multipliers(place);
    }
    // What is not held may be off its limit by its tolerance.
    const Vector others = at.step.multipliers.tail(multipliers_.size()) - multipliers_;
    noise_ = kUnderflow + 2 * lagrangian_noise(point_, multipliers_, at.model.hessian) +
             others.cwiseAbs().dot(units_.tolerances(point_)) +
             2 * evaluator.objective().negligible_decrease(point_);
    constexpr double kOfLaterVerdicts = 1e-12;  // Of the objective's unit.
    if (strictness != Strictness::last_digit) noise_ += kOfLaterVerdicts * units_.objective;
  }

  Verdict run() {
    using Kind = Verdict::Kind;
    const Objective::Traits& traits = evaluator_.traits();
    const bool has_estimated_curvature =
        !(traits.has_hessian || traits.has_factor) || !evaluator_.constraints().has_hessian();
    Verdict verdict{Kind::minimum};
    for (const Vector& direction : directions()) {
      const Outcome ahead = follow(direction);
      const Outcome behind = lower_ ? ahead : follow(-direction);
      if (lower_) return {.kind = Kind::saddle, .lower = std::move(lower_)};
      if (has_estimated_curvature && crosses_kink(direction)) return {Kind::sloping};
      Index variable = 0;
      direction.cwiseAbs().maxCoeff(&variable);
      const bool is_one_sided =
          std::minmax({ahead.end, behind.end}) == std::pair(End::rises, End::stays_level);
      // Only a kink lets a function be level for ever one way and rise the other.
      if (is_one_sided && at_.is_smooth) verdict = {Kind::levels_off, variable};
      constexpr double kLongWay = 0.1;  // In the units. A quartic is level only for 1e-4.
      if (verdict.kind == Kind::minimum &&
          std::max(ahead.level_until, behind.level_until) > kLongWay)
        verdict = {Kind::not_unique, variable};
    }
    // Straight probes miss a valley that curves away, as that of (y - x^2)(y - 2 x^2) does.
    if (is_unsettled_ || !program_.factor(at_.model, at_.held, -kEightDigits * units_.metric()))
      descend_nearby();
    if (lower_) return {.kind = Kind::saddle, .lower = std::move(lower_)};
    if (verdict.kind == Kind::not_unique && evaluator_.objective().saturates_at(point_.x))
      verdict.kind = Kind::plateau;
    return verdict;
  }

 private:
  enum class End { blocked, rises, stays_level };
  struct Outcome {
    End end;
    double level_until;
  };

  /// The objective may fall only between the weak directions, as x*y*z does at 0.
  std::vector<Vector> directions() {
    constexpr int kMixtures = 6;
    constexpr double kRoundingOfStep = 1e-4;  // Of a slope's terms, over the usual damping.
    const Matrix weak = weakest_directions(program_, at_);
    std::vector<Vector> all;
    if (units_.size_of(at_.step.move) > kRoundingOfStep)
      all.emplace_back(at_.step.move.cwiseQuotient(units_.variables));
    for (const auto& column : weak.colwise()) all.emplace_back(column);
    Random random(1);
    for (int k = 0; k < kMixtures && weak.cols() > 1; ++k)
      all.emplace_back(weak *
                       Vector::NullaryExpr(weak.cols(), [&] { return random.normal(); }).eval());
    constexpr double kRounding = 1e-12;  // Of a direction. A long probe would magnify it.
    for (Vector& direction : all) {
      direction /= direction.lpNorm<Eigen::Infinity>();
      direction = (direction.array().abs() < kRounding).select(0, direction);
    }
    return all;
  }

  [[nodiscard]] double rise_to(const Point& trial) const {
    return trial.value - point_.value +
           multipliers_.dot(trial.constraints.values - point_.constraints.values);
  }

  [[nodiscard]] double noise_with(const Point& trial) const {
    const Vector& noise = (trial.has(Need::gradient) ? trial : point_).constraints.noise;
    return noise_ + 2 * (trial.noise + multipliers_.cwiseAbs().dot(noise));
  }

  /// Differences smear a kink into a huge curvature, and Newton's step is then short anywhere on
  /// it. The values show one by rising in a straight line, and far below that parabola.
  bool crosses_kink(const Vector& direction) {
    constexpr double kFar = 1e-3;  // In the units.
    constexpr double kNear = 1e-5;
    constexpr double kShareOfParabola = 0.1;
    // The ratio of the two rises is 100 on a line, 10,000 on a parabola, and 1 beside a narrow
    // well.
    constexpr double kLeastRatio = 10;
    constexpr double kMostRatio = 2000;
    const auto probe = [&](double distance) {
      const Vector aim = point_.x + distance * direction.cwiseProduct(units_.variables);
      const std::optional<Point> allowed =
          nearest_feasible(evaluator_, program_, aim, at_.held, units_);
      return allowed ? evaluator_.evaluate(allowed->x, Need::value) : Point();
    };
    const Point far = probe(kFar);
    if (!far.usable()) return false;
    const Vector move = far.x - point_.x;
    const double rise = rise_to(far);
    const double parabola = move.dot(symmetric_times(at_.model.hessian, move)) / 2;
    if (!(rise > kWellAboveNoise * noise_with(far) && rise < kShareOfParabola * std::abs(parabola)))
      return false;
    const Point near = probe(kNear);
    if (!near.usable()) return false;
    const double ratio = rise / std::abs(rise_to(near));
    return ratio > kLeastRatio && ratio < kMostRatio;
  }

  /// Limits that cost nothing can turn every probe aside, even where the curvature is negative.
  /// Which moves within them go down is a combinatorial question, so a few short descents try it.
  void descend_nearby() {
    // In the units. A fall of the fourth order shows only within the second.
    constexpr std::array kReaches{1e-2, 1e-1};
    constexpr std::int64_t kSteps = 60;
    constexpr double kLeastGain = 1e-10;  // Less may come of the tolerance on the constraints.
    const Box& box = evaluator_.box();
    Random random(2);
    for (const double reach : kReaches) {
      if (lower_) return;
      const Box near{box.project(point_.x - reach * units_.variables),
                     box.project(point_.x + reach * units_.variables)};
      const Vector start = near.low.binaryExpr(
          near.high, [&](double low, double high) { return random.uniform(low, high); });
      Point end = descend_until_settled(evaluator_.objective(), near, start, kSteps,
                                        evaluator_.monitor(), &evaluator_.constraints())
                      .point;
      if (end.usable() && std::max(rise_to(end), end.value - point_.value) <
                              -noise_with(end) - kLeastGain * units_.objective)
        lower_ = std::move(end);
    }
  }

  /// In the units. A start such as 1e-30 may stand for zero, and then its unit is far too small,
  /// or for want of any slope far too large.
  [[nodiscard]] std::vector<double> distances_along(const Vector& direction) const {
    constexpr double kLeastReach = 1e6;  // In the user's units.
    constexpr double kGrowth = 1e3;      // A dip, as that of y^6 - y^4, shows for four decades.
    // Far apart where they only seek the scale of a rise, and close together around the unit.
    std::vector distances{1e-6, 1e-4, 1e-2, 0.3, 0.9, 5.0, 100.0, 1e4};
    constexpr double kLeastDistance = 1e14;
    const double length = direction.cwiseProduct(units_.variables).lpNorm<Eigen::Infinity>();
    while (distances.back() < kLeastDistance ||
           (length > kUnderflow && distances.back() * length < kLeastReach))
      distances.push_back(kGrowth * distances.back());
    const Vector capped = units_.sizes_for_zero(point_.x).cwiseQuotient(units_.variables);
    const double shortest =
        distances.front() / direction.cwiseQuotient(capped).lpNorm<Eigen::Infinity>();
    while (distances.front() > shortest)
      distances.insert(distances.begin(), distances.front() / kGrowth);
    return distances;
  }

  /// Keeps the lowest point that it meets, if that is clearly lower.
  Outcome follow(const Vector& direction) {
    constexpr double kLeastMove = 1e-2;  // Of the distance. Less is the limits' doing, or rounding.
    constexpr double kDeflected = 0.3;   // Of the distance. It has then left its direction.
    double level_until = 0;
    double lowest = 0;
    for (const double distance : distances_along(direction)) {
      const Vector aim = point_.x + distance * direction.cwiseProduct(units_.variables);
      const std::optional<Point> allowed =
          nearest_feasible(evaluator_, program_, aim, at_.held, units_);
      is_unsettled_ |= !allowed && distance < kDeflected;
      if (!allowed || units_.size_of(allowed->x - point_.x) < kLeastMove * distance)
        return {End::blocked, level_until};
      Point trial = evaluator_.evaluate(
          allowed->x, evaluator_.traits().gradient_is_estimated ? Need::value : Need::gradient);
      if (!trial.usable())
        return {trial.value == kInfinity ? End::rises : End::blocked, level_until};
      const double rise = rise_to(trial);
      const double noise = noise_with(trial);
      const bool is_deflected = units_.size_of(trial.x - aim) > kDeflected * distance;
      if (rise > lowest + noise) return {is_deflected ? End::blocked : End::rises, level_until};
      if (rise < lowest - noise) {
        lowest = rise;
        lower_ = std::move(trial);
      } else {
        level_until = units_.size_of(trial.x - point_.x);
      }
      if (is_deflected && distance > kDeflected) return {End::blocked, level_until};
    }
    return {End::stays_level, level_until};
  }

  Evaluator& evaluator_;
  QuadraticProgram& program_;
  const StationaryPoint& at_;
  const Point& point_;
  const Units& units_;
  Vector multipliers_;  ///< Of the constraints that are held, which rounding leaves a little off.
  double noise_;
  bool is_unsettled_ = false;  ///< A short probe could not be brought back onto the constraints.
  std::optional<Point> lower_;
};

}  // namespace

Verdict probe_along_constraints(Evaluator& evaluator, QuadraticProgram& program,
                                const StationaryPoint& at, Strictness strictness) {
  return ConstrainedProbe(evaluator, program, at, strictness).run();
}

}  // namespace talweg
