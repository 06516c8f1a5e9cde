#include "objective/call_budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/diagnostics.hpp"

namespace talweg {

CallBudget::CallBudget(const detail::ScalarFunction& function, std::optional<std::int64_t> calls,
                       Monitor& monitor)
    : most_(std::max(calls.value_or(0), function.calls_spent + 1)),
      asked_(function.calls_spent),
      monitor_(monitor),
      limited_(calls ? limit(function, true) : function) {}

bool CallBudget::may_call() {
  if (++asked_ <= most_) return true;
  monitor_.stop();
  return false;
}

void CallBudget::keep_if_lowest(detail::Input x, double value) {
  const std::scoped_lock lock(mutex_);
  if (value < lowest_.objective) lowest_ = {{x.begin(), x.end()}, value, 1};
}

detail::ScalarFunction CallBudget::limit(detail::ScalarFunction function, bool is_whole) {
  function.value = [this, is_whole, value_at = function.value](detail::Input x) {
    const double value = may_call() ? value_at(x) : kNaN;
    if (is_whole) keep_if_lowest(x, value);
    return value;
  };
  if (function.gradient) {
    function.gradient = [this, is_whole, gradient_at = function.gradient](
                            detail::Input x, std::span<double> slopes) {
      std::fill(slopes.begin(), slopes.end(), kNaN);
      const double value = may_call() ? gradient_at(x, slopes) : kNaN;
      if (is_whole) keep_if_lowest(x, value);
      return value;
    };
  }
  if (function.smoothed) {
    function.smoothed = [this, smoothed = function.smoothed](detail::Input near, double width) {
      return may_call() ? limit(smoothed(near, width), false) : detail::ScalarFunction();
    };
  }
  if (function.on_rows) {
    function.on_rows = [this, on_rows = function.on_rows](std::span<const std::size_t> rows) {
      return limit(on_rows(rows), false);
    };
  }
  return function;
}

void CallBudget::mark_if_spent(Result& result) const {
  if (asked_ <= most_) return;
  // Under constraints, the lowest point may break them.
  const double sign = result.goal == Goal::maximum ? -1 : 1;
  if (!lowest_.parameters.empty() && result.constraints.empty() &&
      !(sign * result.objective <= lowest_.objective)) {
    result.parameters = lowest_.parameters;
    result.objective = sign * lowest_.objective;
  }
  result.status = Status::step_limit;
  result.reason = Reason::out_of_calls;
  result.message = fmt::format(
      "{} calls were not enough to reach a {} and check it; the best point so far is shown; "
      "allow more with {}",
      most_, sign < 0 ? "maximum" : "minimum", Option::calls);
  result.work.evaluations = std::min(result.work.evaluations, most_);
}

}  // namespace talweg
