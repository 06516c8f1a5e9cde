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

void end_as(Run& run, Ending ending);

/// For constraints that are broken by less than rounding can change them.
Ending unresolved(std::span<const ConstraintState> constraints);

/// For the end of a descent on the violation of the constraints, at a minimum that is not zero.
/// `held` are the variables that their bounds keep from doing better.
Ending in_conflict(std::span<const ConstraintState> constraints, std::span<const std::string> held);

class Explainer {
 public:
  Explainer(const Evaluator& evaluator, const Setting& setting, const Plan& plan);

  [[nodiscard]] Ending judged(const Point& point, const Verdict& verdict) const;
  [[nodiscard]] Ending out_of_steps(const Point& point, const Verdict& verdict, Pace pace) const;
  [[nodiscard]] Ending ran_away(const Point& point) const;
  [[nodiscard]] Ending diverged(std::int64_t steps) const;
  /// `why` is as from Setting::why_unbounded.
  [[nodiscard]] Ending without_optimum(const NoOptimum& why) const;

 private:
  /// As they are said of a minimum.
  struct Words {
    const char* minimum;
    const char* minima;
    const char* maximum;
    const char* lower;
    const char* fall;
    const char* rise;
    const char* falling;
  };
  static constexpr Words kOfMinimum{"minimum", "minima", "maximum", "lower",
                                    "fall",    "rise",   "falling"};
  static constexpr Words kOfMaximum{"maximum", "maxima", "minimum", "higher",
                                    "rise",    "fall",   "rising"};

  [[nodiscard]] Ending at_minimum(const Verdict& verdict) const;
  [[nodiscard]] std::string name(Index variable) const;
  [[nodiscard]] std::string slope_report(const Point& point, const Verdict& verdict) const;

  const Evaluator& evaluator_;
  const Setting& setting_;
  const Words& words_;
  const Plan& plan_;
};

}  // namespace talweg
