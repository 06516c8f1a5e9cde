#include "objective/fit_objective.hpp"

#include <cfenv>
#include <utility>

#include "formula/precise.hpp"
#include "linalg/triangle.hpp"
#include "rows/sample.hpp"

namespace talweg {
namespace {

double root_mean_square_over(const Program& program, const RowSet& rows) {
  // It serves only to size rounding errors, which on many rows is not worth a pass.
  constexpr std::size_t kSampledRows = 512;
  if (rows.count() < kManyRows)
    return std::sqrt(rows.sum(program, {}, {}).squares / static_cast<double>(rows.count()));
  Random random(0);
  const RowSubset sample = rows.take(stratified_sample(rows.count(), kSampledRows, random));
  return std::sqrt(sum_rows(program, sample.rows(), {}, {}).squares / kSampledRows);
}

Objective::Traits free_of_saddles(Objective::Traits traits, bool saddle_free) {
  traits.saddle_free = saddle_free;
  return traits;
}

}  // namespace

FitRows::FitRows(const CompiledModel& model, const RowSet& all, const Policy& chosen)
    : rows(all), magnitude(root_mean_square_over(model.magnitude(), all)), policy(chosen) {}

Objective::Traits fit_traits(const CompiledModel& model, const Policy& policy, Index size) {
  // The error of an integration is far above any rounding, and has been measured.
  const bool has_rounding_bound = model.slope_source() == SlopeSource::formula &&
                                  !model.is_general() && model.equations() == nullptr;
  return {.size = size,
          .may_have_kinks = model.may_have_kinks(),
          .has_hessian = model.has_hessian(),
          .is_fit = true,
          .has_factor = !model.is_general(),
          .gradient_is_estimated = model.slope_source() == SlopeSource::differences,
          .has_rounding_bound = has_rounding_bound,
          .quadratic = model.is_linear() && model.is_least_squares(),
          .has_linear_predictor = model.is_linear(),
          .expensive = policy.spares_probes};
}

// A step of k standard errors lowers a mean square by k^2 / rows of itself, and minus the mean
// log-likelihood by k^2 / 2 rows.
double negligible_decrease_of_fit(const CompiledModel& model, const Point& point, std::size_t rows,
                                  const Policy& policy, Blur blur, double epsilon) {
  constexpr double kWithSamplingNoise = 1e-2;  // As docs/methods.md promises for mini-batches.
  // A solver inside a function leaves small jumps, too sparse to be measured as noise.
  constexpr double kWithJumps = 1e-3;
  const double k = std::max({policy.standard_errors_left, blur.is_sampled ? kWithSamplingNoise : 0,
                             blur.may_jump ? kWithJumps : 0});
  return std::pow(epsilon * point.terms, 2) +
         k * k * model.scale_of(point.value) / static_cast<double>(rows);
}

double noise_of_residuals(const Point& point, double epsilon) {
  const double typical_residual = std::sqrt(2 * std::abs(point.value));
  return 4 * kEpsilon * std::abs(point.value) + epsilon * point.terms * typical_residual +
         std::pow(std::max(epsilon, kEpsilon) * point.terms, 2);
}

RoundingBound RoundingBound::at(const CompiledModel& model, const FitRows& data, const Vector& x) {
  const double squares = data.rows.sum(model.rounding(), as_span(x), {}).squares;
  return {std::sqrt(squares / static_cast<double>(data.rows.count())) / 2, data.magnitude};
}

bool RoundingBound::leaves_enough_digits() const {
  constexpr double kLeastAccuracy = 1e-4;  // With fewer digits of the data, no minimum shows.
  return kEpsilon * terms <= kLeastAccuracy * magnitude;
}

bool RoundingBound::hides_lost_digits(double seen_terms) const {
  return std::isfinite(terms) && magnitude > 0 && !leaves_enough_digits() &&
         terms > kWellAboveNoise * seen_terms;
}

FitObjective::FitObjective(const CompiledModel& model, const FitRows& data, bool saddle_free)
    : Residuals(free_of_saddles(fit_traits(model, data.policy, model.size()), saddle_free)),
      model_(model),
      data_(data) {}

RowSums FitObjective::sum(const RowSet& rows, const Vector& x, Order order, Square square) {
  RowSums sums = model_.sum(rows, x, order, square, caller_);
  count({.evaluations = std::exchange(caller_.repeats, 0)});
  return sums;
}

RowSums FitObjective::sum_with_factor(const Vector& x) {
  if (!ill_conditioned_) {
    // The Gram matrix loses twice the digits that QR does; this keeps at least eight.
    constexpr double kLeastPivot = 1e-6;
    RowSums sums = sum(data_.rows, x, Order::first, Square::gram);
    if (!std::isfinite(value_of(sums)) || !all_finite(sums.gradient)) return sums;
    if (auto factor = cholesky_factor(std::move(sums.square), kLeastPivot)) {
      sums.square = std::move(*factor);
      return sums;
    }
    ill_conditioned_ = true;
    count({.evaluations = 1});
  }
  return sum(data_.rows, x, Order::first, Square::factor);
}

void FitObjective::compute(Point& point, Need need) {
  const auto rows = static_cast<double>(row_count());
  const Order order = need == Need::value ? Order::value : Order::first;
  std::optional<RowSums> sums;
  if (need == Need::hessian) {
    sums =
        sum(data_.rows, point.x, Order::second, model_.is_general() ? Square::none : Square::gram);
    if (model_.is_general()) sums->square.setZero(point.x.size(), point.x.size());
    const auto& entries = model_.pass(Order::second, caller_.form).hessian_entries;
    for (Index k = 0; k < std::ssize(entries); ++k) {
      sums->square(entries[k].first, entries[k].second) += sums->plain.tail(entries.size())(k);
    }
    point.hessian = {Curvature::Form::hessian,
                     (sums->square / rows).selfadjointView<Eigen::Lower>()};
  } else if (need == Need::factor && constant_factor_.size() == 0) {
    sums = sum_with_factor(point.x);
    point.factor = {Curvature::Form::factor, std::move(sums->square *= 1 / std::sqrt(rows))};
    if (traits().quadratic && point.factor.is_finite() && std::isfinite(value_of(*sums)))
      constant_factor_ = point.factor.border();
  } else if (need == Need::factor) {
    point.factor = {Curvature::Form::factor, constant_factor_};
  }

  if (is_precise_) {
    if (sums) count({.evaluations = 1});
    const CompiledModel::Pass& pass = model_.pass(order, Program::Form::exact);
    sums = data_.rows.sum_precisely(pass.program, as_span(point.x), pass.plain_count)
               .rounded(pass.plain_count);
  } else if (!sums) {
    sums = sum(data_.rows, point.x, order, Square::none);
  }
  point.value = value_of(*sums);
  point.gradient = std::move(sums->gradient /= rows);
  if (model_.is_general()) {
    set_noise_of_likelihood(point, sums->plain(1) / rows);
  } else {
    set_noise_of_residuals(point);
  }
}

void FitObjective::set_noise_of_likelihood(Point& point, double term_sizes) {
  // The last bit of a parameter moves each row's deviate, which is about 1, by so many bits.
  if (point.has(Need::hessian)) {
    const double bits = point.hessian.root_diagonal().dot(point.x.cwiseAbs());
    if (std::isfinite(bits)) bits_of_deviates_ = bits;
  }
  point.noise =
      4 * kEpsilon * term_sizes +
      integration_.epsilon(caller_.form) * std::max(bits_of_deviates_, integration_.least_terms());
}

void FitObjective::set_noise_of_residuals(Point& point) {
  // Each residual is off by about epsilon times the terms that cancel in it, and no point is
  // nearer to the minimum than the last bits of the parameters allow.
  point.terms = std::max(term_size(point), integration_.least_terms());
  // Precise arithmetic meets no trouble where terms cancel, but the factor is still in doubles, and
  // must not be followed to where it has no digit left.
  if (bounds_noise_ || is_precise_) {
    const double bound = bounded_term_size(point.x);
    if (bound > (bounds_noise_ ? 1 : kWellAboveNoise) * point.terms) point.terms = bound;
  }
  // A noisy function counts as one with terms so large that their rounding is that noise.
  point.terms = std::max(point.terms, data_.rows.noise() / kEpsilon);
  point.noise = noise_of_residuals(point, working_epsilon());
}

double FitObjective::term_size(const Point& point) const {
  const auto influence = [&point](Index j) {
    if (point.has(Need::factor)) return column_length(point.factor.border(), j);
    if (point.has(Need::hessian)) return std::sqrt(std::abs(point.hessian.border()(j, j)));
    return point.has(Need::gradient) ? std::abs(point.gradient(j)) / std::sqrt(2 * point.value) : 0;
  };
  double size = data_.magnitude;
  for (Index j = 0; j < point.x.size(); ++j) {
    const double term = influence(j) * std::abs(point.x(j));
    size += std::isfinite(term) ? term : 0;
  }
  return size;
}

double FitObjective::bounded_term_size(const Vector& x) {
  count({.evaluations = 1});
  const RoundingBound bound = RoundingBound::at(model_, data_, x);
  // Precise values would show a minimum wherever the factor is mere rounding.
  return is_precise_ ? bound.terms : bound.excusable_terms();
}

bool FitObjective::bound_noise(const Point& point) {
  if (model_.slope_source() != SlopeSource::formula) {
    if (std::exchange(has_met_trouble_, true)) return false;
    data_.rows.calibrate(as_span(point.x), /*in_trouble=*/true);
    return true;
  }
  if (bounds_noise_ || !traits().has_rounding_bound) return false;
  bounds_noise_ = bounded_term_size(point.x) > kWellAboveNoise * point.terms;
  return bounds_noise_;
}

bool FitObjective::hides_lost_digits(const Point& point) {
  count({.evaluations = 1});
  return RoundingBound::at(model_, data_, point.x).hides_lost_digits(term_size(point));
}

double FitObjective::working_epsilon() const {
  return is_precise_ ? kPreciseEpsilon : integration_.epsilon(caller_.form);
}

bool FitObjective::raise_precision(const Point& point) {
  constexpr double kWantedAccuracy = 1e-11;  // NIST certifies eleven digits.
  if (calibrate(point)) return true;
  if (is_precise_ || data_.policy.standard_errors_left > 0 || !point.has(Need::factor))
    return false;
  const Program& program = model_.pass(Order::first, caller_.form).program;
  // Each row also takes a product for every pair of outputs.
  const std::size_t outputs = program.outputs.size();
  const std::size_t per_row = program.row_steps.size() + outputs * (outputs + 1) / 2;
  const std::size_t operations = row_count() * per_row;
  if (operations > kMostPreciseOperations || !has_precise_form(program)) return false;

  // Rounding in the residuals reaches the parameters as noise in the data would.
  const Matrix inverse = inverse_of_triangle(point.factor.border());
  constexpr double kNearlySingular = 1e5;
  constexpr std::size_t kTimesThePasses = 100;  // That the verdict then takes.
  const double inflation = (point.factor.root_diagonal().asDiagonal() * inverse).norm();
  if (!traits().quadratic && !(inflation < kNearlySingular) &&
      kTimesThePasses * operations > kMostPreciseOperations)
    return false;
  const Vector errors = kEpsilon * point.terms * inverse.rowwise().norm();
  is_precise_ = !(errors.array() <= kWantedAccuracy * point.x.array().abs()).all();
  return is_precise_;
}

double FitObjective::negligible_decrease(const Point& point) const {
  return negligible_decrease_of_fit(model_, point, row_count(), data_.policy,
                                    {sampled_, has_met_trouble_}, working_epsilon());
}

Vector FitObjective::batch_gradient(const Vector& x, std::span<const std::size_t> rows) {
  const RowSubset batch = data_.rows.take(rows);
  return sum(LocalRows(batch.rows()), x, Order::first, Square::none).gradient /
         static_cast<double>(rows.size());
}

/// The tails of a narrow peak underflow harmlessly; a model is saturated only if every row is.
bool FitObjective::saturates_at(const Vector& x) {
  if (model_.slope_source() != SlopeSource::formula || model_.equations() != nullptr)
    return Objective::saturates_at(x);
  const Vector inputs = model_.inputs(x, Order::first);
  constexpr std::size_t kRowsTried = 200;
  const Program& program = model_.pass(Order::first, Program::Form::exact).program;
  std::vector<std::size_t> chosen;
  for (std::size_t row = 0; row < row_count(); row += 1 + row_count() / kRowsTried)
    chosen.push_back(row);
  const RowSubset tried = data_.rows.take(chosen);
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    std::feclearexcept(FE_UNDERFLOW | FE_OVERFLOW);
    std::vector<double> registers = program.scalars<double>(as_span(inputs));
    run_row<double>(program, tried.rows(), row, registers);
    if (std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) == 0) return false;
  }
  return true;
}

}  // namespace talweg
