#include "infer/derived.hpp"

#include <algorithm>
#include <numeric>

#include "formula/differentiate.hpp"
#include "formula/structure.hpp"
#include "infer/profile.hpp"

namespace talweg {
namespace {

/// A quantity of undetermined parameters is determined if it is level along all that they can do
/// at no cost, as a*b is in a*b*x.
bool is_estimable(Vector gradient, const std::vector<Index>& places,
                  const Uncertainty& uncertainty) {
  constexpr double kLevel = 1e-6;  // Of the terms that cancel: the error of a null direction.
  for (Index i = 0; i < gradient.size(); ++i)
    gradient(i) *= uncertainty.undetermined[places[i]] ? 1 : 0;
  if (gradient.isZero(0)) return true;
  // The directions within a block are not known.
  if (uncertainty.root.own.size() > 0 || uncertainty.null_directions.cols() == 0) return false;
  const Matrix null = uncertainty.null_directions(places, Eigen::all).transpose();
  return (null * gradient).cwiseAbs().sum() <=
         kLevel * (null.cwiseAbs() * gradient.cwiseAbs()).sum();
}

}  // namespace

DerivedQuantities::DerivedQuantities(const Model& model, bool hessians) {
  if (model.derived.empty()) return;
  Graph graph = model.graph;
  const std::size_t count = model.parameters.size();
  for (const auto& [name, value] : model.derived) {
    const std::vector<std::size_t> parameters = leaves_of(graph, {&value, 1}, Op::parameter);
    std::vector<NodeId> outputs{value};
    const auto add_slopes_of = [&](NodeId node) {
      const std::vector<NodeId> slopes = differentiate(graph, node, count);
      for (const std::size_t i : parameters) outputs.push_back(slopes[i]);
    };
    add_slopes_of(value);
    for (std::size_t k = 0; hessians && k < parameters.size(); ++k) add_slopes_of(outputs[1 + k]);
    quantities_.push_back({name, parameters, compile(graph, outputs, Program::Form::exact)});
  }
}

Point DerivedQuantities::evaluate(const Compiled& quantity, const std::vector<Index>& places,
                                  const Vector& x, Need need) {
  const Vector outputs = to_vector(evaluate_scalar(quantity.program, as_span(Vector(x(places)))));
  std::vector<Index> used;
  for (const std::size_t i : quantity.parameters) used.push_back(places[i]);
  const Index count = std::ssize(used);
  Point point{.x = x, .value = outputs(0), .gradient = Vector::Zero(x.size())};
  point.gradient(used) = outputs.segment(1, count);
  if (need != Need::hessian) return point;
  Matrix hessian = Matrix::Zero(x.size(), x.size());
  hessian(used, used) = outputs.tail(count * count).reshaped(count, count);
  point.hessian = {Curvature::Form::hessian, std::move(hessian)};
  return point;
}

std::vector<DerivedQuantity> DerivedQuantities::unknown() const {
  std::vector<DerivedQuantity> all;
  for (const Compiled& quantity : quantities_)
    all.push_back({quantity.name, kNaN, kNaN, {kNaN, kNaN}, {kNaN, kNaN}});
  return all;
}

std::vector<DerivedQuantity> DerivedQuantities::estimate(const Problem& problem, const Joint& joint,
                                                         std::size_t group, const Run& run,
                                                         const Uncertainty& uncertainty,
                                                         Work& work) const {
  std::vector<DerivedQuantity> all = unknown();
  if (all.empty() || !std::isfinite(run.objective)) return all;
  const std::vector<Index> places = joint.places(group);
  // One group's own are enough for the value and the error, whose time must not grow with the
  // groups.
  std::vector<Index> in_order(places.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  Vector parameters(places.size());
  for (Index i = 0; i < parameters.size(); ++i) parameters(i) = run.parameters[places[i]];

  for (std::size_t k = 0; k < all.size(); ++k) {
    const Point own = evaluate(quantities_[k], in_order, parameters, Need::gradient);
    DerivedQuantity& found = all[k];
    found.value = own.value;
    if (uncertainty.root.empty() || !is_estimable(own.gradient, places, uncertainty)) continue;
    const Matrix root = uncertainty.root.rows(places);
    const double error = length_of(root.transpose() * own.gradient);
    // A parameter on a bound has no error, and so gives none to what is made of it alone.
    const bool has_errors = std::ranges::any_of(quantities_[k].parameters, [&](std::size_t i) {
      return uncertainty.undetermined[places[i]] ||
             !std::isnan(uncertainty.standard_errors(places[i]));
    });
    if (!std::isfinite(error) || !has_errors) continue;
    found.standard_error = error;
    found.interval = {own.value, own.value};
    if (error == 0) continue;

    const bool is_profiled =
        problem.options.profile && can_profile(joint) && !problem.monitor.stopped();
    Vector covariances;
    if (is_profiled || uncertainty.widths.depend_on_quantity()) {
      covariances = Vector::Zero(joint.size());
      for (const std::size_t i : quantities_[k].parameters)
        covariances += own.gradient(static_cast<Index>(i)) * uncertainty.root.column(places[i]);
    }
    const auto [critical, rise] = uncertainty.widths.of(covariances);
    found.interval = {own.value - critical * error, own.value + critical * error};
    if (!is_profiled) continue;

    const Vector best = to_vector(run.parameters);
    const Vector reach = critical / error * covariances;
    const Profile profile{problem, joint, best, run.objective, rise};
    found.profile_interval = profile.interval(
        [&](const Vector& x, Need need) { return evaluate(quantities_[k], places, x, need); },
        reach, work);
  }
  return all;
}

std::vector<DerivedQuantity> DerivedQuantities::shared_among(std::vector<DerivedQuantity> all,
                                                             const Problem& problem) const {
  std::vector<DerivedQuantity> shared;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (std::ranges::all_of(quantities_[k].parameters,
                            [&](std::size_t i) { return problem.is_shared[i]; }))
      shared.push_back(std::move(all[k]));
  }
  return shared;
}

}  // namespace talweg
