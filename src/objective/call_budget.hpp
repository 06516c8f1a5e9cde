// A limit on the calls of a user's function, over all the runs of one minimisation.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "support/linear_algebra.hpp"
#include "support/monitor.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {

class CallBudget {
 public:
  CallBudget(const detail::ScalarFunction& function, std::optional<std::int64_t> calls,
             Monitor& monitor);
  CallBudget(const CallBudget&) = delete;

  /// Once the calls are spent, it stops the monitor and gives NaN without calling.
  [[nodiscard]] const detail::ScalarFunction& function() const { return limited_; }

  void mark_if_spent(Result& result) const;

 private:
  /// A batch or a smoothed copy is not `whole`, so its values are not the function's.
  detail::ScalarFunction limit(detail::ScalarFunction function, bool is_whole);
  bool may_call();
  void keep_if_lowest(detail::Input x, double value);

  std::int64_t most_;
  std::atomic<std::int64_t> asked_;
  std::mutex mutex_;
  /// The calls may run out within a gradient or a search, before any run holds this point.
  Minimum lowest_{{}, kInfinity, 0};
  Monitor& monitor_;
  detail::ScalarFunction limited_;
};

}  // namespace talweg
