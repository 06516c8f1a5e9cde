#include "verdict/spike.hpp"

#include "model/families.hpp"

namespace talweg {
namespace {

/// 1 on a row whose log-density falls by over 1 on both sides, within `shift` of its response.
Expr is_on_peak(const Response& response, Expr shift) {
  Graph& graph = *shift.graph;
  const Expr y{&graph, response.observed};
  const Family family = response.distribution.family;
  if (response.is_single || family == Family::plain || family == Family::loglik ||
      is_discrete(response.distribution) || !graph[y.id].uses_columns)
    return constant_like(y, 0);
  const auto falls_at = [&](Expr moved) {
    const NodeId there = graph.rewrite(response.log_density, [&](NodeId id, const Node& /*node*/) {
      return id == y.id ? std::optional(moved.id) : std::nullopt;
    });
    return apply(Op::less, Expr{&graph, there}, Expr{&graph, response.log_density} - 1);
  };
  return falls_at(y + shift) * falls_at(y - shift);
}

/// A peak within the last three digits of the response.
Expr is_on_spike(const Model& model, Graph& graph) {
  constexpr double kLastDigits = 1000 * kEpsilon;
  constexpr double kNearZero = 1e-90;  // A descent ends as a runaway soon after this.
  return by_response(model, graph, [&](const Response& response) {
    return is_on_peak(response,
                      kLastDigits * apply(Op::abs, Expr{&graph, response.observed}) + kNearZero);
  });
}

/// Only a component of a mixture or a density can be narrow on its own.
Expr is_on_narrow_peak(const Model& model, Graph& graph, const Rows& rows) {
  // Of the response's range. Among a few hundred rows, chance puts a handful this close.
  constexpr double kNarrow = 0.01;
  return by_response(model, graph, [&](const Response& response) {
    const Expr y{&graph, response.observed};
    if (response.is_single || location_of(response.distribution, y)) return constant_like(y, 0);
    const Vector values = to_vector(evaluate_rows(graph, y.id, rows, {}));
    return is_on_peak(response,
                      constant_like(y, kNarrow * (values.maxCoeff() - values.minCoeff())));
  });
}

/// On k rows the loss is k/rows times the logarithm of the width, and so keeps its slope over a
/// long step, where near a minimum it would not.
bool heads_for_spike(Residuals& loss, const Point& point, const Box& box) {
  constexpr double kLeastRows = 0.5;
  constexpr double kLongStep = 0.1;  // Of the variable: a logarithm is straight over it, to 5%.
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

}  // namespace

std::optional<NoOptimum> find_spike(const Problem& problem, const Joint& joint, const Vector& x) {
  Graph graph = problem.model.graph;
  const NodeId on_spike = is_on_spike(problem.model, graph).id;
  if (graph.is_constant(on_spike, 0) || !(joint.sum_terms(graph, {on_spike}, x)(0) > 0))
    return std::nullopt;
  return NoOptimum{Reason::spike,
                   "the likelihood grows without limit as a distribution narrows on rows that it "
                   "fits exactly"};
}

SpikeScreen::SpikeScreen(const Problem& problem, const Rows& rows)
    : problem_(problem), rows_(rows) {
  Graph graph = problem.model.graph;
  // The kernel takes one more output, in the place of a residual.
  const std::array outputs{is_on_spike(problem.model, graph).id,
                           is_on_narrow_peak(problem.model, graph, rows).id, graph.constant(0)};
  counts_ = compile(graph, outputs, Program::Form::exact);
}

bool SpikeScreen::rejects(Residuals& loss, const Point& point, const Box& box) const {
  constexpr double kMostByChance = 5;
  const Vector inputs = problem_.compiled->inputs(point.x, CompiledModel::Order::value);
  const Vector counts = sum_rows(counts_, rows_, as_span(inputs), {2}).plain;
  return counts(0) > 0 || (counts(1) > 0 && counts(1) <= kMostByChance) ||
         heads_for_spike(loss, point, box);
}

}  // namespace talweg
