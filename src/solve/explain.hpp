// The status of a run, and the message that says why and what to try.
#pragma once

#include <span>
#include <string>

#include "solve/stepper.hpp"
#include "solve/verdict.hpp"

namespace talweg {

struct Ending {
  Status status;
  std::string message;
};

class Explainer {
 public:
  Explainer(const Terrain& terrain, std::span<const std::string> names, const Plan& plan)
      : terrain_(terrain), names_(names), plan_(plan) {}

  [[nodiscard]] Ending judged(const Point& point, const Verdict& verdict) const;
  [[nodiscard]] Ending out_of_steps(const Point& point, const Verdict& verdict, Pace pace) const;
  [[nodiscard]] Ending ran_away(const Point& point) const;
  [[nodiscard]] Ending diverged(std::int64_t steps) const;

 private:
  [[nodiscard]] std::string name(Index variable) const;
  [[nodiscard]] std::string slope_report(const Point& point, const Verdict& verdict) const;

  const Terrain& terrain_;
  std::span<const std::string> names_;
  const Plan& plan_;
};

}  // namespace talweg
