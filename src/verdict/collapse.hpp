// An implicit curve, as in 1 ~ ((x - c)/a)^2 + (y/b)^2, fits any rows exactly once its parameters
// make it the same everywhere. That is no answer.
#pragma once

#include "objective/joint.hpp"
#include "solve/descent.hpp"

namespace talweg {

bool has_constant_response(const Model& model);

/// Says so if the columns change the prediction of a constant response by no more than rounding.
std::optional<NoOptimum> find_collapse(const Problem& problem, const Joint& joint, const Vector& x);

/// Tells which of a search's rough fits are on their way there. Threads may share one.
class CollapseScreen {
 public:
  CollapseScreen(const Problem& problem, const Rows& rows);

  /// Whether the rows lie little nearer to the curve than other points among them do.
  [[nodiscard]] bool rejects(const Vector& x) const;

 private:
  const Problem& problem_;
  const Rows& rows_;
  Program squares_;
};

}  // namespace talweg
