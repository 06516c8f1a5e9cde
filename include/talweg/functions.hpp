// Derivatives and minima of C++ functions. The variable x may be a number, a std::vector, a
// std::array, or an Eigen vector or matrix. The function may be
//   - generic, such as [](const auto& x) { ... }, and is then differentiated exactly;
//   - of plain doubles, and then gets finite differences;
//   - double f(const X& x, X& gradient), which brings its own gradient.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numeric>
#include <string_view>
#include <type_traits>
#include <vector>

#include "talweg/constraints.hpp"
#include "talweg/detail/adapt.hpp"
#include "talweg/detail/curve_function.hpp"

namespace talweg {

template <class X>
struct Differentiated {
  double value;
  X gradient;
  X error;        ///< Of each component under the adaptive scheme, and otherwise 0.
  Scheme scheme;  ///< The one that was used.
};

/// A result whose `x` has the shape of the start.
template <class X, class Base = Result>
struct Solution : Base {
  X x;
};

namespace detail {

template <class X>
struct PlainOf {
  using type = std::vector<double>;
};
template <Shaped X>
struct PlainOf<X> {
  using type = Holding<X, double>;
};
template <class X>
using Plain = typename PlainOf<X>::type;

/// Calls `action(function, x as doubles)`, whose result must convert to R.
template <class R, class F, class X, class Action>
R with_scalar_function(F& f, const X& x, const Action& action) {
  static_assert(
      ScalarCallable<F, X>,
      "talweg: the function must take the point's type (a number, std::vector, std::array or "
      "Eigen object) by value or const reference, and return one number");
  if constexpr (ScalarCallable<F, X>) {
    const Plain<X> point = converted<double>(x);
    return action(scalar_function(f, point), point);
  } else {
    return {};
  }
}

template <class R, class F, class X, class Action>
R with_vector_function(F& f, const X& x, const Action& action) {
  static_assert(
      VectorCallable<F, X>,
      "talweg: the function must take the point's type (a number, std::vector, std::array or "
      "Eigen object) by value or const reference, and return a vector of numbers");
  if constexpr (VectorCallable<F, X>) {
    const Plain<X> point = converted<double>(x);
    return action(vector_function(f, point), point);
  } else {
    return {};
  }
}

template <class F, class X>
Solution<Plain<X>> optimize(Goal goal, F& f, const X& start, const Options& options) {
  using Answer = Solution<Plain<X>>;
  return with_scalar_function<Answer>(f, start, [&](const auto& function, const auto& point) {
    Result result = solve_function(goal, function, flat(point), options);
    auto x = shaped_like(point, result.parameters);
    return Answer{std::move(result), std::move(x)};
  });
}

inline Eigen::MatrixXd matrix_from(const std::vector<double>& cells, std::size_t rows,
                                   std::size_t columns) {
  return Eigen::Map<const Eigen::MatrixXd>(cells.data(), static_cast<Eigen::Index>(rows),
                                           static_cast<Eigen::Index>(columns));
}

}  // namespace detail

/// The gradient, in the shape of x.
template <class F, class X = std::vector<double>>
detail::Plain<X> gradient(F&& f, const X& x, const DiffOptions& options = {}) {
  return detail::with_scalar_function<detail::Plain<X>>(
      f, x, [&](const auto& function, const auto& point) {
        return detail::shaped_like(
            point, detail::gradient_of(function, detail::flat(point), options).slopes);
      });
}

/// The value and the gradient, with how they were obtained.
template <class F, class X = std::vector<double>>
Differentiated<detail::Plain<X>> differentiate(F&& f, const X& x, const DiffOptions& options = {}) {
  using Answer = Differentiated<detail::Plain<X>>;
  return detail::with_scalar_function<Answer>(f, x, [&](const auto& function, const auto& point) {
    detail::Slopes found = detail::gradient_of(function, detail::flat(point), options);
    found.errors.resize(found.slopes.size());
    return Answer{found.values[0], detail::shaped_like(point, found.slopes),
                  detail::shaped_like(point, found.errors), found.scheme};
  });
}

template <class F>
double derivative(F&& f, double x, const DiffOptions& options = {}) {
  return gradient(f, x, options);
}

/// By one variable; those of a matrix are numbered as it stores them.
template <class F, class X = std::vector<double>>
double partial(F&& f, const X& x, std::size_t variable, const DiffOptions& options = {}) {
  return detail::with_scalar_function<double>(f, x, [&](const auto& function, const auto& point) {
    return detail::partial_of(function, detail::flat(point), variable, options);
  });
}

/// One row for each output of f, and one column for each variable.
template <class F, class X = std::vector<double>>
Eigen::MatrixXd jacobian(F&& f, const X& x, const DiffOptions& options = {}) {
  return detail::with_vector_function<Eigen::MatrixXd>(
      f, x, [&](const auto& function, const auto& point) {
        const detail::Slopes found = detail::jacobian_of(function, detail::flat(point), options);
        return detail::matrix_from(found.slopes, found.values.size(), detail::flat(point).size());
      });
}

template <class F, class X = std::vector<double>>
Eigen::MatrixXd hessian(F&& f, const X& x, const DiffOptions& options = {}) {
  return detail::with_scalar_function<Eigen::MatrixXd>(
      f, x, [&](const auto& function, const auto& point) {
        const auto values = detail::flat(point);
        return detail::matrix_from(detail::hessian_of(function, values, options), values.size(),
                                   values.size());
      });
}

/// Compares the gradient that f brings with adaptive differences of its value.
template <class F, class X = std::vector<double>>
GradientCheck check_gradient(F&& f, const X& x) {
  return detail::with_scalar_function<GradientCheck>(
      f, x, [](const auto& function, const auto& point) {
        return detail::check_gradient_of(function, detail::flat(point));
      });
}

/// Bad arguments throw InputError, and whatever f throws passes through. A run that reaches no
/// minimum is not an error: see the result's `status` and `message`.
template <class F, class X = std::vector<double>>
requires(!std::is_convertible_v<F, std::string_view>) Solution<detail::Plain<X>> minimize(
    F&& f, const X& start, const Options& options = {}) {
  return detail::optimize(Goal::minimum, f, start, options);
}

template <class F, class X = std::vector<double>>
requires(!std::is_convertible_v<F, std::string_view>) Solution<detail::Plain<X>> maximize(
    F&& f, const X& start, const Options& options = {}) {
  return detail::optimize(Goal::maximum, f, start, options);
}

/// Finds where f, which returns a number or a vector, is zero.
template <class F, class X = std::vector<double>>
requires(!std::is_convertible_v<F, std::string_view>) Solution<detail::Plain<X>> solve(
    F f, const X& start, Options options = {}) {
  const detail::Plain<X> point = detail::converted<double>(start);
  options.subject_to.insert(options.subject_to.begin(), equals(std::move(f), 0, point));
  Result result = detail::solve_function(Goal::root, {}, detail::flat(point), options);
  auto x = detail::shaped_like(point, result.parameters);
  return {std::move(result), std::move(x)};
}

/// Minimises a mean over `row_count` rows. `f(x, rows)` gives it for the rows whose numbers are in
/// a std::span<const std::size_t>: all of them, or under Options::batch a few at a time.
template <class F, class X = std::vector<double>>
Solution<detail::Plain<X>> minimize_mean(F&& f, const X& start, std::size_t row_count,
                                         const Options& options = {}) {
  if (row_count == 0) throw InputError("there are no rows");
  const detail::Plain<X> model = detail::converted<double>(start);
  std::vector<std::size_t> all(row_count);
  std::iota(all.begin(), all.end(), 0);
  detail::ScalarFunction function = detail::mean_function(f, model, all);
  function.rows = row_count;
  function.on_rows = [&](detail::RowNumbers rows) { return detail::mean_function(f, model, rows); };
  Result result = detail::solve_function(Goal::minimum, function, detail::flat(model), options);
  auto x = detail::shaped_like(model, result.parameters);
  return {std::move(result), std::move(x)};
}

/// Minimises the sum of the squares of the vector that `residuals` returns. The result has that
/// vector as its `residuals`.
template <class F, class X = std::vector<double>>
Solution<detail::Plain<X>, FitResult> least_squares(F&& residuals, const X& start,
                                                    const Options& options = {}) {
  using Answer = Solution<detail::Plain<X>, FitResult>;
  return detail::with_vector_function<Answer>(
      residuals, start, [&](const auto& function, const auto& point) {
        auto x = point;
        FitResult result = detail::fit_residuals(function, detail::flat(x), options);
        return Answer{std::move(result), std::move(x)};
      });
}

/// Fits `curve(x, row)`, the prediction for a row of the data, to the column "y". The options name
/// the parameters x[0], x[1], ...
template <class F, class X = std::vector<double>>
requires(!std::is_convertible_v<F, std::string_view>) Solution<detail::Plain<X>, FitResult> fit(
    F&& curve, const X& start, const Columns& data, const FitOptions& options = {}) {
  const detail::Plain<X> model = detail::converted<double>(start);
  detail::CurveFunction function;
  function.on_rows = [&](std::span<const std::size_t> rows) {
    return detail::row_function(curve, model, {rows.begin(), rows.end()});
  };
  detail::Plain<X> x = model;
  FitResult result = detail::fit_by_position(std::move(function), detail::flat(x), data, options);
  return {std::move(result), std::move(x)};
}

}  // namespace talweg
