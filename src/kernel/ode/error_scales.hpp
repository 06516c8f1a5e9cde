// How much error a step may make in each state and sensitivity. It is relative to the component's
// own size, so no unit matters.
#pragma once

#include <set>

#include "kernel/ode/rates.hpp"

namespace talweg {

class ErrorScales {
 public:
  ErrorScales(const Sensitivities& sensitivities, double tolerance)
      : sensitivities_(sensitivities), width_(sensitivities.width()), tolerance_(tolerance) {}

  /// `sizes` are guesses at how large each state will grow, which serve until it does.
  void begin(std::span<const double> sizes, std::span<const double> inputs);
  /// After each step.
  void visit(const Augmented& y);
  /// After `visit`. Holds each state that has decayed to its own size, as far as the rounding of
  /// its rate allows. `changes` are those that its rate's terms would each make in a step, summed.
  void follow_decay(const Augmented& y, const Vector& changes);
  /// Whether that has lowered the state's floor since `begin`.
  [[nodiscard]] bool is_followed(std::size_t state) const { return is_followed_[state]; }
  /// It then keeps the usual floor, until `follow_all_states`.
  void release(std::size_t state) { released_.insert(state); }
  void follow_all_states() { released_.clear(); }
  /// The largest that each state has been.
  [[nodiscard]] std::span<const double> peaks() const { return peaks_; }

  /// The largest share of what is allowed, in a step between these two. Infinite if it is NaN.
  [[nodiscard]] double norm(const double* error, const double* from, const double* to) const;

  /// A state is held to its own size down to this share of its peak. Each decade more would cost a
  /// decay some five steps.
  static constexpr double kLeastShareOfPeak = 1e-3;

 private:
  const Sensitivities& sensitivities_;
  std::size_t width_;
  double tolerance_;
  Eigen::ArrayXd tolerances_;
  Eigen::ArrayXd shares_;  ///< Of its peak, under which a component counts as zero.
  Eigen::ArrayXd floors_;
  std::vector<double> peaks_;
  std::vector<bool> is_followed_;
  std::set<std::size_t> released_;
};

}  // namespace talweg
