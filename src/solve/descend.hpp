// The one iteration loop. It owns the budget, the history, interruption and the best point.
#pragma once

#include <span>
#include <string>

#include "solve/monitor.hpp"
#include "solve/stepper.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// What all the runs on one problem have in common.
struct Setting {
  const Box& box;
  std::span<const std::string> names;  ///< For messages; if empty, variables are x[0], x[1], ...
  Monitor& monitor;
};

/// Descends from `start` and has the end judged. If the objective cannot be evaluated at the
/// start, the run is `stalled` and its objective is NaN.
Run descend(Objective& objective, const Vector& start, const Setting& setting, const Plan& plan);

/// A short descent with no verdict, for searches that make thousands of them. It stops once a
/// step gains less than `tolerance` times the fall so far, or times the value if that is positive.
Point descend_roughly(Objective& objective, const Vector& start, const Setting& setting,
                      std::int64_t steps, double tolerance);

/// The most steps that the plan allows.
std::int64_t step_budget(const Plan& plan);

}  // namespace talweg
