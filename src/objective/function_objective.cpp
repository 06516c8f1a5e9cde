#include "objective/function_objective.hpp"

#include <algorithm>

#include "support/random.hpp"

namespace talweg {
namespace {

/// In a curved valley, Newton's steps may be as short as a hundredth, however far the minimum is.
constexpr double kLoosestTolerance = 1e-3;

std::span<double> as_output(Vector& x) { return {x.data(), static_cast<std::size_t>(x.size())}; }

/// The function's own arithmetic is unknown; a sum with a term for each variable is assumed.
double assumed_noise(const Point& point) {
  const double inputs =
      point.has(Need::gradient) ? point.gradient.cwiseProduct(point.x).lpNorm<1>() : 0;
  const double terms = 4 + std::sqrt(static_cast<double>(point.x.size()));
  return kEpsilon * (terms * std::abs(point.value) + inputs);
}

class SmoothedFunction final : public Objective {
 public:
  SmoothedFunction(detail::ScalarFunction function, Index size, double width)
      : Objective({.size = size, .may_have_kinks = false, .kink_width = width}),
        function_(std::move(function)) {}

 private:
  void compute(Point& point, Need /*need*/) override {
    point.gradient.resize(point.x.size());
    point.value = function_.gradient(as_span(point.x), as_output(point.gradient));
    point.noise = assumed_noise(point);
  }

