// A limit on the calls of a user's function, over all the runs of one minimisation.
#pragma once

#include <atomic>
#include <optional>

#include "support/linear_algebra.hpp"
#include "support/monitor.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {

class CallBudget {
 public:
  /// A run needs the value and the gradient at its start, so the budget always covers those.
  CallBudget(const detail::ScalarFunction& function, std::optional<std::int64_t> calls, Index size,
             Monitor& monitor);
  CallBudget(const CallBudget&) = delete;

  /// Once the calls are spent, it stops the monitor and gives NaN without calling.
  [[nodiscard]] const detail::ScalarFunction& function() const { return limited_; }

  void mark_if_spent(Result& result, const OptionNamer& namer) const;

 private:
  detail::ScalarFunction limit(detail::ScalarFunction function);
  bool may_call();

  std::int64_t most_;
  std::atomic<std::int64_t> asked_;
  Monitor& monitor_;
  detail::ScalarFunction limited_;
};

}  // namespace talweg
