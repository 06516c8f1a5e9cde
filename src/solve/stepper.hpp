// A method, reduced to its state and its step. The loop in descend.cpp does the rest.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "solve/terrain.hpp"
#include "talweg/options.hpp"

namespace talweg {

enum class StepOutcome {
  moved,
  settled,  ///< The method can go no further; the verdict says whether that is a minimum.
  blew_up,  ///< A step of fixed length ended where the objective cannot be evaluated.
};

class Stepper {
 public:
  virtual ~Stepper() = default;

  /// What `step` expects of its point.
  [[nodiscard]] virtual Need need() const { return Need::gradient; }

  /// Changes `point` only if the outcome is `moved`.
  virtual StepOutcome step(Point& point) = 0;
};

inline bool is_first_order(Method method) {
  return method == Method::gd || method == Method::momentum || method == Method::nesterov ||
         method == Method::adam;
}

/// The settings of one run.
struct Plan {
  Method method = Method::automatic;
  std::optional<double> rate;
  std::optional<double> momentum;
  Schedule schedule = Schedule::constant;
  std::optional<std::int64_t> steps;
  std::optional<std::int64_t> batch;
  std::uint64_t seed = 0;
  bool history = false;
};

/// Levenberg-Marquardt for Need::factor, Newton's method for Need::hessian.
std::unique_ptr<Stepper> make_trust_region(Terrain& terrain, Need curvature);

struct Settled {
  Point point;
  bool at_rest = false;  ///< If not, the steps ran out first.
};

/// Trust-region steps, for the small problems that arise within a run. May throw Stopped.
Settled settle(Objective& objective, const Box& box, const Vector& start, int most_steps,
               Monitor& monitor);

std::unique_ptr<Stepper> make_lbfgs(Terrain& terrain);

/// The published update of gd, momentum, nesterov or adam.
std::unique_ptr<Stepper> make_textbook(Terrain& terrain, const Plan& plan);

/// The same four methods on mini-batches. The objective must be Residuals.
std::unique_ptr<Stepper> make_stochastic(Terrain& terrain, const Plan& plan);

/// The same four methods, choosing their own step.
std::unique_ptr<Stepper> make_self_tuning(Terrain& terrain, const Plan& plan);

}  // namespace talweg
