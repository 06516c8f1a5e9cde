#include "formula/spell_number.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <string_view>

namespace talweg {
namespace {

struct NamedConstant {
  std::string_view text;
  double value;
};

constexpr auto kNamedConstants = std::to_array<NamedConstant>({
    {"pi", std::numbers::pi},
    {"pi^2", (std::numbers::pi * std::numbers::pi)},
    {"sqrt(pi)", 1 / std::numbers::inv_sqrtpi},
    {"sqrt(2*pi)", std::numbers::sqrt2 / std::numbers::inv_sqrtpi},
    {"sqrt(2)", std::numbers::sqrt2},
    {"log(2)", std::numbers::ln2},
    {"log(10)", std::numbers::ln10},
});

bool equal_but_for_rounding(double value, double other) {
  return std::abs(value - other) <= 2 * std::numeric_limits<double>::epsilon() * value;
}

SpelledNumber spelled_ratio(double above, int below) {
  SpelledNumber spelled;
  if (above != 1) spelled.above.push_back(fmt::format("{}", above));
  if (below != 1) spelled.below.push_back(fmt::format("{}", below));
  return spelled;
}

std::optional<SpelledNumber> as_ratio(double value, int largest_below) {
  constexpr double kLargestAbove = 1e4;
  for (int below = 1; below <= largest_below; ++below) {
    const double above = std::round(value * below);
    if (above > kLargestAbove) break;
    if (equal_but_for_rounding(value, above / below)) return spelled_ratio(above, below);
  }
  return std::nullopt;
}

}  // namespace

SpelledNumber spell_number(double value, bool in_fraction) {
  constexpr int kLargestBelow = 400;
  if (std::isnan(value)) return {{"0"}, {"0"}};
  if (std::isinf(value)) return {{}, {"0"}};
  if (value == std::round(value)) return spelled_ratio(value, 1);
  if (const auto ratio = as_ratio(value, in_fraction ? 4 : 1)) return *ratio;

  // Powers of ten up to 1e22 are exact, so this is the double nearest to the short decimal.
  for (double scale = 10; scale <= 1e22 && value * scale < 1e9; scale *= 10) {
    const double decimal = std::round(value * scale) / scale;
    if (equal_but_for_rounding(value, decimal)) return spelled_ratio(decimal, 1);
  }
  if (const auto ratio = as_ratio(value, kLargestBelow)) return *ratio;
  for (const NamedConstant& constant : kNamedConstants) {
    if (auto multiple = as_ratio(value / constant.value, kLargestBelow)) {
      multiple->above.emplace_back(constant.text);
      return *multiple;
    }
    if (auto quotient = as_ratio(value * constant.value, kLargestBelow)) {
      quotient->below.emplace_back(constant.text);
      return *quotient;
    }
  }
  return spelled_ratio(value, 1);
}

}  // namespace talweg
