#include "start/guess.hpp"

#include <algorithm>

namespace talweg {

Vector guess_start(const std::function<bool(const Vector&)>& is_usable, const PartialStart& start,
                   const Box& box, Random random, int attempt) {
  constexpr int kGuessesPerAttempt = 4;
  constexpr int kMostGuesses = 200;
  const bool complete = std::find(start.begin(), start.end(), std::nullopt) == start.end();
  Vector x(start.size());
  for (int guess = kGuessesPerAttempt * attempt; guess < kMostGuesses; ++guess) {
    // The first guess is near 1; later ones spread over both signs and more and more decades.
    constexpr double kGuessesPerDecade = 16;
    const double spread = std::pow(10, guess / kGuessesPerDecade);
    for (Index i = 0; i < x.size(); ++i) {
      const double size = random.uniform(0.5, 1.5) * random.log_uniform(1 / spread, spread);
      const double low = box.low_of(i);
      const double high = box.high_of(i);
      x(i) = guess == 0 ? size : random.sign() * size;
      if (std::isfinite(high - low)) {
        x(i) = random.uniform(low, high);
      } else if (x(i) <= low) {
        x(i) = low + size * std::max(1.0, std::abs(low));
      } else if (x(i) >= high) {
        x(i) = high - size * std::max(1.0, std::abs(high));
      }
      x(i) = start[i].value_or(x(i));
    }
    if (complete || is_usable(x)) break;
  }
  return x;
}

}  // namespace talweg
