// A number as the unevaluated sum of two doubles, which has about 32 digits on every processor
// (Dekker, 1971). The operations are those of Joldes, Muller and Popescu (2017). The range is a
// double's, and infinities and NaN behave as they do there.
#pragma once

#include <cmath>
#include <compare>

namespace talweg {

class DoubleDouble {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): every double is one.
  constexpr DoubleDouble(double value = 0) : high_(value) {}
  /// `low` is within half a unit in the last place of `high`.
  constexpr DoubleDouble(double high, double low) : high_(high), low_(low) {}

  /// The nearest double, and what that leaves over.
  [[nodiscard]] constexpr double high() const { return high_; }
  [[nodiscard]] constexpr double low() const { return low_; }

  friend constexpr auto operator<=>(const DoubleDouble&, const DoubleDouble&) = default;

  friend constexpr DoubleDouble operator-(DoubleDouble a) { return {-a.high_, -a.low_}; }

  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble highs = two_sum(a.high_, b.high_);
    const DoubleDouble lows = two_sum(a.low_, b.low_);
    const DoubleDouble sum = corrected(highs.high_, highs.low_ + lows.high_);
    return corrected(sum.high_, sum.low_ + lows.low_);
  }

  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }

  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double product = a.high_ * b.high_;
    const double lost = std::fma(a.high_, b.high_, -product);
    return corrected(product, lost + (a.high_ * b.low_ + a.low_ * b.high_));
  }

  friend DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double quotient = a.high_ / b.high_;
    const double rest = std::fma(-quotient, b.high_, a.high_) + (a.low_ - quotient * b.low_);
    return corrected(quotient, rest / b.high_);
  }

  DoubleDouble& operator+=(DoubleDouble b) { return *this = *this + b; }

  /// The sum of a double and a far smaller correction. Beside an infinity, a correction is NaN or
  /// infinite, and is dropped. A zero keeps its sign.
  static DoubleDouble corrected(double estimate, double correction) {
    const double sum = estimate + correction;
    if (!std::isfinite(sum) || correction == 0) return estimate;
    return {sum, correction - (sum - estimate)};
  }

 private:
  /// The exact sum (Knuth).
  static DoubleDouble two_sum(double a, double b) {
    const double sum = a + b;
    const double of_b = sum - a;
    return {sum, (a - (sum - of_b)) + (b - of_b)};
  }

  double high_;
  double low_ = 0;
};

}  // namespace talweg
