#include "linalg/sparse_cholesky.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "kernel/simd.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

using Update = SparseLayout::Update;

/// At least so many cells. A thread may hold only one such space at a time.
double* scratch_cells(std::size_t count) {
  thread_local std::vector<double> cells;
  if (cells.size() < count) cells.resize(count);
  return cells.data();
}

/// Where the rows of an update lie in the supernode that it adds to.
struct Overlap {
  Overlap(const SparseLayout& layout, Update update)
      : rows(layout.rows_of(layout.supernodes()[update.source]).subspan(update.first_row)),
        target(layout.supernodes()[layout.owner_of(rows[0])]) {
    thread_local std::vector<SparseIndex> space;
    if (space.size() < rows.size()) space.resize(rows.size());
    places = space.data();
    for (; columns < rows.size() && rows[columns] < target.first + target.width; ++columns)
      places[columns] = rows[columns] - target.first;
    const auto theirs = layout.rows_of(target);
    auto next = theirs.begin() + target.width;
    for (std::size_t i = columns; i < rows.size(); ++i) {
      // They mostly come in runs, and the last ones are mostly all there.
      if (*next != rows[i]) {
        const Index from_end = theirs.back() - rows[i] + 1;
        const auto last = theirs.end() - std::min(from_end, theirs.end() - next);
        next = *last == rows[i] ? last : std::lower_bound(last, theirs.end(), rows[i]);
      }
      places[i] = static_cast<SparseIndex>(next++ - theirs.begin());
    }
  }

  /// Of the target's column for the update's j-th row.
  [[nodiscard]] std::size_t first_value(std::size_t j) const {
    return target.first_value + static_cast<std::size_t>(places[j]) * target.height;
  }

  std::span<const SparseIndex> rows;
  const Supernode& target;
  std::size_t columns = 0;  ///< The first so many rows are among the target's columns.
  SparseIndex* places;      ///< Of the rows among the target's. A thread has one list of these.
};

class Factorization {
 public:
  Factorization(const SparseMatrix& matrix, const Vector& shifts)
      : matrix_(matrix),
        layout_(matrix.layout()),
        shifts_(layout_.permuted(shifts)),
        values_(matrix.values().size()) {
    values_.tail(simd::kWidestVector).setZero();
    if (all_finite(shifts_)) return;
    for (const double shift : shifts_) held_.push_back(std::isinf(shift));
  }

  std::optional<Vector> run() {
    const SparseLayout::Schedule& schedule = layout_.schedule();
    parallel_for(schedule.subtrees.size(), [&](std::size_t k) { factor(schedule.subtrees[k]); });
    if (has_failed_) return std::nullopt;
    parallel_for(schedule.top.size(), [&](std::size_t k) {
      copy(layout_.supernodes()[schedule.top[k]]);
      for (const Update update : schedule.from_subtrees[k]) apply(update);
    });
    for (const SparseIndex s : schedule.top) {
      if (!factor_panel(s)) return std::nullopt;
      update_from_top(s);
    }
    return std::move(values_);
  }

 private:
  void copy(const Supernode& panel) {
    double* own = values_.data() + panel.first_value;
    std::copy_n(matrix_.values().data() + panel.first_value, Index{panel.height} * panel.width,
                own);
    if (!held_.empty()) clear_held(layout_, panel, held_, values_);
    for (Index j = 0; j < panel.width; ++j) {
      const double shift = shifts_(panel.first + j);
      own[j * (panel.height + 1)] += std::isinf(shift) ? 1 : shift;
    }
  }

  bool factor_panel(SparseIndex s) {
    const Supernode& panel = layout_.supernodes()[s];
    return simd::factor_panel(values_.data() + panel.first_value, panel.height, panel.width);
  }

