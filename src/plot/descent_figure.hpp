// Pictures of runs that kept their history.
#pragma once

#include <functional>
#include <span>

#include "objective/constraints.hpp"
#include "talweg/figure.hpp"
#include "talweg/result.hpp"

namespace talweg {

/// The objective against the step, with one labelled curve for each run.
Panel cost_panel(const Result& result, const std::string& step_name);

struct Landscape {
  Box box;
  std::function<double(const Vector&)> f;  ///< Not for equations.
  const Constraints* constraints = nullptr;
};

/// For one or two variables, the landscape of f with each run's path; for more, the objective and
/// the gradient's length. `with_cost` adds the cost panel to a landscape.
Figure descent_figure(std::string_view formula, const Result& result, const Landscape& landscape,
                      bool with_cost);

}  // namespace talweg
