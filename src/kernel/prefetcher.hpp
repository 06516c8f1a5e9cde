// Brings the next block of rows into the cache while this one is worked on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace talweg {

/// A block reads each column in one burst and then only computes, so the processor's own
/// prefetching leaves memory and arithmetic waiting for each other in turn. Instead, every loop
/// over a block first calls `advance`, which asks for a share of the next block.
class Prefetcher {
 public:
  /// Until a block has shown how often `advance` is called, `loops` stands for that.
  explicit Prefetcher(std::size_t loops) : calls_(loops) {}

  /// Aims at `rows` rows from each of these starts.
  void aim(std::span<const double* const> starts, std::size_t rows) {
    stretches_per_column_ = rows / kStretchRows;
    starts_ = starts.first(stretches_per_column_ > 0 ? starts.size() : 0);
    stretch_ = 0;
    const std::size_t loops = std::max<std::size_t>(calls_, 1);
    share_ = (starts.size() * stretches_per_column_ + loops - 1) / loops;
    calls_ = 0;
  }

  void advance() {
    ++calls_;
    for (std::size_t k = 0; k < share_ && !starts_.empty(); ++k) {
      const double* first = starts_.front() + stretch_ * kStretchRows;
#pragma GCC unroll 8
      for (std::size_t row = 0; row < kStretchRows; row += kLineRows) {
        __builtin_prefetch(first + row, kForReading, kIntoL2);
      }
      if (++stretch_ == stretches_per_column_) {
        starts_ = starts_.subspan(1);
        stretch_ = 0;
      }
    }
  }

 private:
  static constexpr std::size_t kLineRows = 8;                 ///< In a cache line.
  static constexpr std::size_t kStretchRows = 8 * kLineRows;  ///< Asked for together.
  static constexpr int kForReading = 0;
  static constexpr int kIntoL2 = 2;  ///< This block needs all of the L1 cache.

  std::span<const double* const> starts_;  ///< Of the columns that are not finished.
  std::size_t stretches_per_column_ = 0;
  std::size_t stretch_ = 0;  ///< The next, in the first of those columns.
  std::size_t share_ = 0;    ///< Stretches per call.
  std::size_t calls_;
};

}  // namespace talweg
