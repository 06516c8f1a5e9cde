// The loops that run on vector registers. Highway picks the instruction set at run time.
// Every array of rows must be readable up to the next multiple of kWidestBatch.
#pragma once

#include <cstddef>
#include <span>

#include "kernel/prefetcher.hpp"
#include "kernel/program.hpp"

namespace talweg::simd {

inline constexpr std::size_t kWidestVector = 8;
inline constexpr std::size_t kBatchVectors = 4;
inline constexpr std::size_t kWidestBatch = kBatchVectors * kWidestVector;

constexpr std::size_t padded(std::size_t rows, std::size_t multiple = kWidestBatch) {
  return (rows + multiple - 1) / multiple * multiple;
}

/// Runs the steps on `rows` rows. A register below `scalar_count` points to a single value.
void run_steps(std::span<const Instruction> steps, double* const* registers, Register scalar_count,
               std::size_t rows, Prefetcher& prefetcher);

/// sums[j] += columns[j] . with
void add_dots(std::span<const double* const> columns, const double* with, std::size_t rows,
              double* sums, Prefetcher& prefetcher);

/// gram(i, j) += columns[i] . columns[j] for i <= j, in a column-major square matrix.
void add_gram(std::span<const double* const> columns, std::size_t rows, double* gram,
              Prefetcher& prefetcher);

/// Replaces the upper triangular, column-major `factor` by the R of the QR decomposition of
/// [factor; block]. The block is column-major, padded with zeros to a multiple of kWidestVector,
/// and is overwritten.
void fold_into_factor(double* block, std::size_t padded_rows, std::size_t columns, double* factor);

/// result = left * right', all column-major. The columns of the result are
/// padded(rows, kWidestVector) apart, and those of `left` are read that far.
struct PanelProduct {
  const double* left;
  std::size_t left_stride;
  const double* right;
  std::size_t right_stride;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  double* result;
};

void multiply_panels(const PanelProduct& product);

/// Replaces the first columns of a symmetric matrix, from the diagonal down, by those of its
/// Cholesky factor. Says whether every pivot was positive.
bool factor_panel(double* panel, std::size_t height, std::size_t width);

}  // namespace talweg::simd
