// What explains a lost derivative must change nothing in code that compiles. The messages are
// checked with tests/package/lost_derivative.cpp.
#include <variant>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

template <class Left, class Right>
concept AddsInPlace = requires(Left left, Right right) {
  left += right;
};

static_assert(!std::is_convertible_v<Var, double> && !std::is_convertible_v<const Var&, int>);
static_assert(!std::is_constructible_v<double, Var> && !std::is_constructible_v<bool, Var>);
static_assert(!std::is_assignable_v<double&, Var> && !std::is_invocable_v<double (*)(double), Var>);
static_assert(!AddsInPlace<double, Var> && AddsInPlace<Var, double>);
static_assert(std::is_same_v<std::common_type_t<Var, double>, Var>);
static_assert(std::is_trivially_copyable_v<Var> && sizeof(Var) == 2 * sizeof(double));

struct WrappedVar {
  WrappedVar(Var /*unused*/) {}
};

struct Overloads {
  static bool keeps_derivative(double /*a*/, double /*b*/) { return false; }
  static bool keeps_derivative(Var /*a*/, Var /*b*/) { return true; }
  static bool keeps_derivative(double /*a*/) { return false; }
  static bool keeps_derivative(WrappedVar /*a*/) { return true; }
};

TEST(VarConversion, LeavesOverloadsUnambiguous) {
  const Var x = 2;
  EXPECT_TRUE(Overloads::keeps_derivative(x, 1.0));
  EXPECT_TRUE(Overloads::keeps_derivative(x));
  EXPECT_TRUE(x == 2.0 && 1 < x);
  EXPECT_EQ((std::variant<double, Var>(x).index()), 1);
}

TEST(VarConversion, LetsAConditionalMixVarAndDouble) {
  const auto f = [](auto x) { return (x > 0 ? x : 0.0) + (x < 0 ? 0 : x * x); };
  EXPECT_EQ(derivative(f, 3), 7);
  EXPECT_EQ(derivative(f, -3), 0);
}

}  // namespace
}  // namespace talweg::test
