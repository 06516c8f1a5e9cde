#include "verdict/spike.hpp"

#include "model/families.hpp"

namespace talweg {
namespace {

/// 1 on a row whose log-density falls by over 1 on both sides, within the last three digits of y.
Expr is_on_spike(Graph& graph, const Response& response) {
  constexpr double kLastDigits = 1000 * kEpsilon;
  constexpr double kNearZero = 1e-90;  // A descent ends as a runaway soon after this.
  const Expr y{&graph, response.observed};
  const Family family = response.distribution.family;
  if (response.is_single || family == Family::plain || family == Family::loglik ||
      is_discrete(response.distribution) || !graph[y.id].uses_columns)
    return constant_like(y, 0);
  const Expr shift = kLastDigits * apply(Op::abs, y) + kNearZero;
  const auto falls_at = [&](Expr moved) {
    const NodeId there = graph.rewrite(response.log_density, [&](NodeId id, const Node& /*node*/) {
      return id == y.id ? std::optional(moved.id) : std::nullopt;
    });
    return apply(Op::less, Expr{&graph, there}, Expr{&graph, response.log_density} - 1);
  };
  return falls_at(y + shift) * falls_at(y - shift);
}

}  // namespace

std::optional<NoOptimum> find_spike(const Problem& problem, const Joint& joint, const Vector& x) {
  Graph graph = problem.model.graph;
  const Expr on_spike = by_response(
      problem.model, graph, [&](const Response& response) { return is_on_spike(graph, response); });
  if (graph.is_constant(on_spike.id, 0) || !(joint.sum_terms(graph, {on_spike.id}, x)(0) > 0))
    return std::nullopt;
  return NoOptimum{Reason::spike,
                   "the likelihood grows without limit as a distribution narrows on rows that it "
                   "fits exactly"};
}

// On k rows the loss is k/rows times the logarithm of the width, and so keeps its slope over a long
// step, where near a minimum it would not.
bool heads_for_spike(Residuals& loss, const Point& point, const Box& box) {
  constexpr double kLeastRows = 0.5;
  constexpr double kLongStep = 0.1;  // Of the variable.
  const Vector downhill = box.unblocked(point.x, -point.gradient);
  for (Index i = 0; i < downhill.size(); ++i) {
    const double fall = std::abs(downhill(i) * point.x(i));
    if (!(fall * static_cast<double>(loss.row_count()) > kLeastRows)) continue;
    Vector x = point.x;
    x(i) += std::copysign(kLongStep * x(i), downhill(i));
    if (loss.evaluate(box.project(x), Need::value).value < point.value - kLongStep * fall / 2)
      return true;
  }
  return false;
}

}  // namespace talweg
