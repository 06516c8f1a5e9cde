// What the stopping rules of runs that the user sees have in common: the history, the callback, and
// the endings that need no verdict.
#pragma once

#include "verdict/explain.hpp"
#include "verdict/rate_watch.hpp"

namespace talweg {

class ReportedRun : public StoppingRule {
 public:
  ReportedRun(Descent& descent, const Setting& setting, const Plan& plan);

  Run run();

 protected:
  void record(bool is_step_of_method);
  /// It ends a run that has been stopped, or is on its way to infinity.
  void report_step(bool is_step_of_method);
  void step_to(Point point);

  void end(Ending ending);
  void end_after_overflow();
  /// Fixed steps go on untouched, unless they have not moved since they last settled.
  void end_unless_moved(const Verdict& verdict);
  void end_out_of_steps(const Verdict& verdict);

  Descent& descent_;
  Evaluator& evaluator_;
  const Point& point_;
  const Setting& setting_;
  const Plan& plan_;
  Explainer explain_;
  Run run_;
  double remaining_ = kNaN;  ///< As in the last verdict.

 private:
  [[nodiscard]] Pace pace() const;

  RateWatch rates_;
  std::int64_t settled_at_ = -1;
};

}  // namespace talweg
