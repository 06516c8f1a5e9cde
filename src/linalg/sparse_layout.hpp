// Where the entries of a sparse symmetric matrix are kept. It has room for all that its Cholesky
// factor fills in, so that the matrix, the factor and the inverse's entries share one layout.
#pragma once

#include "linalg/ordering.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {

/// Variables that always occur together form a node, and the edges say which nodes are coupled.
struct SparsePattern {
  std::vector<SparseIndex> node_of_variable;
  SparseIndex node_count = 0;
  std::vector<Edge> edges;

  /// With a node for each variable, and no edges yet.
  static SparsePattern of_variables(Index count);
};

/// Consecutive columns of the lower triangle that have the same rows, as one column-major panel.
/// Rows and columns are numbered by their positions in the order of elimination.
struct Supernode {
  SparseIndex first = 0;
  SparseIndex width = 0;
  SparseIndex height = 0;  ///< Its own columns are its first rows.
  std::size_t first_row = 0;
  std::size_t first_value = 0;
};

class SparseLayout {
 public:
  /// If the factor would take more multiplications than `most_work`, there is no room for fill.
  /// Throws an InputError if even that does not fit in memory.
  explicit SparseLayout(const SparsePattern& pattern, std::optional<double> most_work = {});

  [[nodiscard]] Index size() const { return std::ssize(positions_); }
  [[nodiscard]] bool has_fill() const { return has_fill_; }
  /// With slack at the end for the vector kernel.
  [[nodiscard]] std::size_t value_count() const { return value_count_; }

  /// The variables of a node have consecutive positions, in their own order.
  [[nodiscard]] const std::vector<SparseIndex>& positions() const { return positions_; }
  /// Children come before their parents, and each subtree is consecutive.
  [[nodiscard]] const std::vector<Supernode>& supernodes() const { return supernodes_; }
  [[nodiscard]] SparseIndex owner_of(SparseIndex position) const { return owners_[position]; }
  /// They ascend.
  [[nodiscard]] std::span<const SparseIndex> rows_of(const Supernode& panel) const {
    return {rows_.data() + panel.first_row, static_cast<std::size_t>(panel.height)};
  }

  /// The place among the values of the entry of two variables, which the pattern must have.
  [[nodiscard]] std::size_t place_of(SparseIndex a, SparseIndex b) const;
  /// The same, or nothing if it has not.
  [[nodiscard]] std::optional<std::size_t> find_place(SparseIndex a, SparseIndex b) const;

  /// From the order of the variables to that of the positions, and back.
  [[nodiscard]] Vector permuted(const Vector& by_variable) const;
  [[nodiscard]] Vector unpermuted(const Vector& by_position) const {
    return by_position(positions_);
  }

  /// The rows of `source` from `first_row` on add to the columns of a later supernode.
  struct Update {
    SparseIndex source;
    SparseIndex first_row;
  };

  /// How the work is divided. That does not depend on the threads, so neither does any sum.
  struct Schedule {
    std::vector<Edge> subtrees;    ///< Ranges of supernodes that are independent of each other.
    std::vector<SparseIndex> top;  ///< The others.
    std::vector<std::vector<Update>> from_subtrees;  ///< For each of those.
  };
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

 private:
  void plan_schedule();

  bool has_fill_ = true;
  std::size_t value_count_ = 0;
  std::vector<SparseIndex> positions_;
  std::vector<SparseIndex> owners_;
  std::vector<Supernode> supernodes_;
  std::vector<SparseIndex> rows_;
  Schedule schedule_;
};

}  // namespace talweg
