// What the searches that make several runs have in common.
#pragma once

#include "solve/descent.hpp"

namespace talweg {

/// Makes an objective for one run, so that runs can go in parallel.
using ObjectiveFactory = std::function<std::unique_ptr<Objective>()>;

/// A descent that ends with a verdict.
using Descend = Run (*)(Objective& objective, const Vector& start, const Setting& setting,
                        const Plan& plan);

struct Task {
  const ObjectiveFactory& make_objective;
  const Vector& start;
  const Setting& setting;
  Plan plan;
  Descend descend;
};

bool is_feasible(const Run& run);

/// Makes `later` the continuation of `earlier`, at whose end it began.
void prepend_steps(Run&& earlier, Run& later);

/// The result for `run` alone.
Result result_from(Run run, const Setting& setting);

}  // namespace talweg
