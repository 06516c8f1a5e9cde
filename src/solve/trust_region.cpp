// Levenberg-Marquardt and Newton's method: each step minimises the quadratic model within a
// scaled radius (Moré, 1978; Moré and Sorensen, 1983). They differ only in their curvature.
#include <algorithm>

#include "solve/quadratic_model.hpp"
#include "solve/stepper.hpp"
#include "support/triangle.hpp"

namespace talweg {
namespace {

/// The s that minimises slopes.s + sum(curvatures s^2)/2 within |s| <= radius.
Vector solve_subproblem(const Vector& curvatures, const Vector& slopes, double radius) {
  // s = -slopes/(shifted + damping); Newton's method on 1/|s| finds the damping from below.
  const double lowest = std::min(0.0, curvatures.minCoeff());
  const Eigen::ArrayXd shifted = curvatures.array() - lowest;
  const auto over = [&](const Eigen::ArrayXd& top, double damping) -> Eigen::ArrayXd {
    return (top == 0).select(0, top / (shifted + damping));
  };
  double damping = std::max(0.0, (slopes.array().abs() / radius - shifted).maxCoeff());
  Eigen::ArrayXd s = -over(slopes, damping);
  for (int round = 0; round < 50; ++round) {
    const double length = s.matrix().stableNorm();
    if (length <= 1.01 * radius) break;
    damping += (length / radius - 1) / over((s / length).square(), damping).sum();
    s = -over(slopes, damping);
  }
  // The "hard case": negative curvature with no slope along it, as on a saddle.
  const double used = s.matrix().stableNorm() / radius;
  if (lowest < 0 && used < 0.9) s(0) += std::copysign(radius * std::sqrt(1 - used * used), s(0));
  return s;
}

class TrustRegion final : public Stepper {
 public:
  TrustRegion(Terrain& terrain, Need curvature) : terrain_(terrain), need_(curvature) {}

  [[nodiscard]] Need need() const override { return need_; }

  StepOutcome step(Point& point) override {
    update_scale(point);
    if (free_.empty() || terrain_.box().bounded()) free_ = terrain_.free_variables(point);
    model_.reset();
    if (is_plain_triangle(point)) {
      back_substitute(point.factor, point.gradient, newton_);
    } else {
      newton_ = model(point).newton_step(point.gradient);
    }
    if ((model_ && model_->curvatures.size() == 0) || is_settled(point))
      return StepOutcome::settled;
    if (radius_ == 0) radius_ = first_radius(point);

    constexpr int kMostBlindTrials = 3;
    for (int trials = 0, blind_trials = 0; trials < 80 && blind_trials < kMostBlindTrials;
         ++trials) {
      const Vector& step = propose(point);
      const double length = scaled_length(step);
      const double predicted = -predicted_change(point, step);
      if (!(length > 0) || terrain_.is_rounding(step, point.x)) break;

      Point trial = terrain_.evaluate(point.x + step, need_);
      if (!trial.usable()) {
        radius_ = std::min(radius_, length) / 8;
        continue;
      }
      // Once values differ only by rounding, the trapezoid rule on the slopes takes their place.
      const double slope_before = point.gradient.dot(step);
      const double slope_after = trial.gradient.dot(step);
      const double fall = point.value - trial.value;
      const bool blind = std::max(predicted, std::abs(fall)) <= resolution(point, trial);
      const double gain = (blind ? -(slope_before + slope_after) / 2 : fall) / predicted;
      const bool interior = length < 0.99 * radius_;
      blind_trials += blind ? 1 : 0;

      if (!(gain > 0.25 && predicted > 0)) {
        radius_ = std::min(radius_, length) * (gain > -1 ? 0.5 : 0.25);
      } else if (gain > 0.75) {
        radius_ = std::max(radius_, 2 * length);
      }
      if (!(gain > 1e-4 && predicted > 0)) continue;

      // Newton's steps stay short by a constant factor on x^4 or exp(x).
      const bool fell_short = need_ == Need::hessian && slope_after < 0.2 * slope_before && !blind;
      short_steps_ = fell_short && (interior || gain > 0.99) ? short_steps_ + 1 : 0;
      if (short_steps_ >= 3) trial = terrain_.extend(point.x, std::move(trial), need_);
      last_step_blind_ = blind;
      const bool unguided = model_ && model_->first_firm() > 0;
      const bool tiny =
          unguided && (step.array().abs() <= 1e-9 * terrain_.lengths(point.x).array()).all();
      tiny_steps_ = tiny ? tiny_steps_ + 1 : 0;
      point = std::move(trial);
      return StepOutcome::moved;
    }
    return StepOutcome::settled;
  }

 private:
  /// The scale follows growth at once and shrinks slowly, which keeps a parameter that loses its
  /// influence from running off.
  void update_scale(const Point& point) {
    Vector now = natural_scale(terrain_, point);
    if (scale_.size() > 0) now = now.cwiseMax(kScaleMemory * scale_);
    scale_ = std::move(now);
  }

  /// Most steps of a fit are plain Gauss-Newton steps, which need no decomposition.
  [[nodiscard]] bool is_plain_triangle(const Point& point) const {
    const Matrix& factor = point.factor;
    return need_ == Need::factor && std::ssize(free_) == point.x.size() && is_triangle(factor) &&
           (factor.diagonal().array().abs() > 1e-3 * scale_.array()).all();
  }

