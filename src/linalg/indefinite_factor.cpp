#include "linalg/indefinite_factor.hpp"

#include <algorithm>

#include "support/diagnostics.hpp"

namespace talweg {

/// A dense lower triangle, whose first rows have all their terms and so may be pivots.
class IndefiniteFactor::Front {
 public:
  Front(IndefiniteFactor& owner, Index complete_rows)
      : rows(owner.front_rows_),
        cells(owner.front_values_.data(), std::ssize(rows), std::ssize(rows)),
        complete(complete_rows),
        owner_(owner) {}

  double& at(Index i, Index j) { return i >= j ? cells(i, j) : cells(j, i); }

  /// Takes pivots while some is at least `threshold` times the rest of its column.
  void eliminate(double threshold) {
    for (Index candidate = 0; candidate < complete;) {
      const Index before = done;
      try_pivot(candidate, threshold);
      candidate = done > before ? done : candidate + 1;
    }
  }

  std::span<SparseIndex> rows;
  Eigen::Map<Matrix> cells;
  Index complete;
  Index done = 0;

 private:
  /// The row of the largest entry of column j, among those before `end` but for j and `skipped`.
  std::pair<Index, double> largest_in(Index j, Index end, Index skipped) {
    std::pair<Index, double> largest{j, 0};
    for (Index i = done; i < end; ++i) {
      const double size = std::abs(at(i, j));
      if (size > largest.second && i != j && i != skipped) largest = {i, size};
    }
    return largest;
  }

  void try_pivot(Index j, double threshold) {
    const Index size = cells.rows();
    const double own = cells(j, j);
    if (own != 0 && std::abs(own) >= threshold * largest_in(j, size, j).second) {
      exchange(done, j);
      return take_single();
    }
    const auto [partner, coupling] = largest_in(j, complete, j);
    if (partner == j) return;
    const double other = cells(partner, partner);
    const double determinant = std::abs(own * other - coupling * coupling);
    const double below_own = largest_in(j, size, partner).second;
    const double below_other = largest_in(partner, size, j).second;
    const double growth = std::max(std::abs(other) * below_own + coupling * below_other,
                                   coupling * below_own + std::abs(own) * below_other);
    // Where its two products all but cancel, the partner is a pivot on its own.
    if (!(determinant > threshold * std::max(growth, coupling * coupling))) return;
    exchange(done, std::min(j, partner));
    exchange(done + 1, std::max(j, partner));
    take_pair();
  }

  void exchange(Index a, Index b) {
    if (a == b) return;
    std::swap(rows[a], rows[b]);
    std::swap(cells(a, a), cells(b, b));
    for (Index i = done; i < cells.rows(); ++i) {
      if (i != a && i != b) std::swap(at(i, a), at(i, b));
    }
  }

  /// Subtracts `multiplier` times the column `source` from the column j.
  void update(Index j, Index source, double multiplier) {
    if (multiplier == 0) return;
    // Most fronts have a few rows, for which a plain loop is faster than Eigen's.
    double* const target = &cells(0, j);
    const double* const from = &cells(0, source);
    for (Index i = j; i < cells.rows(); ++i) target[i] -= multiplier * from[i];
    owner_.multipliers_.push_back({rows[j], multiplier});
  }

  void take_single() {
    const Index k = done++;
    const double inverse = 1 / cells(k, k);
    for (Index j = done; j < cells.rows(); ++j) update(j, k, inverse * cells(j, k));
    owner_.pivots_.push_back({rows[k], rows[k], inverse, 0, owner_.multipliers_.size()});
    owner_.negative_count_ += inverse < 0 ? 1 : 0;
  }

  void take_pair() {
    const Index first = done;
    done += 2;
    const double coupling = cells(first + 1, first);
    const double determinant =
        cells(first, first) * cells(first + 1, first + 1) - coupling * coupling;
    for (const auto& [k, partner] : {std::pair(first, first + 1), std::pair(first + 1, first)}) {
      const double diagonal = cells(partner, partner) / determinant;
      const double off_diagonal = -coupling / determinant;
      for (Index j = done; j < cells.rows(); ++j)
        update(j, k, diagonal * cells(j, k) + off_diagonal * cells(j, partner));
      owner_.pivots_.push_back(
          {rows[k], rows[partner], diagonal, off_diagonal, owner_.multipliers_.size()});
    }
    if (determinant < 0) ++owner_.negative_count_;
    if (determinant > 0 && cells(first, first) < 0) owner_.negative_count_ += 2;
  }

  IndefiniteFactor& owner_;
};

bool IndefiniteFactor::find_places(const Triplets& entries) {
  places_.resize(entries.size(), {{-1, -1}, 0});
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const Edge entry{entries[k].row, entries[k].column};
    if (places_[k].entry == entry) continue;
    const std::optional<std::size_t> place = layout_->find_place(entry.first, entry.second);
    if (!place) return false;
    places_[k] = {entry, *place};
  }
  return true;
}

void IndefiniteFactor::lay_out(Index size, const Triplets& entries) {
  constexpr Index kMostInOneFront = 24;  // Ordering so few takes longer than it saves.
  constexpr double kMostWork = 1e11;     // A minute for each step.
  SparsePattern pattern{std::vector<SparseIndex>(size), 1};
  if (size > kMostInOneFront) {
    // An entry that was there before may only be zero for now.
    for (const Triplet& entry : entries) common_->pattern.emplace_back(entry.row, entry.column);
    pattern = SparsePattern::of_variables(size);
    pattern.edges = common_->pattern;
  }
  auto layout = std::make_shared<const SparseLayout>(pattern, kMostWork);
  refuse_if(!layout->has_fill(),
            "the {} variables and constraints are too widely coupled to be solved together", size);
  common_->latest = std::move(layout);
}

