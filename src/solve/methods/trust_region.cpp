// Levenberg-Marquardt and Newton's method: each step minimises the quadratic model within a
// scaled radius (Moré, 1978; Moré and Sorensen, 1983). They differ only in their curvature.
#include <algorithm>

#include "linalg/damped_step.hpp"
#include "solve/quadratic_model.hpp"
#include "solve/stepper.hpp"

namespace talweg {
namespace {

class TrustRegion final : public Stepper {
 public:
  TrustRegion(Evaluator& evaluator, Need curvature) : evaluator_(evaluator), need_(curvature) {}

  [[nodiscard]] Need need() const override { return need_; }

  StepOutcome step(Point& point) override {
    update_scale(point);
    if (free_.empty() || evaluator_.box().bounded()) free_ = evaluator_.free_variables(point);
    model_.reset();
    if (is_plain_triangle(point)) {
      point.factor.substitute(point.gradient, newton_);
    } else {
      newton_ = model(point).newton_step(point.gradient);
    }
    if ((model_ && model_->is_empty()) || is_settled(point)) return StepOutcome::settled;
    if (radius_ == 0) radius_ = first_radius(point);

    constexpr int kMostBlindTrials = 3;
    for (int trials = 0, blind_trials = 0; trials < 80 && blind_trials < kMostBlindTrials;
         ++trials) {
      const Vector& step = propose(point);
      const double length = scaled_length(step);
      const double predicted = -predicted_change(point, step);
      if (!(length > 0) || evaluator_.path().is_rounding(step, point.x)) break;

      Point trial = evaluator_.evaluate(point.x + step, need_);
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
      if (short_steps_ >= 3) trial = evaluator_.extend(point.x, std::move(trial), need_);
      last_step_blind_ = blind;
      const bool unguided = model_ && model_->first_positive() > 0;
      const bool tiny =
          unguided &&
          (step.array().abs() <= 1e-9 * evaluator_.path().lengths(point.x).array()).all();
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
    Vector now = natural_scale(evaluator_, point);
    if (scale_.size() > 0) now = now.cwiseMax(kScaleMemory * scale_);
    scale_ = std::move(now);
  }

  /// Most steps of a fit are plain Gauss-Newton steps, which need no decomposition.
  [[nodiscard]] bool is_plain_triangle(const Point& point) const {
    if (need_ != Need::factor || std::ssize(free_) < point.x.size()) return false;
    const Vector pivots = point.factor.pivots();
    return pivots.size() > 0 && (pivots.array().abs() > 1e-3 * scale_.array()).all();
  }

  const QuadraticModel& model(const Point& point) {
    if (!model_) model_ = decomposed_model(evaluator_, point, scale_, free_);
    return *model_;
  }

  bool is_settled(const Point& point) {
    const double decrement = -point.gradient.dot(newton_) / 2;
    constexpr int kMostIdleSteps = 3;
    idle_steps_ = last_step_blind_ && decrement >= 0.95 * least_decrement_ ? idle_steps_ + 1 : 0;
    least_decrement_ = last_step_blind_ ? std::min(least_decrement_, decrement) : decrement;
    if (std::max(idle_steps_, tiny_steps_) >= kMostIdleSteps) return true;

    const bool convex = need_ == Need::factor || model(point).first_positive() == 0;
    return convex && (decrement <= evaluator_.objective().negligible_decrease(point) ||
                      evaluator_.path().is_rounding(newton_, point.x));
  }

  [[nodiscard]] double scaled_length(const Vector& step) const {
    return length_of(scale_.cwiseProduct(step));
  }

  [[nodiscard]] double first_radius(const Point& point) const {
    const double newton = scaled_length(newton_);
    const double size = scaled_length(point.x);
    const double gradient = evaluator_.box().bounded()
                                ? length_of(point.gradient.cwiseQuotient(scale_)(free_))
                                : length_of(point.gradient.cwiseQuotient(scale_));
    if (evaluator_.traits().quadratic) return 2 * newton;
    return std::max({size, gradient, size + gradient > 0 ? 0.0 : 1.0});
  }

  [[nodiscard]] Vector unbounded_step(const QuadraticModel& model, const Point& point) const {
    // A direction whose curvature is only rounding error is followed if its slope is measurable.
    Vector curvatures = model.curvatures;
    Vector slopes = model.slopes;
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
    return damped_step(model, curvatures, slopes, point.gradient, radius_);
  }

  /// The step as it will be taken: inside the box, and rounded.
  const Vector& propose(const Point& point) {
    if (!model_ && scaled_length(newton_) <= radius_) {
      step_ = newton_;
    } else {
      step_ = unbounded_step(model(point), point);
    }
    if (evaluator_.box().bounded()) {
      step_ = kept_in_box(point, step_);
    } else {
      step_ = (point.x + step_) - point.x;
    }
    return step_;
  }

  [[nodiscard]] Vector kept_in_box(const Point& point, Vector step) const {
    const Box& box = evaluator_.box();
    std::vector<Index> moving = free_;
    while (std::erase_if(moving, [&](Index i) { return box.blocks(point.x, i, step(i)); }) > 0) {
      step = unbounded_step(decomposed_model(evaluator_, point, scale_, moving), point);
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

  Evaluator& evaluator_;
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

std::unique_ptr<Stepper> make_trust_region(Evaluator& evaluator, Need curvature) {
  return std::make_unique<TrustRegion>(evaluator, curvature);
}

}  // namespace talweg
