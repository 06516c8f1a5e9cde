// How parameters enter an expression.
#pragma once

#include <vector>

#include "formula/graph.hpp"

namespace talweg {

/// The indices of the parameters, or of the columns, that the roots use. They ascend.
std::vector<std::size_t> leaves_of(const Graph& graph, std::span<const NodeId> roots, Op kind);

/// The largest parts of the expression that use columns and no parameter, such as log(x).
std::vector<NodeId> data_terms(const Graph& graph, NodeId root);

/// Whether the expression is affine in the chosen parameters together, while the rest stay fixed.
bool is_affine_in(const Graph& graph, NodeId root, const std::vector<bool>& chosen);

/// A largest set, among the `candidates`, in which the expression is affine.
std::vector<bool> affine_parameters(const Graph& graph, NodeId root,
                                    const std::vector<bool>& candidates);

struct Summand {
  NodeId node;
  bool is_subtracted;
  std::vector<std::size_t> parameters;  ///< Ascending.
  std::vector<Op> operations;           ///< Sorted, so that terms of one shape have the same.
};

/// The terms of the outermost sum, from left to right.
std::vector<Summand> summands(const Graph& graph, NodeId root);

/// For each term of one shape, the parameters that no other term has, in corresponding order.
using LikeTerms = std::vector<std::vector<std::ptrdiff_t>>;
std::vector<LikeTerms> like_terms(std::span<const Summand> terms);

/// For each summand, which of `count` parameters are in it.
std::vector<std::vector<bool>> parameters_by_term(const Graph& graph, NodeId root,
                                                  std::size_t count);

/// The r whose squares add up to the expression, but for a constant. Empty if it is no such sum.
std::vector<NodeId> squared_terms(Graph& graph, NodeId root);

}  // namespace talweg
