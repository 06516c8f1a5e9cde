// The factorisation L D L' of a sparse symmetric matrix that may be indefinite, by the multifrontal
// method of Duff and Reid (1983). D has blocks of one or two rows. A pivot that would be unstable
// is put off until the parent's front. Eigen's sparse LDL' does not pivot.
#pragma once

#include <memory>

#include "linalg/triplets.hpp"

namespace talweg {

/// The layout for all the entries that some matrices of one size have had so far. Their factors
/// share it, on one thread, since finding it takes as long as several factorisations.
struct CommonLayout {
  std::vector<Edge> pattern;
  std::shared_ptr<const SparseLayout> latest;
};

class IndefiniteFactor {
 public:
  explicit IndefiniteFactor(std::shared_ptr<CommonLayout> common) : common_(std::move(common)) {}

  /// The matrix should be equilibrated. Returns how many of its eigenvalues are negative, or
  /// nothing if it is singular. The layout is kept for as long as it has room for the entries.
  /// Throws an InputError if that does not fit in memory.
  std::optional<Index> factor(Index size, const Triplets& entries);

  [[nodiscard]] Vector solve(const Vector& right_side) const;

 private:
  class Front;

  /// A column of L, and a row of the inverse of D. Rows are numbered by their positions.
  struct Pivot {
    SparseIndex position;
    SparseIndex partner;  ///< In a block of two, and otherwise itself.
    double diagonal;
    double off_diagonal;
    std::size_t end;  ///< Of its entries among the multipliers.
  };
  struct Multiplier {
    SparseIndex position;
    double value;
  };
  /// What a front leaves to its parent: a lower triangle, whose first rows are pivots put off.
  struct Remainder {
    SparseIndex parent;
    SparseIndex size;
    SparseIndex delayed;
    std::size_t first_row;
    std::size_t first_value;
  };
  struct Place {
    Edge entry;
    std::size_t among_values;
  };

  void assemble(Index size, const Triplets& entries);
  bool find_places(const Triplets& entries);
  void lay_out(Index size, const Triplets& entries);
  void adopt_common_layout();
  Front gather(SparseIndex supernode);
  void leave_to_parent(const Front& front, const Supernode& panel);

  std::shared_ptr<CommonLayout> common_;
  std::shared_ptr<const SparseLayout> layout_;
  std::vector<Place> places_;
  std::vector<double> values_;

  std::vector<Pivot> pivots_;
  std::vector<Multiplier> multipliers_;
  Index negative_count_ = 0;

  // Space that is reused.
  std::vector<Remainder> remainders_;
  std::vector<SparseIndex> remainder_rows_;
  std::vector<double> remainder_values_;
  std::vector<SparseIndex> front_rows_;
  std::vector<double> front_values_;
  std::vector<SparseIndex> place_in_front_;
};

}  // namespace talweg
