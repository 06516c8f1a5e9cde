#include "objective/function_rows.hpp"

#include <algorithm>

#include "objective/objective.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

/// An amplitude may end far under the size of its start. A table of noise on that scale would show
/// the rounding of its own far larger values.
Vector noise_scales(const DifferenceScheme& scheme, const Vector& x) {
  constexpr double kOverValue = 1e6;  // A narrow table then moves it by a hundredth.
  const Vector scales = scheme.scales(x);
  return (x.array() != 0).select(scales.cwiseMin(kOverValue * x.cwiseAbs()), scales);
}

}  // namespace

FunctionRows::FunctionRows(const Model& model, const Box& box, Rows rows)
    : ChangedRows(std::move(rows)), model_(model), box_(box) {
  const detail::CurveFunction& curve = *model.function->function;
  const std::span<const double> numbers = unchanged().column(model.function->number_column);
  function_ = curve.on_rows(std::vector<std::size_t>(numbers.begin(), numbers.end()));
  if (model.sigma && count() > 0)
    weight_ = root_mean_square(
        1 / to_vector(unchanged().column(model.graph[*model.sigma].index)).array());
  const NameIndex index(curve.parameters);
  all_parameters_.resize(curve.parameters.size());
  for (const auto& [name, value] : model.fixed)
    all_parameters_[index.at(name, Option::fix)] = value;
  for (const std::string& name : model.parameters) places_.push_back(index.at(name, Option::start));
}

std::vector<double> FunctionRows::with_fixed(std::span<const double> parameters) const {
  std::vector<double> all = all_parameters_;
  for (std::size_t j = 0; j < places_.size(); ++j) all[places_[j]] = parameters[j];
  return all;
}

std::vector<double> FunctionRows::values_at(std::span<const double> parameters) const {
  ++calls_;
  std::vector<double> values = function_.values(with_fixed(parameters));
  refuse_if(values.size() != count(), "the function must always return {} values, but gave {}",
            count(), values.size());
  return values;
}

void FunctionRows::add_slopes(Call& call) const {
  if (function_.jacobian) {
    ++calls_;
    std::vector<double> all;
    call.values = function_.jacobian(with_fixed(call.parameters), all);
    refuse_if(
        call.values.size() != count() || all.size() != count() * all_parameters_.size(),
        "the function must always return {} values, and its Jacobian must have a row for each "
        "and a column for each parameter",
        count());
    for (const std::size_t place : places_) {
      const std::span<const double> column = std::span(all).subspan(place * count(), count());
      call.slopes.insert(call.slopes.end(), column.begin(), column.end());
    }
    return;
  }
  if (call.values.empty()) call.values = values_at(call.parameters);
  if (!to_vector(call.values).allFinite()) {
    call.slopes.assign(count() * places_.size(), kNaN);
    return;
  }
  const Vector x = to_vector(call.parameters);
  call.slopes = to_std(differences(x).slopes(x, to_vector(call.values)).reshaped());
}

DifferenceScheme FunctionRows::differences(const Vector& x) const {
  const std::scoped_lock lock(mutex_);
  const auto values = [this](const Vector& at) {
    return to_vector(values_at(as_span(at))).array().eval();
  };
  if (!differences_) differences_.emplace(values, box_, x);
  return *differences_;
}

bool FunctionRows::jumps_beside(std::span<const double> parameters) const {
  const Vector x = to_vector(parameters);
  const DifferenceScheme scheme = differences(x);
  const double size =
      root_mean_square(to_vector(call_at(parameters, /*with_slopes=*/false)->values));
  return measure_jump(scheme.function(), x, scheme.scales(x), box_, kInfinity) >
         std::max(kWellAboveNoise * noise_, kEightDigits * size);
}

bool FunctionRows::calibrate(std::span<const double> parameters, bool in_trouble) const {
  constexpr double kRounding = 1e-13;  // What a long calculation in doubles may lose.
  const Vector x = to_vector(parameters);
  DifferenceScheme scheme = differences(x);
  if (!in_trouble && (function_.jacobian || scheme.is_calibrated())) return false;
  const Eigen::ArrayXd values = to_vector(call_at(parameters, /*with_slopes=*/false)->values);
  const double size = root_mean_square(values);
  if (!std::isfinite(size)) return false;

  const double known = std::max(kEpsilon * size, noise_.load());
  const Vector scales = noise_scales(scheme, x);
  double noise = measure_noise(scheme.function(), x, scales, box_,
                               in_trouble ? Spacing::wide : Spacing::narrow, known);
  constexpr double kOverResiduals = 30;  // A model's values, if it fits to a few percent.
  const double level = model_.function->function->gives_residuals ? kOverResiduals * size : size;
  if (in_trouble) noise = std::max(noise, measure_jump(scheme.function(), x, scales, box_, level));
  const bool is_noisier = noise > std::max(kWellAboveNoise * known, kRounding * size);
  if (is_noisier) {
    noise_ = noise;
    relative_noise_ = size > noise ? noise / size : 1;
  }
  if (function_.jacobian) return is_noisier;
  scheme.calibrate(x, values, noise);
  const std::scoped_lock lock(mutex_);
  differences_ = std::move(scheme);
  last_call_ = nullptr;
  return true;
}

std::shared_ptr<const FunctionRows::Call> FunctionRows::call_at(std::span<const double> parameters,
                                                                bool with_slopes) const {
  Call call{{parameters.begin(), parameters.end()}};
  {
    const std::scoped_lock lock(mutex_);
    if (last_call_ && last_call_->parameters == call.parameters) {
      if (!with_slopes || !last_call_->slopes.empty()) return last_call_;
      call.values = last_call_->values;
    }
  }
  if (with_slopes) {
    add_slopes(call);
  } else {
    call.values = values_at(parameters);
  }
  const std::scoped_lock lock(mutex_);
  return last_call_ = std::make_shared<const Call>(std::move(call));
}

ChangedRows::Changed FunctionRows::with_columns_of(std::shared_ptr<const Call> call) const {
  Changed now{unchanged(), call->parameters};
  now.inputs.push_back(0);
  now.rows.columns.push_back(call->values.data());
  for (std::size_t first = 0; first < call->slopes.size(); first += count())
    now.rows.columns.push_back(&call->slopes[first]);
  now.cells = std::move(call);
  return now;
}

ChangedRows::Changed FunctionRows::changed(const Program& program,
                                           std::span<const double> parameters) const {
  std::size_t last_read = 0;
  for (const Program::Input& column : program.columns)
    last_read = std::max<std::size_t>(last_read, column.index);
  const std::size_t value_column = model_.function->value_column;
  if (last_read < value_column) return {unchanged(), {parameters.begin(), parameters.end()}};
  return with_columns_of(call_at(parameters.first(places_.size()), last_read > value_column));
}

FunctionRows::Linearised FunctionRows::linearised(std::span<const double> parameters) const {
  ++calls_;
  detail::SparseJacobian jacobian;
  Call call{{parameters.begin(), parameters.end()},
            function_.sparse_jacobian(parameters, jacobian)};
  refuse_if(call.values.size() != count() || jacobian.starts.size() != count() + 1,
            "the function must always return {} values, and its Jacobian must have a row for each",
            count());
  return {with_columns_of(std::make_shared<const Call>(std::move(call))), std::move(jacobian)};
}

}  // namespace talweg
