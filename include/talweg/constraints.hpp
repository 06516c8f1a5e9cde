// Constraints that are C++ functions, for Options::subject_to. A function returns one number or a
// vector of them, and is differentiated exactly if it is generic. It gets the variables as an Eigen
// vector, or else in the shape of `like`, which is usually the start.
#pragma once

#include <Eigen/Core>
#include <limits>
#include <memory>
#include <vector>

#include "talweg/detail/adapt.hpp"

namespace talweg {
namespace detail {

/// Stands for a vector with as many elements as there are variables.
struct AnyVector {};

template <class F>
concept TakesStdVector = !Generic<F> && std::is_invocable_v<F&, const std::vector<double>&>;

template <class F, class X>
auto shape_for(const X& like, std::size_t size) {
  if constexpr (!std::same_as<X, AnyVector>) {
    auto shape = converted<double>(like);
    if (flat(shape).size() != size)
      throw InputError("a constraint's shape has not as many numbers as the start");
    return shape;
  } else if constexpr (TakesStdVector<F>) {
    return std::vector<double>(size);
  } else {
    return Eigen::VectorXd(Eigen::VectorXd::Zero(static_cast<Eigen::Index>(size)));
  }
}

/// The result owns copies of its arguments.
template <class F, class X>
VectorFunction constrained_outputs(F function, const X& like) {
  using Model = decltype(shape_for<F>(like, 0));
  static_assert(GivesScalar<F, Model> || VectorCallable<F, Model>,
                "talweg: a constraint must return a number or a vector of numbers");
  const auto f = std::make_shared<F>(std::move(function));
  VectorFunction outputs;
  outputs.values = [f, like](Input x) -> std::vector<double> {
    const Model model = shape_for<F>(like, x.size());
    if constexpr (GivesScalar<F, Model>) {
      return {scalar_function(*f, model).value(x)};
    } else {
      return vector_function(*f, model).values(x);
    }
  };
  if constexpr (RecordsScalar<F, Model>) {
    outputs.jacobian = [f, like](Input x, std::vector<double>& slopes) -> std::vector<double> {
      slopes.resize(x.size());
      return {record_gradient(*f, shape_for<F>(like, x.size()), x, slopes)};
    };
  } else if constexpr (RecordsVector<F, Model>) {
    outputs.sparse_jacobian = [f, like](Input x, SparseJacobian& slopes) {
      const Model model = shape_for<F>(like, x.size());
      return vector_function(*f, model).sparse_jacobian(x, slopes);
    };
  }
  return outputs;
}

}  // namespace detail

/// low <= f(x) <= high
template <class F, class X = detail::AnyVector>
Constraint between(double low, F f, double high, const X& like = {}) {
  return Constraint(std::make_shared<const detail::ConstraintFunction>(detail::ConstraintFunction{
      .outputs = detail::constrained_outputs(std::move(f), like), .low = {low}, .high = {high}}));
}

template <class F, class X = detail::AnyVector>
Constraint at_most(F f, double high, const X& like = {}) {
  return between(-std::numeric_limits<double>::infinity(), std::move(f), high, like);
}

template <class F, class X = detail::AnyVector>
Constraint at_least(F f, double low, const X& like = {}) {
  return between(low, std::move(f), std::numeric_limits<double>::infinity(), like);
}

template <class F, class X = detail::AnyVector>
Constraint equals(F f, double value, const X& like = {}) {
  return between(value, std::move(f), value, like);
}

}  // namespace talweg
