// Rank 0's side of a fit on rows that are divided among a team. It alone runs the solver, so the
// ranks cannot drift apart, and the rest of the fit sees an ordinary RowSet.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "rows/holder.hpp"
#include "rows/row_set.hpp"
#include "talweg/team.hpp"

namespace talweg {

class Leader {
 public:
  /// `holder` is rank 0's own.
  Leader(Team& team, Holder& holder) : team_(team), holder_(holder) {}
  /// Dismisses the other ranks.
  ~Leader();
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;

  /// The rows of one part, on all ranks. It must not outlive this.
  std::unique_ptr<RowSet> rows(std::size_t part);

  /// Where a row of the first part came from.
  std::string place(std::size_t row);

  [[nodiscard]] const FitResult::Ranks& traffic() const { return traffic_; }

 private:
  class SpreadRows;

  /// Puts the question, about `program` if there is one, to all ranks.
  template <class Answer>
  Answer ask(Question question, const Program* program, Answer (Holder::*answer)(const Question&));

  Team& team_;
  Holder& holder_;
  std::mutex mutex_;
  std::map<std::string, std::size_t> programs_sent_;
  FitResult::Ranks traffic_{.count = team_.size()};
};

}  // namespace talweg
