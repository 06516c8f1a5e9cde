#include "verdict/blocks.hpp"

#include <atomic>

#include "solve/short_descents.hpp"
#include "support/parallel.hpp"
#include "verdict/verified_descent.hpp"

namespace talweg {
namespace {

/// `descend_block(index, first variable, objective, start, box)` gives the end of one block's
/// descent.
template <class DescendBlock>
std::optional<Point> descend_each_block(Evaluator& evaluator, const Point& point,
                                        const DescendBlock& descend_block) {
  const Objective::Traits& traits = evaluator.traits();
  Vector x = point.x;
  std::atomic<std::int64_t> evaluations = 0;
  parallel_for(traits.block_count, [&](std::size_t index) {
    if (evaluator.monitor().stopped()) return;
    const Index first = traits.border_size() + static_cast<Index>(index) * traits.block_size;
    const auto block = evaluator.objective().block(static_cast<Index>(index), point.x);
    x.segment(first, traits.block_size) =
        descend_block(index, first, *block, point.x.segment(first, traits.block_size),
                      evaluator.box().part(first, traits.block_size));
    evaluations += block->work().evaluations;
  });
  evaluator.objective().count({.evaluations = evaluations / traits.block_count});
  if (x == point.x) {
    evaluator.throw_if_stopped();
    return std::nullopt;
  }
  Point end = evaluator.evaluate(std::move(x), Need::gradient);
  // Newton's step on the whole gains at most the negligible amount, and the blocks' ends are as
  // inexact again.
  const double least_gain = 2 * evaluator.objective().negligible_decrease(point);
  const bool gains = clearly_lower(end, point) && point.value - end.value > least_gain;
  return gains ? std::optional(std::move(end)) : std::nullopt;
}

int severity(const Ending& ending) {
  if (status_of(ending.reason) != Status::converged) return 2;
  return ending.reason == Reason::one_of_equal_minima ? 1 : 0;
}

}  // namespace

BlockFindings verify_blocks(Evaluator& evaluator, const Point& point, const Setting& setting) {
  const Plan plan{.is_silent = true};
  std::vector<std::optional<Ending>> endings(evaluator.traits().block_count);
  BlockFindings findings;
  findings.lower = descend_each_block(
      evaluator, point,
      [&](std::size_t index, Index first, Objective& block, const Vector& start, const Box& box) {
        const auto names =
            setting.names.empty() ? setting.names : setting.names.subspan(first, start.size());
        Run run = descend_on(evaluator.path().part(first, start.size(), point), block, start,
                             {box, names, setting.monitor}, plan);
        Ending ending{run.reason, std::move(run.message)};
        if (severity(ending) > 0) endings[index] = std::move(ending);
        return to_vector(run.parameters);
      });
  if (setting.monitor.stopped()) throw Stopped();
  for (std::optional<Ending>& ending : endings) {
    if (ending && (!findings.worst || severity(*ending) > severity(*findings.worst)))
      findings.worst = std::move(ending);
  }
  return findings;
}

std::optional<Point> improve_blocks(Evaluator& evaluator, const Point& point) {
  return descend_each_block(
      evaluator, point,
      [&](std::size_t /*index*/, Index /*first*/, Objective& block, const Vector& start,
          const Box& box) {
        return descend_roughly(block, start, {box, {}, evaluator.monitor()}, kRoughSteps).x;
      });
}

}  // namespace talweg
