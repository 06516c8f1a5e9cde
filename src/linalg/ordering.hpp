// The order in which to eliminate the nodes of a sparse matrix, so that little fills in.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace talweg {

/// Half the size of an Index, since lists of these are most of what a sparse pass reads.
using SparseIndex = std::int32_t;
using Edge = std::pair<SparseIndex, SparseIndex>;

/// An undirected graph.
class Adjacency {
 public:
  /// Loops and repeated edges are dropped.
  Adjacency(SparseIndex nodes, std::span<const Edge> edges);

  [[nodiscard]] SparseIndex size() const { return static_cast<SparseIndex>(starts_.size()) - 1; }
  [[nodiscard]] std::span<const SparseIndex> of(SparseIndex node) const {
    return {neighbours_.data() + starts_[node], neighbours_.data() + starts_[node + 1]};
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<SparseIndex> neighbours_;
};

/// Independent blocks come first, such as the points of a bundle adjustment. Their Schur complement
/// is then ordered by approximate minimum degree.
std::vector<SparseIndex> elimination_order(const Adjacency& graph);

}  // namespace talweg
