// Starting values from the formula and the data.
#pragma once

#include "start/natural.hpp"

namespace talweg {

struct StartSearch {
  enum class Effort {
    draw_only,  ///< No descents, so that a textbook method has a way left to go.
    one_round,  ///< For one term of a sum.
    quick,      ///< A sum of many terms is only built up term by term.
    normal,
    thorough,
  };

  PartialStart given;         ///< These are never drawn, and are held while the others are.
  std::vector<Vector> known;  ///< Points to compete with what is drawn.
  Effort effort = Effort::normal;
};

using Effort = StartSearch::Effort;

/// Unless the search is thorough, at most this many of its fits are worth a descent on all the
/// rows.
inline constexpr std::size_t kMostFinished = 3;

struct FoundStart {
  /// The ends of rough descents on a sample of the rows, best first. Empty if the model could be
  /// evaluated nowhere.
  std::vector<Minimum> minima;
  std::optional<Twins> twins;  ///< Of the best.
  std::size_t rows_searched = 0;
  Work work;
};

/// `request` is in terms of the model's parameters.
FoundStart search_for_start(const Problem& problem, const RowSet& rows, const StartSearch& request);

}  // namespace talweg