  void factor(Edge subtrees) {
    const auto [first, end] = subtrees;
    for (SparseIndex s = first; s < end; ++s) copy(layout_.supernodes()[s]);
    for (SparseIndex s = first; s < end && !has_failed_; ++s) {
      if (!factor_panel(s)) has_failed_ = true;
      const Supernode& panel = layout_.supernodes()[s];
      const auto rows = layout_.rows_of(panel);
      for (SparseIndex i = panel.width;
           layout_.has_fill() && i < panel.height && layout_.owner_of(rows[i]) < end;)
        i += apply({s, i});
    }
  }

  void update_from_top(SparseIndex s) {
    constexpr Index kLeastSharedWork = 300'000;  // Some tens of microseconds.
    const Supernode& panel = layout_.supernodes()[s];
    if (Index{panel.width} * panel.height * panel.height < kLeastSharedWork) {
      for (SparseIndex i = panel.width; i < panel.height;) i += apply({s, i});
      return;
    }
    const auto rows = layout_.rows_of(panel);
    std::vector<SparseIndex> firsts;
    for (SparseIndex i = panel.width; i < panel.height; ++i) {
      if (layout_.owner_of(rows[i]) != layout_.owner_of(rows[i - 1])) firsts.push_back(i);
    }
    parallel_for(firsts.size(), [&](std::size_t k) { apply({s, firsts[k]}); });
  }

  /// Returns how many of the source's rows were the target's columns.
  SparseIndex apply(Update update) {
    const Supernode& source = layout_.supernodes()[update.source];
    const Overlap overlap(layout_, update);
    const std::size_t count = overlap.rows.size();
    const std::size_t stride = simd::padded(count, simd::kWidestVector);
    const double* below = values_.data() + source.first_value + update.first_row;
    const auto height = static_cast<std::size_t>(source.height);
    double* product = scratch_cells(stride * overlap.columns);
    simd::multiply_panels({below, height, below, height, count, overlap.columns,
                           static_cast<std::size_t>(source.width), product});
    for (std::size_t j = 0; j < overlap.columns; ++j, product += stride) {
      double* column = values_.data() + overlap.first_value(j);
      for (std::size_t i = j; i < count; ++i) column[overlap.places[i]] -= product[i];
    }
    return static_cast<SparseIndex>(overlap.columns);
  }

  const SparseMatrix& matrix_;
  const SparseLayout& layout_;
  Vector shifts_;
  std::vector<bool> held_;  ///< Empty if none is.
  Vector values_;
  std::atomic<bool> has_failed_ = false;
};

/// With the panel's own rows D and those below R, and Y = L_R L_D^-1:
///   Z_RD = -Z_RR Y,   Z_DD = (L_D L_D')^-1 - Y' Z_RD.
void invert_panel(const SparseLayout& layout, SparseIndex s, const Vector& factor,
                  Vector& inverse) {
  const Supernode& panel = layout.supernodes()[s];
  const Index width = panel.width;
  const Index count = panel.height - width;
  const auto stride = static_cast<Index>(simd::padded(count, simd::kWidestVector));
  double* cells = scratch_cells(stride * (count + width) + width * (panel.height + count));
  Eigen::Map<Matrix> known(cells, stride, count);
  Eigen::Map<Matrix> product(cells + stride * count, stride, width);
  using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<ByRows> solved(cells + stride * (count + width), width, panel.height);
  Eigen::Map<Matrix> right(solved.data() + solved.size(), width, count);

  for (Index first = 0; first < count;) {
    const Overlap overlap(layout, {s, static_cast<SparseIndex>(width + first)});
    auto corner = known.bottomRightCorner(stride - first, count - first);
    for (Index j = 0; j < static_cast<Index>(overlap.columns); ++j) {
      const double* column = inverse.data() + overlap.first_value(j);
      for (Index i = j; i < count - first; ++i)
        corner(i, j) = corner(j, i) = column[overlap.places[i]];
    }
    first += static_cast<Index>(overlap.columns);
  }
  known.bottomRows(stride - count).setZero();

  // The transposes of L_D^-1 and of Y, side by side.
  const Eigen::Map<const Matrix> lower(factor.data() + panel.first_value, panel.height, width);
  solved.leftCols(width).setIdentity();
  solved.rightCols(count) = lower.bottomRows(count).transpose();
  for (Index j = width - 1; j >= 0; --j) {
    for (Index k = j + 1; k < width; ++k) solved.row(j) -= lower(k, j) * solved.row(k);
    solved.row(j) *= 1 / lower(j, j);
  }
  right = solved.rightCols(count);
  const auto sized = [](Index size) { return static_cast<std::size_t>(size); };
  simd::multiply_panels({known.data(), sized(stride), right.data(), sized(width), sized(count),
                         sized(width), sized(count), product.data()});
  Eigen::Map<Matrix> own(inverse.data() + panel.first_value, panel.height, width);
  own.bottomRows(count) = -product.topRows(count);
  own.topRows(width) = solved.leftCols(width).lazyProduct(solved.leftCols(width).transpose()) +
                       solved.rightCols(count).lazyProduct(product.topRows(count));
}

}  // namespace

