#include "verdict/separation.hpp"

#include <algorithm>

#include "linalg/decomposition.hpp"
#include "model/families.hpp"

namespace talweg {
namespace {

/// A row is certain if the model gives its response to within this. A descent that follows
/// separable rows gets far nearer, and one with a finite optimum would need odds of 10^8 to.
constexpr double kCertain = 1e-8;

/// 0 on a row whose response is an end of the valid ones and is predicted with certainty; else 1.
NodeId doubt(Graph& graph, const Problem& problem) {
  const Expr y{&graph, problem.model.response};
  const Expr miss = apply(Op::abs, Expr{&graph, problem.model.prediction} - y);
  const Expr at_end = by_response(problem.model, graph, [&](const Response& response) {
    const Family family = response.distribution.family;
    const Expr at_zero = apply(Op::equal, y, constant_like(y, 0));
    if (family == Family::binomial) return at_zero + apply(Op::equal, y, constant_like(y, 1));
    return family == Family::poisson ? at_zero : constant_like(y, 0);
  });
  return (1 - at_end * apply(Op::less, miss, constant_like(y, kCertain))).id;
}

std::size_t count_doubtful(const Problem& problem, const Joint& joint, const Vector& x) {
  // Usually no row comes near, which a program that is already compiled can show.
  bool any_near = false;
  for (std::size_t g = 0; g < joint.parts().size() && !any_near; ++g) {
    const Vector parameters = joint.parameters_of(g, x);
    any_near = problem.model.responses.size() > 1 ||
               joint.parts()[g]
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
  bool linked = true;
  const NodeId predictor =
      by_response(problem.model, graph, [&](const Response& response) {
        const Family family = response.distribution.family;
        const Expr curve =
            location_of(response.distribution, {&graph, response.observed}).value().curve;
        const std::optional<NodeId> inner = linked_predictor(graph, curve.id, family);
        linked &= inner || !inverse_link(family);
        const Expr own{&graph, inner.value_or(curve.id)};
        // No parameter acts on a row where it is infinite.
        const std::optional<NodeId> is_finite = problem.model.is_predictor_finite;
        return is_finite ? choose({&graph, *is_finite}, own, constant_like(own, 0)) : own;
      }).id;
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
    if (factor.is_sparse()) {
      const auto system = factor.undamped(variables);
      return system ? system->rank() : 0;
    }
    // Seven digits of a column's length are well clear of rounding.
    constexpr Resolution kSevenDigits{.relative = 1e-14, .least_largest = 1};
    return Decomposition(factor, units, variables, kSevenDigits).rank();
  };
  // Without a link, the certain rows have no slope left to count.
  return rank_of(factor_with(doubt(graph, problem))) <
         (linked ? rank_of(all) : std::ssize(variables));
}

}  // namespace

const char* cause_of_separation(const Model& model, bool in_part) {
  const auto is_poisson = [](const Response& one) {
    return one.distribution.family == Family::poisson;
  };
  if (std::ranges::any_of(model.responses, is_poisson)) {
    return in_part
               ? "the model can set some rows apart whose counts are all zero: a lower mean for "
                 "them always fits better"
               : "the counts are all zero: a lower mean always fits better";
  }
  return in_part ? "the classes are separable in part: a steeper curve always fits better"
                 : "the classes are separable: a steeper curve always fits better";
}

std::optional<NoOptimum> find_separation(const Problem& problem, const Joint& joint,
                                         const Vector& x) {
  if (problem.is_penalised()) return std::nullopt;
  // A variable on its bound has been stopped, as the user meant it to be.
  const std::vector<Index> free = joint.box().untouched(x);
  const std::size_t doubtful = count_doubtful(problem, joint, x);
  const bool is_separable = doubtful == 0 ? std::ssize(free) == x.size()
                                          : doubtful < joint.row_count() && !free.empty() &&
                                                rests_on_certain_rows(problem, joint, x, free);
  if (!is_separable) return std::nullopt;
  return NoOptimum{Reason::separable, cause_of_separation(problem.model, doubtful > 0)};
}

bool is_certain_on(const Problem& problem, const RowSet& rows, const Vector& x) {
  return count_doubtful(problem, Joint(problem, rows), x) == 0;
}

}  // namespace talweg
