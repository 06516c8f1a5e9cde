#pragma once

#include "support/linear_algebra.hpp"
#include "support/names.hpp"
#include "talweg/options.hpp"

namespace talweg {

/// Lower and upper bounds. Without any, both vectors are empty.
struct Box {
  Vector low;
  Vector high;

  static Box everywhere(Index size) {
    return {Vector::Constant(size, -kInfinity), Vector::Constant(size, kInfinity)};
  }

  [[nodiscard]] bool bounded() const { return low.size() > 0; }
  /// A copy with an entry for each variable, so that some can be narrowed.
  [[nodiscard]] Box written_out(Index size) const { return bounded() ? *this : everywhere(size); }
  [[nodiscard]] double low_of(Index i) const { return bounded() ? low(i) : -kInfinity; }
  [[nodiscard]] double high_of(Index i) const { return bounded() ? high(i) : kInfinity; }

  [[nodiscard]] Box part(Index first, Index count) const {
    return bounded() ? Box{low.segment(first, count), high.segment(first, count)} : Box{};
  }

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

/// A start in which some values may be left open.
using PartialStart = std::vector<std::optional<double>>;

/// Throws an InputError for an unknown name.
Box read_box(const Bounds& bounds, std::span<const std::string> names,
             const NameIndex::MayLack& may_lack);
/// Throws an InputError for an empty interval, or a start outside the bounds.
void check_box(const Box& box, std::span<const std::string> names, const PartialStart& start);
/// Does both.
Box make_box(const Bounds& bounds, std::span<const std::string> names, const PartialStart& start);

/// The same for unnamed variables; each list is empty, or has one value for all or one for each. It
/// also refuses a start that is empty or not finite.
Box make_box(std::span<const double> lower, std::span<const double> upper,
             std::span<const double> start);

}  // namespace talweg
