#pragma once

#include "support/linear_algebra.hpp"

namespace talweg {

/// Lower and upper bounds. Without any, both vectors are empty.
struct Box {
  Vector low;
  Vector high;

  static Box everywhere(Index size) {
    return {Vector::Constant(size, -kInfinity), Vector::Constant(size, kInfinity)};
  }

  [[nodiscard]] bool bounded() const { return low.size() > 0; }
  [[nodiscard]] double low_of(Index i) const { return bounded() ? low(i) : -kInfinity; }
  [[nodiscard]] double high_of(Index i) const { return bounded() ? high(i) : kInfinity; }

  [[nodiscard]] Vector project(Vector x) const {
    if (bounded()) x = x.cwiseMax(low).cwiseMin(high);
    return x;
  }

  [[nodiscard]] bool touches(const Vector& x, Index i) const {
    return x(i) <= low_of(i) || x(i) >= high_of(i);
  }

  [[nodiscard]] std::vector<Index> untouched(const Vector& x) const {
    std::vector<Index> inside;
    inside.reserve(x.size());
    for (Index i = 0; i < x.size(); ++i) {
      if (!touches(x, i)) inside.push_back(i);
    }
    return inside;
  }

  /// Whether variable i is on a bound that stops it moving the way of `direction`.
  [[nodiscard]] bool blocks(const Vector& x, Index i, double direction) const {
    return (direction < 0 && x(i) <= low_of(i)) || (direction > 0 && x(i) >= high_of(i));
  }

  /// `direction` without the components that a bound blocks.
  [[nodiscard]] Vector unblocked(const Vector& x, Vector direction) const {
    for (Index i = 0; i < low.size(); ++i) {
      if (blocks(x, i, direction(i))) direction(i) = 0;
    }
    return direction;
  }

  /// The largest t for which x + t * direction is inside.
  [[nodiscard]] double room(const Vector& x, const Vector& direction) const {
    double most = kInfinity;
    for (Index i = 0; i < low.size(); ++i) {
      if (direction(i) == 0) continue;
      most = std::min(most, ((direction(i) > 0 ? high(i) : low(i)) - x(i)) / direction(i));
    }
    return most;
  }
};

}  // namespace talweg
