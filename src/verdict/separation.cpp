#include "verdict/separation.hpp"

#include "linalg/decomposition.hpp"

namespace talweg {
namespace {

/// A row is certain if the model gives its response to within this. A descent that follows
/// separable rows gets far nearer, and one with a finite optimum would need odds of 10^8 to.
constexpr double kCertain = 1e-8;

/// 0 on a row whose response is an end of the valid ones and is predicted with certainty; else 1.
NodeId doubt(Graph& graph, const Problem& problem) {
  const Expr y{&graph, problem.model.response};
  const Expr miss = apply(Op::abs, Expr{&graph, problem.model.prediction} - y);
  const auto [low, high] = problem.loss().responses;
  const Expr at_end =
      apply(Op::equal, y, constant_like(y, low)) + apply(Op::equal, y, constant_like(y, high));
  return (1 - at_end * apply(Op::less, miss, constant_like(y, kCertain))).id;
}

std::size_t count_doubtful(const Problem& problem, const Joint& joint, const Vector& x) {
  // Usually no row comes near, which a program that is already compiled can show.
  bool any_near = false;
  for (std::size_t g = 0; g < joint.parts().size() && !any_near; ++g) {
    const Vector parameters = joint.parameters_of(g, x);
    any_near = joint.parts()[g]
                   .rows.tally(problem.residual(), as_span(parameters), {0, kCertain, 1})[0]
                   .count > 0;
  }
  if (!any_near) return joint.row_count();
  Graph graph = problem.model.graph;
  return static_cast<std::size_t>(joint.sum_terms(graph, {doubt(graph, problem)}, x)(0));
}

/// Whether some combination of these variables acts only on rows that are certain.
bool rests_on_certain_rows(const Problem& problem, const Joint& joint, const Vector& x,
                           const std::vector<Index>& variables) {
  Graph graph = problem.model.graph;
  const auto linked = linked_predictor(graph, problem.model.prediction, problem.options.loss);
  const NodeId predictor = linked.value_or(problem.model.prediction);
  const auto factor_with = [&](NodeId weight) {
    const LossTerms terms{.predictor = predictor,
                          .weight = weight,
                          .residual = predictor,
                          .excess = graph.constant(0),
                          .magnitude = problem.model.response};
    const CompiledModel slopes(problem.model, graph, terms);
    return joint.objective(slopes)->evaluate(x, Need::factor).factor;
  };

  const Curvature all = factor_with(graph.constant(1));
  const Vector lengths = all.root_diagonal();
  const Vector units = (lengths.array() > kUnderflow).select(lengths.cwiseInverse(), 0);
  const auto rank_of = [&](const Curvature& factor) {
    // Seven digits of a column's length are well clear of rounding.
    constexpr Resolution kSevenDigits{.relative = 1e-14, .least_largest = 1};
    return Decomposition(factor, units, variables, kSevenDigits).rank();
  };
  // Without a link, the certain rows have no slope left to count.
  return rank_of(factor_with(doubt(graph, problem))) <
         (linked ? rank_of(all) : std::ssize(variables));
}

}  // namespace

const char* find_separation(const Problem& problem, const Joint& joint, const Vector& x) {
  const std::optional<Likelihood>& likelihood = problem.loss().likelihood;
  if (!likelihood || problem.is_penalised()) return nullptr;
  // A variable on its bound has been stopped, as the user meant it to be.
  const std::vector<Index> free = joint.box().untouched(x);
  const std::size_t doubtful = count_doubtful(problem, joint, x);
  if (doubtful == 0) return std::ssize(free) == x.size() ? likelihood->if_separable : nullptr;
  const bool in_part = doubtful < joint.row_count() && !free.empty() &&
                       rests_on_certain_rows(problem, joint, x, free);
  return in_part ? likelihood->if_partly_separable : nullptr;
}

bool is_certain_on(const Problem& problem, const RowSet& rows, const Vector& x) {
  return count_doubtful(problem, Joint(problem, rows), x) == 0;
}

}  // namespace talweg
