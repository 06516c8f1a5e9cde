// Runs a program over rows, one block at a time.
#pragma once

#include <span>
#include <vector>

#include "kernel/prefetcher.hpp"
#include "kernel/program.hpp"
#include "kernel/rows.hpp"

namespace talweg {

/// Rows that one thread takes at a time. Sums are grouped by these, whatever the threads.
inline constexpr std::size_t kChunkRows = 4096;

/// Unless its program has solvers, it borrows its thread's scratch space, so a thread may use only
/// one such at a time.
class BlockRunner {
 public:
  /// `scalars` is the result of Program::scalars, and must outlive the runner.
  BlockRunner(const Program& program, const Rows& rows, std::span<const double> scalars);

  /// Runs the block that starts at `begin` and ends at `end` at the latest. Returns its length.
  std::size_t run(std::size_t begin, std::size_t end);

  /// The rows of each output in the last block, without their scale.
  [[nodiscard]] std::span<const double* const> cores() const { return scratch_.cores; }

  /// For those who go on to loop over the block.
  [[nodiscard]] Prefetcher& prefetcher() { return prefetcher_; }

  /// As many ones as the longest block has rows.
  static const double* ones();

 private:
  struct Scratch {
    std::vector<double> cells;
    std::vector<double*> registers;
    std::vector<const double*> cores;
    std::vector<const double*> next_block;
    std::vector<double> window;  ///< A chunk of each column, for rows that are in a file.
    std::vector<double> solved;  ///< A chunk of each part that the solvers give.
  };
  static Scratch& thread_scratch();

  /// Where the program's k-th column has the row `begin`. A block of rows follows it.
  [[nodiscard]] const double* column_at(std::size_t k, std::size_t begin) const;
  void move_window(std::size_t begin, std::size_t end);
  void read_window();
  void solve_window();
  void aim_prefetcher(std::size_t begin);

  const Program& program_;
  const Rows& rows_;
  std::span<const double> scalars_;
  Scratch own_scratch_;
  Scratch& scratch_;
  std::size_t block_rows_;
  Prefetcher prefetcher_;
  double* staging_ = nullptr;  ///< Padded copies of the columns, for a ragged last block.
  std::size_t window_begin_ = 0;
  std::size_t window_end_ = 0;
  std::size_t solved_stride_ = 0;
};

/// Writes every output on every row to `results`, one output after another.
void evaluate_rows(const Program& program, const Rows& rows, std::span<const double> parameters,
                   std::span<double> results);

/// The same for one expression, which is compiled first.
std::vector<double> evaluate_rows(Graph& graph, NodeId root, const Rows& rows,
                                  std::span<const double> parameters);

}  // namespace talweg