std::optional<SparseCholesky> SparseCholesky::of(const SparseMatrix& matrix, const Vector& shifts) {
  std::optional<Vector> values = Factorization(matrix, shifts).run();
  if (!values) return std::nullopt;
  return SparseCholesky(matrix.layout(), std::move(*values));
}

Vector SparseCholesky::solve(const Vector& right_side) const {
  Vector x = layout_->permuted(right_side);
  const std::vector<Supernode>& panels = layout_->supernodes();
  for (const Supernode& panel : panels) {
    const auto rows = layout_->rows_of(panel);
    for (SparseIndex j = 0; j < panel.width; ++j) {
      const double* column = values_.data() + panel.first_value + Index{j} * panel.height;
      const double own = x(rows[j]) /= column[j];
      for (SparseIndex i = j + 1; i < panel.height; ++i) x(rows[i]) -= column[i] * own;
    }
  }
  for (Index s = std::ssize(panels) - 1; s >= 0; --s) {
    const Supernode& panel = panels[s];
    const auto rows = layout_->rows_of(panel);
    for (SparseIndex j = panel.width - 1; j >= 0; --j) {
      const double* column = values_.data() + panel.first_value + Index{j} * panel.height;
      double sum = x(rows[j]);
      for (SparseIndex i = panel.height - 1; i > j; --i) sum -= column[i] * x(rows[i]);
      x(rows[j]) = sum / column[j];
    }
  }
  return layout_->unpermuted(x);
}

Vector SparseCholesky::inverse_entries() const {
  const SparseLayout::Schedule& schedule = layout_->schedule();
  Vector inverse(values_.size());
  // A panel needs only its ancestors, so those at one depth go together.
  std::vector<std::vector<SparseIndex>> levels;
  std::map<SparseIndex, std::size_t> depths;
  for (Index k = std::ssize(schedule.top) - 1; k >= 0; --k) {
    const SparseIndex s = schedule.top[k];
    const Supernode& panel = layout_->supernodes()[s];
    const auto below = layout_->rows_of(panel).subspan(panel.width);
    const std::size_t depth = depths[s] =
        below.empty() ? 0 : depths.at(layout_->owner_of(below[0])) + 1;
    levels.resize(std::max(levels.size(), depth + 1));
    levels[depth].push_back(s);
  }
  for (const std::vector<SparseIndex>& level : levels)
    parallel_for(level.size(),
                 [&](std::size_t k) { invert_panel(*layout_, level[k], values_, inverse); });
  parallel_for(schedule.subtrees.size(), [&](std::size_t k) {
    const auto [first, end] = schedule.subtrees[k];
    for (SparseIndex s = end - 1; s >= first; --s) invert_panel(*layout_, s, values_, inverse);
  });
  return inverse;
}

}  // namespace talweg
