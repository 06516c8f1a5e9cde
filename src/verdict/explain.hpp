// The status of a run, and the message that says why and what to try.
#pragma once

#include <span>
#include <string>

#include "solve/descent.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

/// A variable that has grown by this factor, in a run that found no minimum, is on its way out:
/// no start is wrong by twelve decades.
inline constexpr double kSuspectGrowth = 1e12;

Status status_of(Reason reason);

struct Ending {
  Reason reason;
  std::string message;
};

class Explainer {
 public:
  Explainer(const Evaluator& evaluator, std::span<const std::string> names, const Plan& plan)
      : evaluator_(evaluator), names_(names), plan_(plan) {}

  [[nodiscard]] Ending judged(const Point& point, const Verdict& verdict) const;
  [[nodiscard]] Ending out_of_steps(const Point& point, const Verdict& verdict, Pace pace) const;
  [[nodiscard]] Ending ran_away(const Point& point) const;
  [[nodiscard]] Ending diverged(std::int64_t steps) const;
  /// `why` is as from Setting::why_unbounded.
  [[nodiscard]] Ending without_optimum(const NoOptimum& why) const;

 private:
  [[nodiscard]] std::string name(Index variable) const;
  [[nodiscard]] std::string slope_report(const Point& point, const Verdict& verdict) const;

  const Evaluator& evaluator_;
  std::span<const std::string> names_;
  const Plan& plan_;
};

}  // namespace talweg
