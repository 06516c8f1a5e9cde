#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/random.hpp"

namespace talweg {

/// `count` of `total` row numbers, ascending: one at random from each of `count` equal stretches,
/// which covers sorted data evenly without locking on to a period in it.
inline std::vector<std::size_t> stratified_sample(std::size_t total, std::size_t count,
                                                  Random& random) {
  std::vector<std::size_t> rows(std::min(count, total));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t begin = i * total / rows.size();
    const std::size_t end = (i + 1) * total / rows.size();
    rows[i] = begin + random.below(end - begin);
  }
  return rows;
}

/// Of at least one value.
inline double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle
                                : std::midpoint(*middle, *std::max_element(values.begin(), middle));
}

}  // namespace talweg
