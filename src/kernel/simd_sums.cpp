// Reduces a block of rows to dot products or to a triangular factor.
#include <algorithm>
#include <cmath>

#include "kernel/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernel/simd_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernel/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace talweg::simd::HWY_NAMESPACE {

/// All dot products of kLeft columns with kRight columns, accumulated in registers.
template <std::size_t kLeft, std::size_t kRight>
class Tile {
 public:
  Tile(const std::array<const double*, kLeft>& left, const std::array<const double*, kRight>& right,
       std::size_t rows) {
    for (Vec& sum : sums_) sum = hn::Zero(Tag());
    std::size_t row = 0;
    for (; row + kLanes <= rows; row += kLanes) add<false>(left, right, row, kLanes);
    if (row < rows) add<true>(left, right, row, rows - row);
  }

  [[nodiscard]] HWY_INLINE double dot(std::size_t i, std::size_t j) const {
    return hn::GetLane(hn::SumOfLanes(Tag(), sums_[i * kRight + j]));
  }

 private:
  template <bool kPartial>
  static HWY_INLINE Vec load(const double* from, std::size_t count) {
    const Vec all = hn::LoadU(Tag(), from);
    return kPartial ? hn::IfThenElseZero(hn::FirstN(Tag(), count), all) : all;
  }

  template <bool kPartial>
  HWY_INLINE void add(const std::array<const double*, kLeft>& left,
                      const std::array<const double*, kRight>& right, std::size_t row,
                      std::size_t count) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kLeft; ++i) {
      const Vec a = load<kPartial>(left[i] + row, count);
      HWY_UNROLL(8)
      for (std::size_t j = 0; j < kRight; ++j) {
        Vec& sum = sums_[i * kRight + j];
        sum = hn::MulAdd(a, load<kPartial>(right[j] + row, count), sum);
      }
    }
  }

  std::array<Vec, kLeft * kRight> sums_;
};

/// kCount columns from `first` on; past the end, the last one is repeated.
template <std::size_t kCount>
HWY_INLINE std::array<const double*, kCount> group(std::span<const double* const> columns,
                                                   std::size_t first) {
  std::array<const double*, kCount> chosen{};
  for (std::size_t k = 0; k < kCount; ++k) {
    chosen[k] = columns[std::min(first + k, columns.size() - 1)];
  }
  return chosen;
}

HWY_FLATTEN void add_dots_on_target(std::span<const double* const> columns, const double* with,
                                    std::size_t rows, double* sums) {
  constexpr std::size_t kWidth = 5;
  for (std::size_t first = 0; first < columns.size(); first += kWidth) {
    const Tile<1, kWidth> tile({with}, group<kWidth>(columns, first), rows);
    HWY_UNROLL(8)
    for (std::size_t j = 0; j < kWidth; ++j) {
      if (first + j < columns.size()) sums[first + j] += tile.dot(0, j);
    }
  }
}

HWY_FLATTEN void add_gram_on_target(std::span<const double* const> columns, std::size_t rows,
                                    double* gram) {
  // Nine sums and six operands fill the sixteen registers of AVX2.
  constexpr std::size_t kSide = 3;
  const std::size_t size = columns.size();
  for (std::size_t left = 0; left < size; left += kSide) {
    for (std::size_t right = left; right < size; right += kSide) {
      const Tile<kSide, kSide> tile(group<kSide>(columns, left), group<kSide>(columns, right),
                                    rows);
      HWY_UNROLL(9)
      for (std::size_t k = 0; k < kSide * kSide; ++k) {
        const std::size_t i = left + k / kSide;
        const std::size_t j = right + k % kSide;
        if (i <= j && j < size) gram[j * size + i] += tile.dot(k / kSide, k % kSide);
      }
    }
  }
}

HWY_INLINE double padded_dot(const double* a, const double* b, std::size_t rows) {
  return Tile<1, 1>({a}, {b}, rows).dot(0, 0);
}

/// Householder reflections that touch one row of the factor and every row of the block.
HWY_FLATTEN void fold_into_factor_on_target(double* block, std::size_t rows, std::size_t columns,
                                            double* factor) {
  constexpr double kNegligibleSquare = 1e-290;
  for (std::size_t k = 0; k < columns; ++k) {
    const double* pivot = block + k * rows;
    const double below = padded_dot(pivot, pivot, rows);
    if (below < kNegligibleSquare) continue;
    double& diagonal = factor[k * columns + k];
    const double length = -std::copysign(std::sqrt(diagonal * diagonal + below), diagonal);
    const double head = diagonal - length;  // The reflection's vector is (head, pivot).
    diagonal = length;
    for (std::size_t j = k + 1; j < columns; ++j) {
      double* column = block + j * rows;
      double& top = factor[j * columns + k];
      const double share = (top + padded_dot(pivot, column, rows) / head) / length;
      top += share * head;
      const Vec times = hn::Set(Tag(), share);
      for (std::size_t row = 0; row < rows; row += kLanes) {
        const Vec moved =
            hn::MulAdd(times, hn::LoadU(Tag(), pivot + row), hn::LoadU(Tag(), column + row));
        hn::StoreU(moved, Tag(), column + row);
      }
    }
  }
}

}  // namespace talweg::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talweg::simd {

HWY_EXPORT(add_dots_on_target);
HWY_EXPORT(add_gram_on_target);
HWY_EXPORT(fold_into_factor_on_target);

void add_dots(std::span<const double* const> columns, const double* with, std::size_t rows,
              double* sums) {
  HWY_DYNAMIC_DISPATCH(add_dots_on_target)(columns, with, rows, sums);
}

void add_gram(std::span<const double* const> columns, std::size_t rows, double* gram) {
  HWY_DYNAMIC_DISPATCH(add_gram_on_target)(columns, rows, gram);
}

void fold_into_factor(double* block, std::size_t padded_rows, std::size_t columns, double* factor) {
  HWY_DYNAMIC_DISPATCH(fold_into_factor_on_target)(block, padded_rows, columns, factor);
}

}  // namespace talweg::simd
#endif