  const QuadraticModel& model(const Point& point) {
    if (!model_) model_ = dense_model(terrain_, point, scale_, free_);
    return *model_;
  }

  bool is_settled(const Point& point) {
    const double decrement = -point.gradient.dot(newton_) / 2;
    constexpr int kMostIdleSteps = 3;
    idle_steps_ = last_step_blind_ && decrement >= 0.95 * least_decrement_ ? idle_steps_ + 1 : 0;
    least_decrement_ = last_step_blind_ ? std::min(least_decrement_, decrement) : decrement;
    if (std::max(idle_steps_, tiny_steps_) >= kMostIdleSteps) return true;

    const bool convex = need_ == Need::factor || model(point).first_firm() == 0;
    return convex && (decrement <= terrain_.objective().negligible_decrease(point) ||
                      terrain_.is_rounding(newton_, point.x));
  }

  [[nodiscard]] double scaled_length(const Vector& step) const {
    return length_of(scale_.cwiseProduct(step));
  }

  [[nodiscard]] double first_radius(const Point& point) const {
    const double newton = scaled_length(newton_);
    const double size = scaled_length(point.x);
    const double gradient = terrain_.box().bounded()
                                ? length_of(point.gradient.cwiseQuotient(scale_)(free_))
                                : length_of(point.gradient.cwiseQuotient(scale_));
    if (terrain_.traits().quadratic) return 2 * newton;
    return std::max({size, gradient, size + gradient > 0 ? 0.0 : 1.0});
  }

  [[nodiscard]] Vector unbounded_step(const QuadraticModel& model, const Point& point) const {
    // A direction whose curvature is only rounding error is followed if its slope is measurable.
    Vector curvatures = model.curvatures;
    Vector slopes = model.slopes;
    if (curvatures.size() == 0) return Vector::Zero(point.x.size());
    for (Index k = 0; k < curvatures.size(); ++k) {
      if (std::abs(curvatures(k)) > model.resolution) {
        // Rushing down negative curvature to the edge of the region tends to leave the basin.
        const bool on_saddle =
            model.slopes.stableNorm() < 1e-3 * radius_ * std::abs(model.curvatures(0));
        if (!on_saddle) curvatures(k) = std::abs(curvatures(k));
        continue;
      }
      curvatures(k) = 0;
      if (need_ == Need::factor || std::abs(slopes(k)) * radius_ <= 100 * point.noise)
        slopes(k) = 0;
    }
    return model.directions * solve_subproblem(curvatures, slopes, radius_);
  }

  /// The step as it will be taken: inside the box, and rounded.
  const Vector& propose(const Point& point) {
    if (!model_ && scaled_length(newton_) <= radius_) {
      step_ = newton_;
    } else {
      step_ = unbounded_step(model(point), point);
    }
    if (terrain_.box().bounded()) {
      step_ = kept_in_box(point, step_);
    } else {
      step_ = (point.x + step_) - point.x;
    }
    return step_;
  }

  [[nodiscard]] Vector kept_in_box(const Point& point, Vector step) const {
    const Box& box = terrain_.box();
    std::vector<Index> moving = free_;
    while (std::erase_if(moving, [&](Index i) { return box.blocks(point.x, i, step(i)); }) > 0) {
      step = unbounded_step(dense_model(terrain_, point, scale_, moving), point);
    }
    Vector projected = box.project(point.x + step) - point.x;
    const double room = box.room(point.x, step);
    if (room >= 1) return projected;
    // Slightly too far, so that the variable lands exactly on its bound.
    Vector shortened = box.project(point.x + room * (1 + 1e-9) * step) - point.x;
    const bool shorten = predicted_change(point, shortened) < predicted_change(point, projected);
    return shorten ? shortened : projected;
  }

  static constexpr double kScaleMemory = 0.7;

  Terrain& terrain_;
  Need need_;
  Vector scale_;
  std::vector<Index> free_;
  std::optional<QuadraticModel> model_;  ///< Built only when the step needs it.
  Vector newton_;
  Vector step_;
  double radius_ = 0;
  int short_steps_ = 0;
  bool last_step_blind_ = false;
  int idle_steps_ = 0;
  int tiny_steps_ = 0;  ///< In a row, while some direction has no curvature to guide them.
  double least_decrement_ = kInfinity;
};

}  // namespace

Settled settle(Objective& objective, const Box& box, const Vector& start, int most_steps,
               Monitor& monitor) {
  Terrain terrain(objective, box, start, monitor);
  TrustRegion stepper(terrain, objective.traits().has_factor ? Need::factor : Need::hessian);
  Settled end{terrain.evaluate(start, stepper.need())};
  for (int step = 0; step < most_steps && end.point.usable() && !end.at_rest; ++step) {
    terrain.visit(end.point);
    end.at_rest = stepper.step(end.point) != StepOutcome::moved;
  }
  return end;
}

std::unique_ptr<Stepper> make_trust_region(Terrain& terrain, Need curvature) {
  return std::make_unique<TrustRegion>(terrain, curvature);
}

}  // namespace talweg
