// One rank's side of a fit on rows that are divided among a team: it answers what rank 0 asks.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rows/scans.hpp"
#include "support/messages.hpp"

namespace talweg {

/// Rank 0 broadcasts one of these, and then every rank answers it together.
struct Question {
  enum class Kind : std::size_t { sums, precise_sums, extremes, tally, cells, place, dismissal };

  Kind kind;
  std::size_t part = 0;
  std::size_t program = 0;          ///< How many programs were sent before this one.
  std::string new_program;          ///< Packed, the first time that it is used.
  std::vector<double> numbers;      ///< The parameters; for a tally, then the bins' range.
  std::vector<std::size_t> counts;  ///< The other arguments. Rows are numbered through all ranks.

  [[nodiscard]] std::string encoded() const;
  static Question decoded(const std::string& bytes);
};

class Holder {
 public:
  /// `parts` are this rank's rows of each group, and `place` is that of Table. Every rank
  /// constructs one at the same time.
  Holder(Team& team, std::vector<Rows> parts, std::function<std::string(std::size_t)> place);

  /// Where each rank's rows of the part begin, and then their total.
  [[nodiscard]] const std::vector<std::size_t>& starts(std::size_t part) const {
    return starts_[part];
  }
  [[nodiscard]] std::size_t width() const { return parts_.front().width(); }

  /// Each gives rank 0 the answer for the rows of all ranks.
  RowSums sums(const Question& question);
  PreciseSums precise_sums(const Question& question);
  Extremes extremes(const Question& question);
  Tally tally(const Question& question);
  /// From each rank, the chosen rows that it has, one column after another.
  std::vector<std::vector<double>> cells(const Question& question);
  std::string place(const Question& question);

  /// Answers until it is dismissed. For all ranks but 0.
  void serve();

  /// Ends all the ranks, for an error that the others cannot be told of.
  void abort(const std::exception& error) const;

  OptionNamer option_namer;  ///< For that error's message.

 private:
  const Program& program_of(const Question& question);
  /// The row's number here, or the nearest end of this rank's rows.
  [[nodiscard]] std::size_t local_row(std::size_t part, std::size_t row) const;
  [[nodiscard]] std::vector<std::size_t> own_rows(const Question& question) const;

  Team& team_;
  std::vector<Rows> parts_;
  std::function<std::string(std::size_t)> place_;
  std::vector<std::vector<std::size_t>> starts_;
  std::vector<Program> programs_;
};

}  // namespace talweg
