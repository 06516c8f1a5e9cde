#include "start/natural.hpp"

#include <algorithm>
#include <numbers>

#include "formula/differentiate.hpp"
#include "formula/structure.hpp"
#include "kernel/block_runner.hpp"

namespace talweg {
namespace {

/// For each parameter that shifts an angle equally in all rows, the shift that makes a full turn.
Vector phase_periods(Graph& graph, NodeId prediction, const Vector& x) {
  Vector periods = Vector::Zero(x.size());
  for (const NodeId id : graph.reachable(prediction)) {
    const Node node = graph[id];
    if (node.op != Op::sin && node.op != Op::cos) continue;
    const std::vector<NodeId> slopes = differentiate(graph, node.arguments[0], x.size());
    for (Index i = 0; i < x.size(); ++i) {
      if (graph[slopes[i]].uses_columns || periods(i) != 0) continue;
      const double slope =
          evaluate_scalar(compile(graph, {&slopes[i], 1}, Program::Form::exact), as_span(x))
              .front();
      if (std::isnormal(slope)) periods(i) = 2 * std::numbers::pi / std::abs(slope);
    }
  }
  return periods;
}

class Symmetries {
 public:
  Symmetries(const Model& model, const SeparableModel& separable, const Rows& rows,
             const std::vector<bool>& kept, Vector x)
      : graph_(model.graph), separable_(separable), rows_(rows), kept_(kept), best_(std::move(x)) {
    program_ = compile(graph_, {&model.prediction, 1}, Program::Form::exact);
    periods_ = phase_periods(graph_, model.prediction, best_);
    terms_ = parameters_by_term(graph_, model.prediction, best_.size());
    curve_ = curve_at(best_);

    // The linear parameters are fitted to the curve itself, so that any loss is served.
    const std::size_t response = graph_[model.response].index;
    target_ = rows;
    target_.columns[response] = curve_.data();
  }

  Vector find() {
    const LocalRows target_rows(target_);
    const FitRows target(separable_.whole, target_rows, {});
    ProjectedObjective projection(separable_, target);
    const auto attempt = [&](Vector x) {
      if (!std::isfinite(projection.solve_linear(x)) || sign_penalty(x) >= sign_penalty(best_) ||
          !gives_same_curve(x))
        return false;
      best_ = std::move(x);
      return true;
    };
    constexpr std::size_t kMostForPairs = 24;  // The cost grows with the square.
    const std::vector<Index>& nonlinear = separable_.nonlinear;
    for (const Index i : nonlinear) {
      if (best_(i) >= 0 || periods_(i) > 0 || attempt(flipped(best_, i))) continue;
      for (const Index j : nonlinear) {
        if (j != i && nonlinear.size() <= kMostForPairs && attempt(flipped(flipped(best_, i), j)))
          break;
      }
    }
    for (const Index i : nonlinear) {
      if (periods_(i) == 0 || kept_[i]) continue;
      Vector x = best_;
      x(i) += periods_(i) / 2;
      attempt(x);
      x = best_;
      x(i) = std::remainder(x(i), periods_(i));
      if (gives_same_curve(x)) best_ = x;
    }
    order_terms(projection);
    return best_;
  }

 private:
  /// The nonlinear parameters that are in term `own` and not in term `other`.
  [[nodiscard]] std::vector<Index> only_in(std::size_t own, std::size_t other) const {
    std::vector<Index> parameters = separable_.nonlinear;
    std::erase_if(parameters, [&](Index i) { return !terms_[own][i] || terms_[other][i]; });
    return parameters;
  }

  /// Terms that can trade places, such as peaks, are sorted by their first nonlinear parameter.
  void order_terms(ProjectedObjective& projection) {
    const auto any_kept = [this](const std::vector<Index>& parameters) {
      return std::any_of(parameters.begin(), parameters.end(),
                         [this](Index i) { return kept_[i]; });
    };
    for (std::size_t first = 0; first < terms_.size(); ++first) {
      for (std::size_t second = first + 1; second < terms_.size(); ++second) {
        const std::vector<Index> a = only_in(first, second);
        const std::vector<Index> b = only_in(second, first);
        if (a.empty() || a.size() != b.size() || best_(a[0]) <= best_(b[0]) || any_kept(a) ||
            any_kept(b))
          continue;
        Vector x = best_;
        for (std::size_t k = 0; k < a.size(); ++k) std::swap(x(a[k]), x(b[k]));
        if (std::isfinite(projection.solve_linear(x)) && gives_same_curve(x)) best_ = x;
      }
    }
  }

  static Vector flipped(Vector x, Index i) {
    x(i) = -x(i);
    return x;
  }

  [[nodiscard]] Vector curve_at(const Vector& x) const {
    Vector curve(rows_.count);
    evaluate_rows(program_, rows_, as_span(x), {curve.data(), rows_.count});
    return curve;
  }

  [[nodiscard]] bool gives_same_curve(const Vector& x) const {
    constexpr double kSameCurve = 1e-7;  // Of its range: the digits that solve_linear keeps.
    const double range = curve_.maxCoeff() - curve_.minCoeff();
    return separable_.box.project(x) == x &&
           ((curve_at(x) - curve_).array().abs() <= kSameCurve * range).all();
  }

  /// Worst is a sign that the user's start did not have, then a negative width or rate, and then a
  /// negative amplitude. Two of the last are better than one of the second.
  [[nodiscard]] int sign_penalty(const Vector& x) const {
    constexpr int kAgainstStart = 1000;
    constexpr int kNonlinear = 3;
    constexpr int kLinear = 1;
    int score = 0;
    for (Index i = 0; i < x.size(); ++i) {
      if (kept_[i] && x(i) * best_(i) < 0) score += kAgainstStart;
      if (x(i) < 0 && periods_(i) == 0) score += separable_.is_linear[i] ? kLinear : kNonlinear;
    }
    return score;
  }

  Graph graph_;
  const SeparableModel& separable_;
  const Rows& rows_;
  const std::vector<bool>& kept_;
  Vector best_;
  Program program_;
  std::vector<std::vector<bool>> terms_;
  Vector periods_;
  Vector curve_;
  Rows target_;
};

}  // namespace

Vector most_natural(const Model& model, const SeparableModel& separable, const Rows& rows,
                    const std::vector<bool>& kept, Vector x) {
  return Symmetries(model, separable, rows, kept, std::move(x)).find();
}

}  // namespace talweg
