#include "objective/call_budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/diagnostics.hpp"

namespace talweg {

CallBudget::CallBudget(const detail::ScalarFunction& function, std::optional<std::int64_t> calls,
                       Index size, Monitor& monitor)
    : most_(std::max<std::int64_t>(calls.value_or(0),
                                   function.calls_spent + (function.gradient ? 1 : size + 1))),
      asked_(function.calls_spent),
      monitor_(monitor),
      limited_(calls ? limit(function) : function) {}

bool CallBudget::may_call() {
  if (++asked_ <= most_) return true;
  monitor_.stop();
  return false;
}

detail::ScalarFunction CallBudget::limit(detail::ScalarFunction function) {
  function.value = [this, value = function.value](detail::Input x) {
    return may_call() ? value(x) : kNaN;
  };
  if (function.gradient) {
    function.gradient = [this, gradient = function.gradient](detail::Input x,
                                                             std::span<double> slopes) {
      if (may_call()) return gradient(x, slopes);
      std::fill(slopes.begin(), slopes.end(), kNaN);
      return kNaN;
    };
  }
  if (function.smoothed) {
    function.smoothed = [this, smoothed = function.smoothed](detail::Input near, double width) {
      return may_call() ? limit(smoothed(near, width)) : detail::ScalarFunction();
    };
  }
  if (function.on_rows) {
    function.on_rows = [this, on_rows = function.on_rows](std::span<const std::size_t> rows) {
      return limit(on_rows(rows));
    };
  }
  return function;
}

void CallBudget::mark_if_spent(Result& result, const OptionNamer& namer) const {
  if (asked_ <= most_) return;
  result.status = Status::step_limit;
  result.reason = Reason::out_of_calls;
  result.message = fmt::format(
      "{} calls were not enough to reach a minimum and check it; the best point so far is shown; "
      "allow more with {}",
      most_, Option::calls);
  result.work.evaluations = std::min(result.work.evaluations, most_);
  name_options(result, namer);
}

}  // namespace talweg
