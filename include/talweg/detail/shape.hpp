// The kinds of variable that a function may take, each seen as a flat array.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <span>
#include <type_traits>
#include <vector>

#include "talweg/var.hpp"

namespace talweg::detail {

/// `like<T>(x)` is an object of x's shape whose elements are T, and `flat` views its elements.
template <class X>
struct Shape {};

template <Number X>
struct Shape<X> {
  template <class T>
  static T like(const X& /*x*/) {
    return {};
  }
  template <class T>
  static std::span<T> flat(T& x) {
    return {&x, 1};
  }
  template <class T>
  static T converted(const X& x) {
    return static_cast<T>(x);
  }
};

template <class Derived>
struct SequenceShape {
  template <class Sequence>
  static auto flat(Sequence& x) {
    return std::span(x.data(), static_cast<std::size_t>(x.size()));
  }

  template <class T, class X>
  static auto converted(const X& x) {
    auto copy = Derived::template like<T>(x);
    std::copy(x.begin(), x.end(), copy.begin());
    return copy;
  }
};

template <Number Element>
struct Shape<std::vector<Element>> : SequenceShape<Shape<std::vector<Element>>> {
  template <class T>
  static std::vector<T> like(const std::vector<Element>& x) {
    return std::vector<T>(x.size());
  }
};

template <Number Element, std::size_t kSize>
struct Shape<std::array<Element, kSize>> : SequenceShape<Shape<std::array<Element, kSize>>> {
  template <class T>
  static std::array<T, kSize> like(const std::array<Element, kSize>& /*x*/) {
    return {};
  }
};

template <class X>
concept EigenDense = requires {
  typename X::PlainObject;
};

template <EigenDense X>
struct Shape<X> : SequenceShape<Shape<X>> {
  template <class T>
  using Plain = typename std::remove_cvref_t<
      decltype(std::declval<typename X::PlainObject>().template cast<T>())>::PlainObject;

  template <class T>
  static Plain<T> like(const X& x) {
    Plain<T> shaped;
    shaped.resize(x.rows(), x.cols());
    return shaped;
  }
  template <class T>
  static Plain<T> converted(const X& x) {
    return x.template cast<T>();
  }
};

template <class X>
concept Shaped = requires(const X& x) {
  Shape<X>::template like<double>(x);
};

/// X's shape, holding elements of type T.
template <class X, class T>
using Holding = decltype(Shape<X>::template like<T>(std::declval<const X&>()));

template <class X>
auto flat(X& x) {
  return Shape<std::remove_const_t<X>>::flat(x);
}

template <class T, class X>
Holding<X, T> converted(const X& x) {
  return Shape<X>::template converted<T>(x);
}

template <class X>
X shaped_like(const X& model, std::span<const double> values) {
  X x = Shape<X>::template like<double>(model);
  std::copy(values.begin(), values.end(), flat(x).begin());
  return x;
}

}  // namespace talweg::detail