void IndefiniteFactor::adopt_common_layout() {
  layout_ = common_->latest;
  places_.clear();
  place_in_front_.resize(layout_->size());
}

void IndefiniteFactor::assemble(Index size, const Triplets& entries) {
  if (layout_ != common_->latest) adopt_common_layout();
  if (!layout_ || !find_places(entries)) {
    lay_out(size, entries);
    adopt_common_layout();
    find_places(entries);
  }
  values_.assign(layout_->value_count(), 0);
  for (std::size_t k = 0; k < entries.size(); ++k)
    values_[places_[k].among_values] += entries[k].value;
}

IndefiniteFactor::Front IndefiniteFactor::gather(SparseIndex supernode) {
  const Supernode& panel = layout_->supernodes()[supernode];
  std::size_t first_child = remainders_.size();
  while (first_child > 0 && remainders_[first_child - 1].parent == supernode) --first_child;
  const auto children = std::span(remainders_).subspan(first_child);

  front_rows_.clear();
  for (const Remainder& child : children)
    std::copy_n(&remainder_rows_[child.first_row], child.delayed, std::back_inserter(front_rows_));
  const Index delayed = std::ssize(front_rows_);
  std::ranges::copy(layout_->rows_of(panel), std::back_inserter(front_rows_));
  for (SparseIndex i = 0; i < std::ssize(front_rows_); ++i) place_in_front_[front_rows_[i]] = i;
  front_values_.assign(front_rows_.size() * front_rows_.size(), 0);
  Front front(*this, delayed + panel.width);
  for (Index j = 0; j < panel.width; ++j) {
    const double* const column = &values_[panel.first_value + j * panel.height];
    for (Index i = j; i < panel.height; ++i) front.cells(delayed + i, delayed + j) = column[i];
  }

  for (const Remainder& child : children) {
    const SparseIndex* rows = &remainder_rows_[child.first_row];
    const double* value = &remainder_values_[child.first_value];
    for (SparseIndex j = 0; j < child.size; ++j) {
      for (SparseIndex i = j; i < child.size; ++i)
        front.at(place_in_front_[rows[i]], place_in_front_[rows[j]]) += *value++;
    }
  }
  if (!children.empty()) {
    remainder_rows_.resize(children.front().first_row);
    remainder_values_.resize(children.front().first_value);
    remainders_.resize(first_child);
  }
  return front;
}

void IndefiniteFactor::leave_to_parent(const Front& front, const Supernode& panel) {
  const Index size = front.cells.rows();
  remainders_.push_back({layout_->owner_of(layout_->rows_of(panel)[panel.width]),
                         static_cast<SparseIndex>(size - front.done),
                         static_cast<SparseIndex>(front.complete - front.done),
                         remainder_rows_.size(), remainder_values_.size()});
  remainder_rows_.insert(remainder_rows_.end(), front.rows.begin() + front.done, front.rows.end());
  for (Index j = front.done; j < size; ++j) {
    const double* column = front.cells.data() + j * size;
    remainder_values_.insert(remainder_values_.end(), column + j, column + size);
  }
}

std::optional<Index> IndefiniteFactor::factor(Index size, const Triplets& entries) {
  constexpr double kThreshold = 0.01;  // Duff and Reid's.
  // Pivots that wait for one dense row would make its front as large as the matrix. Past this many
  // in all, they are taken as they are, and the caller's refinement makes up for it.
  constexpr Index kMostDelayed = 200;
  constexpr double kLaxThreshold = 1e-14;
  assemble(size, entries);
  pivots_.clear();
  multipliers_.clear();
  remainders_.clear();
  remainder_rows_.clear();
  remainder_values_.clear();
  negative_count_ = 0;
  Index gathered = 0;
  for (SparseIndex s = 0; s < std::ssize(layout_->supernodes()); ++s) {
    const Supernode& panel = layout_->supernodes()[s];
    const bool is_root = panel.height == panel.width;
    const bool is_crowded = gathered - std::ssize(pivots_) > kMostDelayed && !is_root;
    Front front = gather(s);
    gathered += panel.width;
    front.eliminate(is_crowded ? kLaxThreshold : kThreshold);
    if (!is_root) leave_to_parent(front, panel);
    if (is_root && front.done < front.complete) return std::nullopt;
  }
  return negative_count_;
}

Vector IndefiniteFactor::solve(const Vector& right_side) const {
  Vector forward = layout_->permuted(right_side);
  std::size_t k = 0;
  for (const Pivot& pivot : pivots_) {
    const double own = forward(pivot.position);
    for (; k < pivot.end; ++k) forward(multipliers_[k].position) -= multipliers_[k].value * own;
  }
  Vector x(forward.size());
  for (Index p = std::ssize(pivots_) - 1; p >= 0; --p) {
    const Pivot& pivot = pivots_[p];
    double sum =
        pivot.diagonal * forward(pivot.position) + pivot.off_diagonal * forward(pivot.partner);
    for (k = p > 0 ? pivots_[p - 1].end : 0; k < pivot.end; ++k)
      sum -= multipliers_[k].value * x(multipliers_[k].position);
    x(pivot.position) = sum;
  }
  return layout_->unpermuted(x);
}

}  // namespace talweg
