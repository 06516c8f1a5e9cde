// Loops over long vectors, which are limited by memory: several operations share one visit to each
// segment while it is in the cache, and threads share the segments.
#pragma once

#include <algorithm>

#include "support/linear_algebra.hpp"
#include "support/parallel.hpp"

namespace talweg {

/// The sum of `visit(segment)` over the segments of `size` elements, always in the same order.
/// `segment(v)` gives that part of a vector v.
template <class Visit>
double sum_over_segments(Index size, const Visit& visit) {
  constexpr Index kSegment = 1024;
  constexpr Index kTask = 64 * kSegment;
  const auto run = [&](Index begin, Index end) {
    double sum = 0;
    for (; begin < end; begin += kSegment) {
      sum += visit([begin, length = std::min(kSegment, end - begin)](auto& v) {
        return v.segment(begin, length);
      });
    }
    return sum;
  };
  if (size <= kTask) return run(0, size);
  Vector sums((size + kTask - 1) / kTask);
  parallel_for(sums.size(), [&](std::size_t task) {
    const auto begin = static_cast<Index>(task) * kTask;
    sums(static_cast<Index>(task)) = run(begin, std::min(size, begin + kTask));
  });
  return sums.sum();
}

inline double long_dot(const Vector& a, const Vector& b) {
  return sum_over_segments(a.size(), [&](const auto& part) { return part(a).dot(part(b)); });
}

}  // namespace talweg
