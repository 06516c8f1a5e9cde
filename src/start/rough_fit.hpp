// One try of the search: some draws, and a short descent from the best of them.
#pragma once

#include "start/multistart.hpp"
#include "start/sampler.hpp"
#include "verdict/collapse.hpp"
#include "verdict/spike.hpp"

namespace talweg {

struct RoughFit {
  Vector x;
  double value = kInfinity;
  double rank = kInfinity;     ///< The value, with a slight penalty on aliased frequencies.
  bool is_degenerate = false;  ///< A spike or a collapse.
  std::int64_t times_reached = 1;
  Work work;
};

/// Threads may make tries together, each with its own random numbers.
class RoughFitter {
 public:
  RoughFitter(const Problem& problem, const SeparableModel& separable, SearchRows rows,
              const StartSearch& request);

  /// Redraws a part of one of the `parents`, which are best first. Without any, it draws afresh.
  [[nodiscard]] RoughFit from_draws(std::span<const RoughFit> parents, Random& random) const;
  [[nodiscard]] RoughFit from_known(const Vector& x, Random& random) const;

  /// As Sampler::focus.
  void focus_on_response(Random& random);
  void focus_on_residuals(const Vector& x) { sampler_.focus(x, true); }

  /// Of the parameters that may be drawn.
  [[nodiscard]] std::size_t open_count() const { return open_indices_.size(); }
  /// The nonlinear parameters that were given, and a point that has their values.
  [[nodiscard]] const std::vector<Index>& anchors() const { return anchors_; }
  [[nodiscard]] const Vector& base() const { return base_; }
  /// The search for one term of a sum also has anchors, but never lets them go.
  [[nodiscard]] bool is_from_partial_start() const {
    return !anchors_.empty() && !open_indices_.empty() && effort_ > Effort::one_round;
  }
  [[nodiscard]] const FitRows& rows() const { return loss_data_; }
  /// Below this, differences between fits are rounding error.
  [[nodiscard]] double floor() const;

 private:
  struct Objectives {
    ProjectedObjective projection;
    FitObjective loss;
  };

  [[nodiscard]] Objectives objectives() const;
  [[nodiscard]] std::vector<bool> choose_part(Random& random) const;
  Vector propose(Objectives& objectives, std::span<const RoughFit> parents, Random& random) const;
  /// The best of `holder` and of some draws of the likelihood's own parameters in `part`.
  Vector with_nuisance_drawn(RoughFit holder, const std::vector<bool>& part, FitObjective& loss,
                             int draws, Random& random) const;
  /// Unless it is `sure`, a descent by least squares comes first only by chance, for variety.
  RoughFit improve(Objectives& objectives, Vector x, bool sure, Random& random) const;
  [[nodiscard]] double alias_penalty() const;

  const Problem& problem_;
  Effort effort_;
  LocalRows sample_rows_;
  FitRows squares_data_;
  FitRows loss_data_;
  const SeparableModel& separable_;
  Sampler sampler_;
  std::vector<bool> open_;
  std::vector<Index> open_indices_;
  std::vector<Index> anchors_;
  Box box_;  ///< The bounds, with the anchors held.
  Box nonlinear_box_;
  std::vector<std::vector<bool>> terms_;
  Vector base_;
  std::optional<SpikeScreen> spikes_;
  std::optional<CollapseScreen> collapses_;
};

}  // namespace talweg
