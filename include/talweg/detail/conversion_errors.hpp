// Compile errors that say what to write where a Var meets a double that should have been a Var.
//
// A conversion to double, even a deleted one, would make `x > 0 ? x : 0.0` and calls of overloaded
// functions ambiguous. So Var gets only conversions that can never be chosen, and that leave traits
// such as std::is_convertible false. The compiler shows their message when nothing else fits.
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <type_traits>

#define TALWEG_NOT_A_DOUBLE                                                                      \
  "talweg: a double cannot hold a derivative. Use auto or the type of x[0] in place of double, " \
  "or call talweg::value_of to drop the derivative on purpose"

namespace talweg {
class Var;
}

// A namespace of its own, because argument-dependent lookup searches it for every call with a Var.
namespace talweg::detail::conversion_errors {

#if defined(__clang__)

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
/// Clang shows this in an initialisation. In a call or an assignment it lists no conversions.
struct Base {
  operator double() const __attribute__((enable_if(false, TALWEG_NOT_A_DOUBLE)));
};
#pragma clang diagnostic pop

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

template <Arithmetic T>
T& operator+=(T&, const Base&) __attribute__((unavailable(TALWEG_NOT_A_DOUBLE)));
template <Arithmetic T>
T& operator-=(T&, const Base&) __attribute__((unavailable(TALWEG_NOT_A_DOUBLE)));
template <Arithmetic T>
T& operator*=(T&, const Base&) __attribute__((unavailable(TALWEG_NOT_A_DOUBLE)));
template <Arithmetic T>
T& operator/=(T&, const Base&) __attribute__((unavailable(TALWEG_NOT_A_DOUBLE)));

#elif __GNUC__ >= 12  // The first with the attribute `unavailable`.

enum AlmostNumber {};

/// The result of a conversion template must match its target exactly ([over.ics.user]), so this
/// one gives no number. GCC reports it as a near match.
struct Base {
  template <class = void>
  __attribute__((unavailable(TALWEG_NOT_A_DOUBLE))) operator AlmostNumber() const;
};

#else

struct Base {};

#endif

}  // namespace talweg::detail::conversion_errors

// NOLINTBEGIN(readability-identifier-naming): these names are Eigen's.
namespace Eigen::internal {

/// Assignment to a matrix of doubles.
template <std::floating_point T>
struct assign_op<T, talweg::Var> {
  void assignCoeff(T& /*target*/, const talweg::Var& /*source*/) const {
    static_assert(std::is_same_v<T, talweg::Var>, TALWEG_NOT_A_DOUBLE);
  }
};

}  // namespace Eigen::internal
// NOLINTEND(readability-identifier-naming)

#undef TALWEG_NOT_A_DOUBLE
