// Turns a user's callable into the flat functions of callable.hpp.
#pragma once

#include <concepts>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "talweg/detail/callable.hpp"
#include "talweg/detail/shape.hpp"
#include "talweg/detail/sparse_sweep.hpp"

namespace talweg::detail {

/// Eigen claims to convert between any two matrices, so a callable with one fixed signature must
/// not even be asked whether it takes Var.
template <class F>
concept Generic = std::is_class_v<F> && !requires {
  &F::operator();
};

template <class F, class X, class T>
using Returned = std::remove_cvref_t<std::invoke_result_t<F&, const Holding<X, T>&>>;

template <class F, class X>
concept BringsGradient = std::is_invocable_r_v<double, F&, const X&, X&>;

template <class F, class X>
concept RecordsScalar = Generic<F> && std::same_as<Returned<F, X, Var>, Var>;

template <class F, class X>
concept GivesScalar = std::is_arithmetic_v<Returned<F, X, double>>;

template <class F, class X>
concept ScalarCallable = Shaped<X> &&(BringsGradient<F, Holding<X, double>> || GivesScalar<F, X>);

template <class F, class X>
concept RecordsVector = Generic<F> && std::same_as<typename Returned<F, X, Var>::value_type, Var>;

template <class F, class X>
concept VectorCallable = Shaped<X> && Shaped<Returned<F, X, double>> && !GivesScalar<F, X>;

/// The variables of a new recording, in the shape of `model`.
template <class X>
Holding<X, Var> recorded_variables(const X& model, Input x, const Tape::Recording& recording) {
  auto variables = Shape<X>::template like<Var>(model);
  const std::span<Var> elements = flat(variables);
  for (std::size_t i = 0; i < x.size(); ++i) elements[i] = Var(x[i], recording.slot_of(i));
  return variables;
}

/// Returns the value.
template <class F, class X>
double record_gradient(F&& f, const X& model, Input x, std::span<double> gradient) {
  const Tape::Recording recording(x.size());
  const Var result = f(recorded_variables(model, x, recording));
  const std::span<const double> slopes = recording.sweep_back(result.slot());
  std::copy(slopes.begin(), slopes.end(), gradient.begin());
  return result.value();
}

/// A point and a gradient that are kept between calls, since large ones are costly to allocate.
template <class X>
class SpareArguments {
 public:
  using Pair = std::unique_ptr<std::pair<X, X>>;

  Pair take(const X& model) {
    const std::scoped_lock lock(mutex_);
    return spare_ ? std::move(spare_) : std::make_unique<std::pair<X, X>>(model, model);
  }

  void give_back(Pair pair) {
    const std::scoped_lock lock(mutex_);
    spare_ = std::move(pair);
  }

