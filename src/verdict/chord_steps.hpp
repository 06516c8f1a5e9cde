// Newton's last steps on a function, all with one model (the chord method). They are the test of
// the first-order condition too: at a minimum they come to rest, and on a kink they do not.
#pragma once

#include "verdict/function_model.hpp"

namespace talweg {

struct ChordSteps {
  enum class End {
    at_rest,
    lower,    ///< The point has moved too far for the model, and is lower.
    refuted,  ///< The model predicts a gain that does not come.
  };

  End end;
  double remaining;  ///< The decrease that the model last predicted.
};

/// Moves the point.
ChordSteps take_chord_steps(Evaluator& evaluator, const FunctionModel& model, Point& point);

/// The same test for a point that may not move, which costs no call.
ChordSteps test_chord_step(const Evaluator& evaluator, const FunctionModel& model,
                           const Point& point);

}  // namespace talweg
