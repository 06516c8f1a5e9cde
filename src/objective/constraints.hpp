// What the solvers know of constraints: functions of the variables, each between two limits.
#pragma once

#include "formula/relations.hpp"
#include "objective/called_constraint.hpp"
#include "objective/sparse_expressions.hpp"

namespace talweg {

/// Constraints on numbered variables, while they are being collected.
struct ConstraintList {
  struct Called {
    CalledConstraint constraint;
    std::string text;
  };

  Graph graph;
  std::vector<Condition> conditions;
  std::vector<Called> called;

  /// Copies conditions from their own graph, with `leaf` for each of its parameters, and with
  /// `suffix` after their texts.
  void add(const Graph& source, std::span<const Condition> some,
           const std::function<NodeId(const Node&)>& leaf, std::string_view suffix = "");
  /// Adds the functions among the options' constraints. Each is called at the
  /// start, to count its outputs.
  void add_functions(const Options& options, const Vector& start,
                     std::span<const std::string> names);
};

/// The texts among the options' constraints, as one.
std::string constraint_text(const Options& options);

/// Threads may share one, unless it calls a function that is not safe for that.
class Constraints {
 public:
  /// Throws an InputError for limits that are wrong.
  explicit Constraints(ConstraintList list);

  [[nodiscard]] const ConstraintList& list() const { return list_; }
  [[nodiscard]] Index size() const { return limits_.low.size(); }
  [[nodiscard]] const Box& limits() const { return limits_; }
  [[nodiscard]] const std::string& text(Index row) const { return texts_[row]; }
  [[nodiscard]] bool is_linear(Index row) const { return is_linear_[row]; }
  [[nodiscard]] bool may_have_kinks() const { return may_have_kinks_; }
  /// If not, their curvature takes a call for each variable.
  [[nodiscard]] bool has_hessian() const;
  [[nodiscard]] bool has_exact_slopes() const;

  /// How far each value is above its limits, or below them if negative.
  [[nodiscard]] Vector violations(const Vector& values) const {
    return values - limits_.project(values);
  }

  [[nodiscard]] Vector values(const Vector& x) const;
  [[nodiscard]] ConstraintValues values_and_slopes(const Vector& x, const Box& box) const;
  /// As in CalledConstraint.
  void add_hessian(const Vector& x, const Box& box, const Vector& sizes, const Vector& weights,
                   Triplets& hessian) const;

  /// As in Objective.
  [[nodiscard]] std::unique_ptr<Constraints> smoothed(const Vector& x, const Vector& lengths,
                                                      double width) const;

 private:
  ConstraintList list_;
  SparseExpressions expressions_;
  Box limits_;
  std::vector<std::string> texts_;
  std::vector<bool> is_linear_;
  bool may_have_kinks_;
};

/// Null for an empty list. Throws an InputError if the options' methods cannot keep to them.
std::shared_ptr<const Constraints> make_constraints(ConstraintList list, const Options& options,
                                                    Goal goal = Goal::minimum);

}  // namespace talweg
