#include "verdict/constrained_smoothing.hpp"

#include "solve/constrained/sqp.hpp"

namespace talweg {

std::optional<SmoothedEnd> continue_from_smoothed(Evaluator& evaluator, const Point& from,
                                                  const Setting& setting,
                                                  const RunToVerdict& run_to_verdict) {
  // The width of the rounding is 10^-decade of the units.
  constexpr int kFirstDecade = 2;
  constexpr int kLeastDecade = 8;
  constexpr int kLastDecade = 11;
  constexpr std::int64_t kMostSteps = 200;
  const Units units(evaluator, from);
  SmoothedEnd end{from.x};
  for (int decade = kFirstDecade; decade <= kLastDecade; ++decade) {
    const double width = std::pow(10, -decade);
    const auto objective = evaluator.objective().smoothed(from.x, units.variables, width);
    const auto constraints = evaluator.constraints().smoothed(from.x, units.variables, width);
    if (!objective && !constraints) break;
    Setting smooth{setting.box, setting.names, setting.monitor};
    smooth.constraints = constraints ? constraints.get() : setting.constraints;
    const Plan plan{
        .steps = kMostSteps, .is_silent = true, .starts_near_minimum = decade > kFirstDecade};
    Descent descent(objective ? *objective : evaluator.objective(), end.x, smooth, plan,
                    evaluator.path().restarted());
    auto [run, multipliers] = run_to_verdict(descent, smooth, plan);
    if (objective) evaluator.objective().count(run.work);
    evaluator.throw_if_stopped();
    if (!run.converged() && end.multipliers.size() > 0) break;
    if (run.converged() || run.status == Status::unbounded) end.x = to_vector(run.parameters);
    if (run.status == Status::unbounded) break;
    if (run.converged() && decade >= kLeastDecade) end.multipliers = std::move(multipliers);
  }
  if (end.x == from.x && end.multipliers.size() == 0) return std::nullopt;

  // A rounded constraint may be off the true one by its width.
  constexpr double kMostCorrection = 1e-6;
  QuadraticProgram program(evaluator);
  std::optional<Point> allowed =
      nearest_feasible(evaluator, program, end.x, program.least_working_set(), units);
  if (!allowed) return std::nullopt;
  if (units.size_of(allowed->x - end.x) > kMostCorrection) end.multipliers = Vector();
  end.x = std::move(allowed->x);
  return end;
}

}  // namespace talweg
