#include "linalg/ordering.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <numeric>

namespace talweg {
namespace {

/// Minimum degree would take it before its neighbours too, but would scan their long lists to do
/// so. No two such nodes are neighbours.
bool is_independent_block(const Adjacency& graph, SparseIndex node) {
  constexpr std::size_t kMostNeighbours = 100;  // They all become neighbours of each other.
  const std::size_t degree = graph.of(node).size();
  return degree <= kMostNeighbours && std::ranges::all_of(graph.of(node), [&](SparseIndex other) {
           return graph.of(other).size() > 2 * degree;
         });
}

/// The pattern of the lower triangle, on the `rest`. `places` has each node's place among those,
/// or -1 for a block.
Eigen::SparseMatrix<float> schur_complement(const Adjacency& graph,
                                            const std::vector<SparseIndex>& rest,
                                            const std::vector<SparseIndex>& places) {
  const auto size = static_cast<SparseIndex>(rest.size());
  Eigen::SparseMatrix<float> pattern(size, size);
  std::vector<SparseIndex> seen_in(size, -1);
  std::vector<SparseIndex> rows;
  for (SparseIndex column = 0; column < size; ++column) {
    rows.clear();
    const auto add = [&](SparseIndex node) {
      const SparseIndex row = places[node];
      if (row >= column && std::exchange(seen_in[row], column) != column) rows.push_back(row);
    };
    add(rest[column]);
    for (const SparseIndex other : graph.of(rest[column])) {
      add(other);
      if (places[other] < 0) std::ranges::for_each(graph.of(other), add);
    }
    std::ranges::sort(rows);
    pattern.startVec(column);
    for (const SparseIndex row : rows) pattern.insertBack(row, column) = 1;
  }
  pattern.finalize();
  return pattern;
}

}  // namespace

Adjacency::Adjacency(SparseIndex nodes, std::span<const Edge> edges) : starts_(nodes + 1) {
  for (const auto& [a, b] : edges) {
    ++starts_[a + 1];
    ++starts_[b + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  neighbours_.resize(starts_.back());
  std::vector<std::size_t> ends(starts_.begin(), starts_.end() - 1);
  for (const auto& [a, b] : edges) {
    neighbours_[ends[a]++] = b;
    neighbours_[ends[b]++] = a;
  }

  std::vector<SparseIndex> seen_by(nodes, -1);
  std::size_t kept = 0;
  for (SparseIndex node = 0; node < nodes; ++node) {
    seen_by[node] = node;
    for (std::size_t k = std::exchange(starts_[node], kept); k < ends[node]; ++k) {
      if (std::exchange(seen_by[neighbours_[k]], node) != node)
        neighbours_[kept++] = neighbours_[k];
    }
  }
  starts_.back() = kept;
  neighbours_.resize(kept);
}

std::vector<SparseIndex> elimination_order(const Adjacency& graph) {
  std::vector<SparseIndex> order;
  std::vector<SparseIndex> rest;
  std::vector<SparseIndex> places(graph.size(), -1);
  for (SparseIndex node = 0; node < graph.size(); ++node) {
    if (is_independent_block(graph, node)) {
      order.push_back(node);
    } else {
      places[node] = static_cast<SparseIndex>(rest.size());
      rest.push_back(node);
    }
  }
  if (rest.empty()) return order;
  const Eigen::SparseMatrix<float> pattern = schur_complement(graph, rest, places);
  Eigen::AMDOrdering<SparseIndex>::PermutationType permutation;
  Eigen::AMDOrdering<SparseIndex>()(pattern.selfadjointView<Eigen::Lower>(), permutation);
  for (const SparseIndex place : permutation.indices()) order.push_back(rest[place]);
  return order;
}

}  // namespace talweg
