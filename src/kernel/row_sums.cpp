#include "kernel/row_sums.hpp"

#include <algorithm>
#include <numeric>

#include "kernel/block_runner.hpp"
#include "kernel/simd.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

using Square = SumRequest::Square;

/// Sums of the outputs' cores, before their scales are applied.
struct CoreSums {
  Vector plain;
  Vector dots;  ///< Each Jacobian column, and the residual, with the residual.
  Matrix square;
};

/// Updates the triangular `factor` with more rows. Columns are brought near 1 by exact powers of
/// two meanwhile, since a parameter of 1e-200 has derivatives whose squares would overflow.
void fold(Matrix& factor, std::span<const double* const> columns, Index rows) {
  constexpr int kWidestExponent = 1000;
  thread_local Matrix block;
  thread_local Vector units;
  block.setZero(static_cast<Index>(simd::padded(rows)), factor.cols());
  units.resize(factor.cols());
  for (Index j = 0; j < factor.cols(); ++j) {
    const Eigen::Map<const Vector> column(columns[j], rows);
    const double size = std::max(column.cwiseAbs().maxCoeff(), factor.col(j).cwiseAbs().maxCoeff());
    units(j) = std::ldexp(1.0, std::clamp(std::ilogb(size), -kWidestExponent, kWidestExponent));
    block.col(j).head(rows) = column * (1 / units(j));
    factor.col(j) *= 1 / units(j);
  }
  simd::fold_into_factor(block.data(), block.rows(), block.cols(), factor.data());
  factor *= units.asDiagonal();
}

class Pass {
 public:
  Pass(const Program& program, const Rows& rows, std::span<const double> parameters,
       const SumRequest& request)
      : program_(program),
        rows_(rows),
        request_(request),
        scalars_(program.scalars<double>(parameters)),
        width_(std::ssize(program.outputs) - request.plain_count - 1) {}

  [[nodiscard]] RowSums run() const {
    const std::size_t chunks =
        std::max<std::size_t>(1, (rows_.count + kChunkRows - 1) / kChunkRows);
    return scaled(sum_chunks(0, chunks));
  }

 private:
  [[nodiscard]] CoreSums sum_chunks(std::size_t first, std::size_t last) const {
    if (last - first == 1) return sum_chunk(first);
    const std::size_t middle = std::midpoint(first, last);
    CoreSums left;
    CoreSums right;
    parallel_invoke([&] { left = sum_chunks(first, middle); },
                    [&] { right = sum_chunks(middle, last); });
    left.plain += right.plain;
    left.dots += right.dots;
    if (request_.square == Square::factor) {
      merge_factors(left.square, right.square);
    } else {
      left.square += right.square;
    }
    return left;
  }

  [[nodiscard]] CoreSums sum_chunk(std::size_t chunk) const {
    CoreSums sums{Vector::Zero(request_.plain_count), Vector::Zero(width_ + 1), {}};
    if (request_.square == Square::gram) sums.square.setZero(width_ + 1, width_ + 1);
    if (request_.square == Square::factor) sums.square.setZero(width_, width_);

    BlockRunner runner(program_, rows_, scalars_);
    const std::size_t end = std::min(rows_.count, (chunk + 1) * kChunkRows);
    for (std::size_t begin = chunk * kChunkRows; begin < end;) {
      const std::size_t count = runner.run(begin, end);
      add_block(runner.cores(), count, sums);
      begin += count;
    }
    if (request_.square == Square::gram) sums.dots = sums.square.col(width_);
    return sums;
  }

  void add_block(std::span<const double* const> cores, std::size_t count, CoreSums& sums) const {
    const auto length = static_cast<Index>(count);
    for (Index k = 0; k < request_.plain_count; ++k) {
      sums.plain(k) += Eigen::Map<const Vector>(cores[k], length).sum();
    }
    const auto columns = cores.subspan(request_.plain_count);
    if (request_.square == Square::gram) {
      simd::add_gram(columns, count, sums.square.data());
      return;
    }
    simd::add_dots(columns, columns.back(), count, sums.dots.data());
    if (request_.square == Square::factor) fold(sums.square, columns, length);
  }

  [[nodiscard]] RowSums scaled(const CoreSums& cores) const {
    Vector scales(program_.outputs.size());
    for (Index k = 0; k < scales.size(); ++k) scales(k) = scalars_[program_.outputs[k].scale];
    const auto column_scales = scales.segment(request_.plain_count, width_);
    const double residual_scale = scales(scales.size() - 1);

    RowSums sums;
    sums.plain = scales.head(request_.plain_count).cwiseProduct(cores.plain);
    sums.gradient = column_scales.cwiseProduct(residual_scale * cores.dots.head(width_));
    sums.squares = residual_scale * (residual_scale * cores.dots(width_));
    if (request_.square == Square::gram) {
      sums.square = Matrix::NullaryExpr(width_, width_, [&](Index i, Index j) {
        return column_scales(i) * cores.square(std::min(i, j), std::max(i, j)) * column_scales(j);
      });
    } else if (request_.square == Square::factor) {
      sums.square = cores.square * column_scales.asDiagonal();
    }
    return sums;
  }

  const Program& program_;
  const Rows& rows_;
  SumRequest request_;
  std::vector<double> scalars_;
  Index width_;
};

}  // namespace

RowSums sum_rows(const Program& program, const Rows& rows, std::span<const double> parameters,
                 const SumRequest& request) {
  return Pass(program, rows, parameters, request).run();
}

RowSums sum_rows_precisely(const Program& program, const Rows& rows,
                           std::span<const double> parameters, Index plain_count) {
  std::vector<long double> registers = program.scalars<long double>(parameters);
  const auto output = [&](Index k) {
    return registers[program.outputs[k].scale] * registers[program.outputs[k].core];
  };
  const Index last = std::ssize(program.outputs) - 1;
  std::vector<long double> totals(program.outputs.size());
  for (std::size_t row = 0; row < rows.count; ++row) {
    run_row(program, rows, row, registers);
    for (Index k = 0; k <= last; ++k) totals[k] += output(k) * (k < plain_count ? 1 : output(last));
  }
  const Vector all = to_vector(std::vector<double>(totals.begin(), totals.end()));
  return {all.head(plain_count), all.segment(plain_count, last - plain_count), all(last), {}};
}

void merge_factors(Matrix& factor, const Matrix& other) {
  std::vector<const double*> columns(other.cols());
  for (Index j = 0; j < other.cols(); ++j) columns[j] = other.col(j).data();
  fold(factor, columns, other.rows());
}

}  // namespace talweg
