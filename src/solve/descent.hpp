// The one iteration loop. A method takes the steps, and a stopping rule says when they end.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "solve/stepper.hpp"

namespace talweg {

struct NoOptimum {
  Reason reason;
  std::string_view cause;
};

/// What all the runs on one problem have in common.
struct Setting {
  const Box& box;
  std::span<const std::string> names;  ///< For messages; if empty, variables are x[0], x[1], ...
  Monitor& monitor;
  /// May know from the problem's structure that the objective falls for ever from a point, and then
  /// says why.
  std::function<std::optional<NoOptimum>(const Vector& x)> why_unbounded;
  const Constraints* constraints = nullptr;
  /// For a maximum, the objective is minus the user's. For a root, it is the constraints'
  /// Violation.
  Goal goal = Goal::minimum;

  [[nodiscard]] std::string name_of(Index variable) const;
  /// What turns the objective into the user's.
  [[nodiscard]] double sign() const { return goal == Goal::maximum ? -1 : 1; }
};

class Descent;

class StoppingRule {
 public:
  virtual ~StoppingRule() = default;

  /// Each may stop the descent, move it, or change its method.
  virtual void at_start(Descent& /*descent*/) {}
  virtual void after_step(Descent& /*descent*/) {}
  /// The method has not moved.
  virtual void without_step(Descent& descent, StepOutcome outcome);
  /// The descent stops after this in any case.
  virtual void at_step_limit(Descent& /*descent*/) {}
};

class Descent {
 public:
  /// `path` is that of a run which this one goes on with.
  Descent(Objective& objective, const Vector& start, const Setting& setting, const Plan& plan,
          std::optional<Path> path = std::nullopt);

  /// Does nothing more if the start is not usable. May throw Stopped.
  void run(StoppingRule& rule);

  [[nodiscard]] Evaluator& evaluator() { return evaluator_; }
  [[nodiscard]] const Point& point() const { return point_; }
  [[nodiscard]] Point take_point() { return std::move(point_); }
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] bool has_steps_left() const { return steps_ < step_budget(plan_); }
  [[nodiscard]] bool is_stopped() const { return stopped_; }

  /// The methods that `auto` takes in turn, or else the one that the plan names.
  [[nodiscard]] const std::vector<Method>& methods() const { return methods_; }
  [[nodiscard]] Method method() const {
    return stand_in_.value_or(methods_[turn_ % methods_.size()]);
  }
  [[nodiscard]] bool is_first_turn() const { return turn_ == 0; }
  [[nodiscard]] Need need() const { return stepper_->need(); }
  /// Since the method last began anew.
  [[nodiscard]] std::int64_t steps_of_method() const { return steps_of_method_; }
  [[nodiscard]] const Vector& start_of_method() const { return start_of_method_; }

  void stop() { stopped_ = true; }
  /// Counts as a step.
  void step_to(Point point);
  /// For the same point, evaluated more exactly or moved by next to nothing.
  void replace_point(Point point) { point_ = std::move(point); }
  void complete_point(Need need) { evaluator_.complete(point_, need); }
  void restart_method();
  void take_next_method();
  /// A method that has no turn of its own takes over, until `take_next_method`.
  void let_stand_in(Method method);

 private:
  Evaluator evaluator_;
  const Plan& plan_;
  std::vector<Method> methods_;
  std::size_t turn_ = 0;
  std::optional<Method> stand_in_;
  std::unique_ptr<Stepper> stepper_;
  Point point_;
  Vector start_of_method_;
  std::int64_t steps_ = 0;
  std::int64_t steps_of_method_ = 0;
  bool stopped_ = false;
};

}  // namespace talweg