  detail::ScalarFunction function_;
};

}  // namespace

FunctionObjective::FunctionObjective(const detail::ScalarFunction& function, const Vector& start,
                                     const Box& box, std::optional<double> tolerance)
    : Residuals({.size = start.size(),
                 .gradient_is_estimated = !function.gradient,
                 .is_callable = true,
                 .tolerance = std::min(tolerance.value_or(kEightDigits), kLoosestTolerance)}),
      function_(function),
      box_(box),
      start_(start),
      as_array_([this](const Vector& x) { return Eigen::ArrayXd::Constant(1, counted_value(x)); }),
      differences_(as_array_, box, start),
      walls_(
          [this](const Vector& x) {
            count({.evaluations = 1});
            return function_.value(as_span(x));
          },
          box) {}

double FunctionObjective::counted_value(const Vector& x) {
  count({.evaluations = 1});
  return walls_.screen(x, function_.value(as_span(x)));
}

void FunctionObjective::compute(Point& point, Need need) {
  if (function_.gradient && need != Need::value) {
    point.gradient.resize(point.x.size());
    point.value =
        walls_.screen(point.x, function_.gradient(as_span(point.x), as_output(point.gradient)));
  } else if (need != Need::value && last_.x.size() > 0 && last_.x == point.x) {
    point.value = last_.value;
    count({.evaluations = -1});  // `evaluate` has counted a call that is not made.
  } else {
    point.value = walls_.screen(point.x, function_.value(as_span(point.x)));
    last_ = {.x = point.x, .value = point.value};
  }
  if (std::isnan(first_value_)) first_value_ = point.value;
  update_noise(point);
  if (need == Need::value || !std::isfinite(point.value)) return;

  if (need == Need::hessian) {
    sharpen(point, need);
  } else if (!function_.gradient) {
    point.gradient = differences_.slopes(point.x, Eigen::ArrayXd::Constant(1, point.value)).row(0);
    update_noise(point);
  }
}

void FunctionObjective::update_noise(Point& point) const {
  point.noise = std::max(assumed_noise(point), noise_);
}

FunctionObjective::Stencil FunctionObjective::sharpen(Point& point, Need need) {
  const Index size = point.x.size();
  if (need == Need::hessian && function_.hessian) {
    Vector cells(size * size);
    function_.hessian(as_span(point.x), as_output(cells));
    const auto hessian = cells.reshaped(size, size);
    point.hessian = {Curvature::Form::hessian, (hessian + hessian.transpose()) / 2};
  }
  if (function_.gradient) return {};

  const auto parabolas =
      differences_.calibrate(point.x, Eigen::ArrayXd::Constant(1, point.value), point.noise);
  Stencil stencil{.steps = Vector(size)};
  point.gradient.resize(size);
  for (Index i = 0; i < size; ++i) {
    const DifferenceScheme::Parabola& parabola = parabolas[i];
    point.gradient(i) = parabola.slope(0);
    stencil.steps(i) = parabola.step != 0 ? std::abs(parabola.step) : 1;
    stencil.is_smooth &= !parabola.met_edge;
    if (!stencil.is_smooth || parabola.step == 0) continue;
    constexpr double kOffParabola = 1.0 / 20;
    // A quarter of the way out, a kink is off its parabola by 3/32 of the bend, and x^4 by 1/32.
    const double move = parabola.step / 4;
    const double rise = counted_value(point.x + move * Vector::Unit(size, i)) - point.value;
    const double bend = std::abs(parabola.curvature(0)) * parabola.step * parabola.step;
    stencil.is_smooth = std::abs(rise - parabola.rise_at(move)) <=
                        std::max(kOffParabola * bend, least_measurable(point));
  }
  if (need == Need::hessian && !point.has(need))
    point.hessian = {Curvature::Form::hessian, hessian_from(point, parabolas)};
  return stencil;
}

/// One more value for each pair of variables. What the noise could explain is zero.
Matrix FunctionObjective::hessian_from(const Point& point,
                                       const std::vector<DifferenceScheme::Parabola>& parabolas) {
  // Past this share of a variable's size, as for one that is flat, third derivatives would show.
  // The opposite corner cancels them.
  constexpr double kLongStep = 1e-3;
  const Index size = point.x.size();
  const Vector sizes = differences_.sizes(point.x);
  const auto is_long = [&](Index i) { return std::abs(parabolas[i].step) > kLongStep * sizes(i); };
  const auto bend_at_corner = [&](Index i, Index j, double side) {
    Vector corner = point.x;
    double expected = point.value;
    for (const Index k : {i, j}) {
      const double move = side * parabolas[k].step;
      corner(k) += move;
      expected += parabolas[k].rise_at(move);
    }
    return box_.project(corner) == corner ? counted_value(corner) - expected : kNaN;
  };

  Matrix hessian = Matrix::Zero(size, size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const double area = parabolas[i].step * parabolas[j].step;
      if (area == 0) continue;
      double bend = j == i ? parabolas[i].curvature(0) * area : bend_at_corner(i, j, 1);
      if (j < i && (is_long(i) || is_long(j))) {
        const double opposite = bend_at_corner(i, j, -1);
        if (std::isfinite(opposite)) bend = (bend + opposite) / 2;
      }
      if (!(std::abs(bend) <= point.noise)) hessian(i, j) = hessian(j, i) = bend / area;
    }
  }
  return hessian;
}

/// Noise that comes from rounding shrinks with the value, and any may change with the place.
bool FunctionObjective::is_near(const Measurement& last, const Point& point) const {
  constexpr double kNear = 0.1;  // Of the variables' sizes.
  if (last.x.size() == 0) return false;
  const double fall = std::abs(last.value - point.value);
  return fall <= std::max(std::abs(last.value) / 2, kWellAboveNoise * noise_) &&
         ((last.x - point.x).array().abs() <= kNear * differences_.sizes(point.x).array()).all();
}

bool FunctionObjective::raise_precision(const Point& point) {
  // A recorded function works in doubles throughout, so its noise is asked for only in trouble.
  if ((function_.is_recorded && noise_ == 0) || is_near(narrow_, point)) return false;
  narrow_ = {point.x, point.value};
  wide_ = {};
  const double assumed = assumed_noise({.x = point.x, .value = point.value});
  const double before = std::max(noise_, assumed);
  const bool was_noisy = relative_noise_ > 0;
  adopt_noise(measure_noise(as_array_, point.x, differences_.scales(point.x), box_, Spacing::narrow,
                            assumed),
              point);
  if (!was_noisy && relative_noise_ == 0) return false;
  const bool was_overrated = before > kWellAboveNoise * noise_;
  // With its own gradient, a descent has stopped too soon only if the noise was overrated.
  if (!was_overrated && (function_.gradient || noise_ <= kWellAboveNoise * before)) return false;
  recalibrate(point);
  return true;
}

