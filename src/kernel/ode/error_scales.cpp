#include "kernel/ode/error_scales.hpp"

namespace talweg {

void ErrorScales::begin(std::span<const double> sizes, std::span<const double> inputs) {
  // Slopes only steer a fit and size its errors, so each order can do with a digit less.
  constexpr double kLooser = 10;
  const auto count = static_cast<Index>(sizes.size() * width_);
  tolerances_.resize(count);
  floors_.resize(count);
  shares_.setOnes(count);
  is_followed_.assign(sizes.size(), false);
  peaks_.assign(sizes.size(), 0);
  // An input near zero says nothing of its size.
  const auto size_of = [&](std::size_t k) {
    return std::max(std::abs(inputs[sensitivities_.varied[k]]), 1.0);
  };
  const std::size_t varied = sensitivities_.varied.size();
  Index place = 0;
  const auto add = [&](double tolerance, double floor) {
    tolerances_(place) = tolerance;
    floors_(place++) = std::max(floor, kUnderflow / tolerance);
  };
  for (const double size : sizes) {
    const double floor = kLeastShareOfPeak * size;
    shares_(place) = kLeastShareOfPeak;
    add(tolerance_, floor);
    for (std::size_t i = 0; i < varied; ++i) add(kLooser * tolerance_, floor / size_of(i));
    for (std::size_t i = 0; i < varied && sensitivities_.order == 2; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        add(kLooser * kLooser * tolerance_, floor / size_of(i) / size_of(j));
    }
  }
}

void ErrorScales::visit(const Augmented& y) {
  floors_ = floors_.max(shares_ * Eigen::Map<const Eigen::ArrayXd>(y.data(), floors_.size()).abs());
  for (std::size_t i = 0; i < peaks_.size(); ++i)
    peaks_[i] = std::max(peaks_[i], std::abs(y[i * width_]));
}

void ErrorScales::follow_decay(const Augmented& y, const Vector& changes) {
  constexpr double kDeepest = 1e-40;  // Of its peak. No measurement spans more.
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    const auto place = static_cast<Index>(i * width_);
    const double usual = kLeastShareOfPeak * peaks_[i];
    const double lowest = std::max(kDeepest * peaks_[i], kUnderflow / tolerance_);
    if (!(std::abs(y[place]) < usual) || released_.contains(i)) continue;
    is_followed_[i] = true;
    floors_(place) =
        std::max(std::min(kLeastShareOfPeak * changes(static_cast<Index>(i)), usual), lowest);
  }
}

double ErrorScales::norm(const double* error, const double* from, const double* to) const {
  const auto sizes = [this](const double* vector) {
    return Eigen::Map<const Eigen::ArrayXd>(vector, floors_.size()).abs();
  };
  if (!std::isfinite((sizes(error) + sizes(to)).sum())) return kInfinity;
  return (sizes(error) / (tolerances_ * floors_.max(sizes(from)).max(sizes(to)))).maxCoeff();
}

}  // namespace talweg
