// A formula, or equations, with the options' constraints, ready to be solved.
#pragma once

#include "objective/constraints.hpp"
#include "solve/search/runs.hpp"

namespace talweg {

struct CompiledTask {
  std::vector<std::string> names;  ///< Of the formula, and then those that only constraints use.
  /// Names that only constraints use, and that no option declares. They may be slips.
  std::vector<std::string> only_constrained;
  /// Of whichever kind suits its size. Equations have none.
  ObjectiveFactory make_objective;
  ConstraintList constraints;  ///< Those in text.
};

/// Throws InputError.
CompiledTask compile_task(Goal goal, std::string_view text, const Options& options,
                          const IsDeclared& is_declared);

}  // namespace talweg