bool FunctionObjective::bound_noise(const Point& point) {
  constexpr int kMostRepeats = 3;  // A descent may stall against one jump after another.
  if (is_near(wide_, point) && (wide_.x == point.x || ++repeats_ > kMostRepeats)) return false;
  narrow_ = wide_ = {point.x, point.value};
  const double known = std::max(noise_, assumed_noise({.x = point.x, .value = point.value}));
  const Vector scales = differences_.scales(point.x);
  double noise = measure_noise(as_array_, point.x, scales, box_, Spacing::wide, known);
  if (!function_.is_recorded)
    noise = std::max(noise, measure_jump(as_array_, point.x, scales, box_, std::abs(point.value)));
  if (noise < kWellAboveNoise * known) return false;
  adopt_noise(noise, point);
  recalibrate(point);
  return true;
}

bool FunctionObjective::saturates_at(const Vector& x) {
  // NumPy clears the processor's flags. But on the way to a value that has underflowed there are
  // values far smaller than any beside the foot of a hinge.
  constexpr int kBisections = 12;
  constexpr double kNearUnderflow = 1e-100;
  if (Objective::saturates_at(x)) return true;
  if (counted_value(x) != 0) return false;
  Vector positive = start_;
  Vector zero = x;
  for (int i = 0; i < kBisections; ++i) {
    const Vector middle = (positive + zero) / 2;
    const double value = std::abs(counted_value(middle));
    if (value > 0 && value < kNearUnderflow) return true;
    (value == 0 ? zero : positive) = middle;
  }
  return false;
}

bool FunctionObjective::jumps_beside(const Point& point) {
  return measure_jump(as_array_, point.x, differences_.scales(point.x), box_, kInfinity) >
         kWellAboveNoise * point.noise;
}

void FunctionObjective::recalibrate(const Point& point) {
  if (!function_.gradient)
    differences_.calibrate(point.x, Eigen::ArrayXd::Constant(1, point.value), noise_);
}

void FunctionObjective::adopt_noise(double noise, const Point& point) {
  constexpr double kRounding = 1e-13;  // Of the values met: what a long sum of doubles may lose.
  const double scale = std::max(std::abs(point.value), std::abs(first_value_));
  noise_ = noise;
  relative_noise_ = scale > 0 && noise > kRounding * scale ? noise / scale : 0;
}

std::unique_ptr<Objective> FunctionObjective::smoothed(const Vector& x, const Vector& lengths,
                                                       double width) const {
  // Across a narrower kink, differences of the gradient lose the curvature along it.
  constexpr double kNarrowest = 5e-8;
  if (!function_.smoothed || width < kNarrowest) return nullptr;
  Random random(0);
  Vector near = x;
  for (Index i = 0; i < x.size(); ++i) near(i) += random.uniform(-0.5, 0.5) * lengths(i);
  detail::ScalarFunction rounded = function_.smoothed(as_span(box_.project(near)), width);
  if (!rounded.gradient) return nullptr;
  return std::make_unique<SmoothedFunction>(std::move(rounded), x.size(), width);
}

Vector FunctionObjective::batch_gradient(const Vector& x, std::span<const std::size_t> rows) {
  const detail::ScalarFunction batch = function_.on_rows(rows);
  Vector gradient(x.size());
  if (batch.gradient) {
    batch.gradient(as_span(x), as_output(gradient));
    return gradient;
  }
  const auto value = [&](const Vector& at) {
    return Eigen::ArrayXd::Constant(1, batch.value(as_span(at)));
  };
  return differences_.applied_to(value).slopes(x, value(x)).row(0);
}

}  // namespace talweg
