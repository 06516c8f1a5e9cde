#include "verdict/collapse.hpp"

#include <algorithm>

#include "formula/structure.hpp"

namespace talweg {
namespace {

// The places of the sums of squares.
constexpr Index kResiduals = 0;
constexpr Index kSensitivity = 1;  ///< The prediction's changes, as each column goes to its mean.
constexpr Index kTerms = 2;
constexpr Index kSumCount = 3;

bool is_constant(const Graph& graph, const Response& response) {
  return response.distribution.family == Family::plain &&
         graph[response.observed].op == Op::constant;
}

/// The terms of those sums, over the rows of constant responses.
std::vector<NodeId> squares_of_implicit_rows(const Model& model, Graph& graph, const Joint& joint) {
  const Vector anywhere = Vector::Zero(joint.size());
  const Expr zero{&graph, graph.constant(0)};
  std::vector<NodeId> squares(kSumCount, zero.id);
  for (std::size_t k = 0; k < model.responses.size(); ++k) {
    const Response& response = model.responses[k];
    if (!is_constant(graph, response)) continue;
    const Expr is_own = is_row_of(model, graph, k);
    const auto add = [&](Index place, Expr term) {
      squares[place] = (Expr{&graph, squares[place]} + choose(is_own, term * term, zero)).id;
    };
    const Expr curve{&graph, response.distribution.arguments[0]};
    add(kResiduals, curve - Expr{&graph, response.observed});
    for (const Summand& term : summands(graph, curve.id)) add(kTerms, {&graph, term.node});
    for (const std::size_t j : leaves_of(graph, {&curve.id, 1}, Op::column)) {
      const Expr column{&graph, graph.column(j)};
      const Vector sums =
          joint.sum_terms(graph, {choose(is_own, column, zero).id, is_own.id}, anywhere);
      const NodeId mean = graph.constant(sums(0) / sums(1));
      const NodeId moved = graph.rewrite(curve.id, [&](NodeId id, const Node& /*node*/) {
        return id == column.id ? std::optional(mean) : std::nullopt;
      });
      add(kSensitivity, Expr{&graph, moved} - curve);
    }
  }
  return squares;
}

bool is_within_rounding(const Vector& sums) {
  constexpr double kLastDigits = 1000 * kEpsilon;
  return sums(kSensitivity) <= kLastDigits * kLastDigits * sums(kTerms);
}

}  // namespace

bool has_constant_response(const Model& model) {
  return !model.function && std::ranges::any_of(model.responses, [&](const Response& response) {
    return is_constant(model.graph, response);
  });
}

std::optional<NoOptimum> find_collapse(const Problem& problem, const Joint& joint,
                                       const Vector& x) {
  Graph graph = problem.model.graph;
  const std::vector<NodeId> squares = squares_of_implicit_rows(problem.model, graph, joint);
  if (!is_within_rounding(joint.sum_terms(graph, squares, x))) return std::nullopt;
  return NoOptimum{Reason::collapse, "the model has become a constant, which fits any rows"};
}

CollapseScreen::CollapseScreen(const Problem& problem, const Rows& rows)
    : problem_(problem), rows_(rows) {
  Graph graph = problem.model.graph;
  const LocalRows sample(rows);
  std::vector<NodeId> outputs =
      squares_of_implicit_rows(problem.model, graph, Joint(problem, sample));
  outputs.push_back(graph.constant(0));  // In the residual's place.
  squares_ = compile(graph, outputs, Program::Form::exact);
}

bool CollapseScreen::rejects(const Vector& x) const {
  // A plane through rows that follow none leaves all of their spread, and a curve that holds
  // them far less than half.
  constexpr double kMostLeft = 0.5;
  const Vector inputs = problem_.compiled->inputs(x, CompiledModel::Order::value);
  const Vector sums = sum_rows(squares_, rows_, as_span(inputs), {kSumCount}).plain;
  return sums(kResiduals) > kMostLeft * sums(kSensitivity) || is_within_rounding(sums);
}

}  // namespace talweg
