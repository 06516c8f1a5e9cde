// Coefficients as a person would write them: 1/3, 2*pi, 2/sqrt(pi).
#pragma once

#include <string>
#include <vector>

namespace talweg {

/// The factors above and below the line; neither holds a 1.
struct SpelledNumber {
  std::vector<std::string> above;
  std::vector<std::string> below;
};

/// Spells a number that is not negative, to within two roundings. With `in_fraction`, 1/2 is
/// preferred to 0.5.
SpelledNumber spell_number(double value, bool in_fraction);

}  // namespace talweg
