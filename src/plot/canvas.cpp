#include "plot/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/linear_algebra.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// Where a value lies on the axis, from 0 to 1.
double fraction_along(const Axis& axis, double value) {
  return axis.log ? std::log(value / axis.low) / std::log(axis.high / axis.low)
                  : (value - axis.low) / (axis.high - axis.low);
}

/// The least and greatest finite values above `floor`; the wrong way round if there are none.
std::pair<double, double> extremes_above(double floor, std::span<const double> values) {
  double low = kInfinity;
  double high = -kInfinity;
  for (const double value : values) {
    if (!(value > floor && value < kInfinity)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

}  // namespace

Series styled(Series::Kind kind, std::size_t index, std::string label) {
  // Okabe and Ito's palette for colour-blind readers, without its pale yellow.
  constexpr std::array kPalette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                "#e69f00", "#56b4e9", "#000000"};
  return {.kind = kind,
          .label = std::move(label),
          .colour = kPalette.at(index % kPalette.size()),
          .dash = static_cast<int>(index / kPalette.size() % 4)};
}

std::span<const Run> runs_of(const Result& result) {
  return result.runs.empty() ? std::span<const Run>(&static_cast<const Run&>(result), 1)
                             : result.runs;
}

std::string run_label(const Result& result, const Run& run) {
  const auto runs = runs_of(result);
  const bool one_method = std::all_of(runs.begin(), runs.end(),
                                      [&](const Run& other) { return other.method == run.method; });
  if (!run.rate) return std::string(to_string(run.method));
  const std::string method =
      one_method && runs.size() > 1 ? "" : fmt::format("{}, ", to_string(run.method));
  return fmt::format("{}rate {:g}: {}", method, *run.rate,
                     to_string(run.pace.value_or(Pace::good)));
}

Axis linear_axis(std::string label, std::span<const double> values, double margin) {
  constexpr double kLargest = 1e300;
  const auto [low, high] = extremes_above(-kInfinity, values);
  if (low > high) return {std::move(label), -1, 1};
  double pad = margin * high - margin * low;
  if (!(high - low > 1e-12 * std::abs(high) && high - low > 1 / kLargest))
    pad = std::abs(high) > 1 / kLargest ? 0.1 * std::abs(high) : 1;
  return {std::move(label), std::max(low - pad, -kLargest), std::min(high + pad, kLargest)};
}

Axis log_axis(std::string label, std::span<const double> values) {
  const auto [low, high] = extremes_above(1e-280, values);
  if (low > high) return {std::move(label), 0.1, 10, true};
  const double pad = std::max(std::exp(0.04 * (std::log(high) - std::log(low))), 1.1);
  return {std::move(label), low / pad, std::min(high * pad, 1e300), true};
}

Axis fitting_axis(std::string label, std::span<const double> values, bool allow_zero) {
  const auto [least, high] = extremes_above(-kInfinity, values);
  const double low = extremes_above(0, values).first;
  const auto count_under = [&](double limit) {
    return static_cast<double>(std::count_if(values.begin(), values.end(),
                                             [limit](double v) { return v < limit; })) /
           static_cast<double>(values.size());
  };
  // Noise around zero spans decades too, but leaves the lower ones nearly empty.
  const bool spans_decades =
      least >= 0 && (least > 0 || allow_zero) && high >= 200 * low &&
      count_under(high / 8) >= 0.5 &&
      count_under(std::sqrt(low) * std::sqrt(high)) - count_under(low) >= 0.15;
  if (!spans_decades) return linear_axis(std::move(label), values);
  if (least > 0) return log_axis(std::move(label), values);
  const double zero_at = std::pow(10, std::floor(std::log10(low) - 0.69));
  Axis axis = log_axis(std::move(label), std::array{zero_at, high});
  axis.zero_at = zero_at;
  return axis;
}

std::vector<double> along(const Axis& axis, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double t = static_cast<double>(i) / static_cast<double>(count - 1);
    values[i] =
        axis.log ? axis.low * std::pow(axis.high / axis.low, t) : std::lerp(axis.low, axis.high, t);
  }
  return values;
}

Series thinned_points(std::span<const double> x, std::span<const double> y, const Panel& panel) {
  constexpr std::size_t kAllShown = 3000;
  const auto across = static_cast<std::size_t>(260 * panel.place.width) + 20;
  const auto down = static_cast<std::size_t>(170 * panel.place.height) + 20;
  const auto cell = [](double fraction, std::size_t count) {
    return static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) *
                                    static_cast<double>(count - 1));
  };
  std::vector<bool> taken(across * down);
  Series points{.kind = Series::Kind::points, .colour = kDataColour};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double shown_x = x[i] == 0 && panel.x.log ? panel.x.zero_at : x[i];
    const double right = fraction_along(panel.x, shown_x);
    const double up = fraction_along(panel.y, y[i]);
    if (!std::isfinite(right + up)) continue;
    const std::size_t index = cell(right, across) * down + cell(up, down);
    if (taken[index] && x.size() > kAllShown) continue;
    taken[index] = true;
    points.x.push_back(shown_x);
    points.y.push_back(y[i]);
  }
  return points;
}

Series zero_line(const Axis& x) {
  return {.kind = Series::Kind::guide, .colour = kGuideColour, .x = {x.low, x.high}, .y = {0, 0}};
}

std::string title_from(std::string_view formula) {
  constexpr std::size_t kLongest = 110;
  std::string title = shortened(formula, kLongest);
  std::replace_if(
      title.begin(), title.end(), [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
  return printable(title);
}

}  // namespace talweg
