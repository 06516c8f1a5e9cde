// Starting values from the formula and the data.
#pragma once

#include "objective/problem.hpp"

namespace talweg {

struct StartSearch {
  enum class Effort {
    draw_only,  ///< No descents, so that a textbook method has a way left to go.
    normal,
    thorough,
  };

  PartialStart given;         ///< These are never drawn anew.
  std::vector<Vector> known;  ///< Points to compete with what is drawn.
  Effort effort = Effort::normal;
};

struct FoundStart {
  /// The ends of rough descents on a sample of the rows, best first. Empty if the model could be
  /// evaluated nowhere.
  std::vector<Minimum> minima;
  std::size_t rows_searched = 0;
  Work work;
};

/// `request` is in terms of the model's parameters.
FoundStart search_for_start(const Problem& problem, const RowSet& rows, const StartSearch& request);

}  // namespace talweg