 private:
  std::mutex mutex_;
  Pair spare_;
};

/// The result refers to `f` and `model`.
template <class F, class X>
ScalarFunction scalar_function(F& f, const X& model) {
  ScalarFunction function;
  if constexpr (BringsGradient<F, X>) {
    function.gradient = [&, spare = std::make_shared<SpareArguments<X>>()](
                            Input x, std::span<double> gradient) -> double {
      auto arguments = spare->take(model);
      auto& [point, slopes] = *arguments;
      std::copy(x.begin(), x.end(), flat(point).begin());
      std::fill(flat(slopes).begin(), flat(slopes).end(), 0.0);
      const double value = f(std::as_const(point), slopes);
      if (flat(slopes).size() != x.size())
        throw InputError("the function changed the size of its gradient");
      std::copy(flat(slopes).begin(), flat(slopes).end(), gradient.begin());
      spare->give_back(std::move(arguments));
      return value;
    };
    function.value = [&](Input x) -> double {
      X unused = shaped_like(model, x);
      return f(shaped_like(model, x), unused);
    };
  } else {
    function.value = [&](Input x) -> double { return f(shaped_like(model, x)); };
    if constexpr (RecordsScalar<F, X>) {
      function.is_recorded = true;
      function.gradient = [&](Input x, std::span<double> gradient) {
        return record_gradient(f, model, x, gradient);
      };
    }
  }
  return function;
}

using RowNumbers = std::span<const std::size_t>;

template <class F, class X>
using ReturnedOnRows =
    std::remove_cvref_t<std::invoke_result_t<F&, const Holding<X, Var>&, RowNumbers>>;

template <class F, class X>
concept RecordsMean = Generic<F> && std::same_as<ReturnedOnRows<F, X>, Var>;

/// `f(x, rows)` as a function of x. The result refers to all three arguments.
template <class F, class X>
ScalarFunction mean_function(F& f, const X& model, RowNumbers rows) {
  ScalarFunction function;
  function.value = [&f, &model, rows](Input x) -> double { return f(shaped_like(model, x), rows); };
  if constexpr (RecordsMean<F, X>) {
    function.is_recorded = true;
    function.gradient = [&f, &model, rows](Input x, std::span<double> gradient) {
      return record_gradient([&](const auto& at) { return f(at, rows); }, model, x, gradient);
    };
  }
  return function;
}

/// Sweeps once for each variable or once for each output, whichever are fewer.
inline std::vector<double> read_jacobian(const Tape::Recording& recording,
                                         std::span<const Var> outputs,
                                         std::vector<double>& jacobian) {
  const std::size_t variables = recording.variable_count();
  const std::size_t rows = outputs.size();
  jacobian.resize(rows * variables);
  if (variables <= rows) {
    for (std::size_t j = 0; j < variables; ++j) {
      const double* tangents = recording.sweep_forward(j);
      for (std::size_t i = 0; i < rows; ++i) jacobian[j * rows + i] = tangents[outputs[i].slot()];
    }
  } else {
    for (std::size_t i = 0; i < rows; ++i) {
      const std::span<const double> slopes = recording.sweep_back(outputs[i].slot());
      for (std::size_t j = 0; j < variables; ++j) jacobian[j * rows + i] = slopes[j];
    }
  }
  std::vector<double> values(rows);
  std::transform(outputs.begin(), outputs.end(), values.begin(), value_of);
  return values;
}

inline std::vector<double> read_jacobian(const Tape::Recording& recording,
                                         std::span<const Var> outputs, SparseJacobian& jacobian) {
  SparseSweep sweep(recording);
  double products = 0;
  for (std::size_t i = 0; i < outputs.size() && products <= jacobian.most_products; ++i) {
    sweep.add_row(outputs[i].slot(), jacobian);
    const auto length = static_cast<double>(jacobian.starts[i + 1] - jacobian.starts[i]);
    products += length * length;
  }
  std::vector<double> values(outputs.size());
  std::transform(outputs.begin(), outputs.end(), values.begin(), value_of);
  return values;
}

template <class F, class X>
VectorFunction vector_function(F& f, const X& model) {
  VectorFunction function;
  // The argument is named, because a returned Eigen expression may still refer to it.
  function.values = [&](Input x) {
    const X argument = shaped_like(model, x);
    const auto outputs = converted<double>(f(argument));
    return std::vector<double>(flat(outputs).begin(), flat(outputs).end());
  };
  if constexpr (RecordsVector<F, X>) {
    const auto record = [&](Input x, auto& jacobian) {
      const Tape::Recording recording(x.size());
      const auto argument = recorded_variables(model, x, recording);
      const auto outputs = converted<Var>(f(argument));
      return read_jacobian(recording, flat(outputs), jacobian);
    };
    function.jacobian = record;
    function.sparse_jacobian = record;
  }
  return function;
}

template <class F, class X>
concept RecordsRow = Generic<F> && std::same_as < std::remove_cvref_t < std::invoke_result_t < F&,
        const Holding<X, Var>
&, std::size_t >>, Var > ;

/// The values of `f(x, row)` on each of the rows. The result refers to `f` and `model`.
template <class F, class X>
VectorFunction row_function(F& f, const X& model, const std::vector<std::size_t>& rows) {
  VectorFunction function;
  function.values = [&f, &model, rows](Input x) {
    const X argument = shaped_like(model, x);
    std::vector<double> values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = f(argument, rows[i]);
    return values;
  };
  if constexpr (RecordsRow<F, X>) {
    function.jacobian = [&f, &model, rows](Input x, std::vector<double>& jacobian) {
      const Tape::Recording recording(x.size());
      const auto argument = recorded_variables(model, x, recording);
      std::vector<Var> outputs(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) outputs[i] = f(argument, rows[i]);
      return read_jacobian(recording, outputs, jacobian);
    };
  }
  return function;
}

}  // namespace talweg::detail
