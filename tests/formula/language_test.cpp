// Definitions, sums, complex numbers and the notation of textbooks.
#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "formula/parser.hpp"
#include "support/helpers.hpp"

namespace talweg::test {
namespace {

double value_of_x(const std::string& formula, double x = 3) {
  return diff(formula, {{"x", x}}).value;
}

TEST(Language, MeansWhatItSays) {
  const std::vector<std::pair<std::string, double>> cases{
      {"u = x + 1; u^2", 16},
      {"f = u^2; u = x + 1; g = 2*f", 32},
      {"f(x) = x² − 2·x", 3},
      {"g(u, v) = u - v*x; g(x, g(1, 1))", 9},
      {"g(x) = 2*x; g(x + 1) + x", 11},
      {"u = x\n  + 1\nv = u *\n 2\n(v +\n 1)", 9},
      {"n = 3; sum(i = 1:n, sum(k = i:n, k*x))", 42},
      {"x + sum(i = 2:1, i)", 3},
      {"c[1] = 2; c[2] = c[1]*x; sum(i = 1:2, c[i])", 8},
      {"gaussian(u) = 2*u; gaussian(x)", 6},
      {"pi = 3; exp(u) = 0; gaussian(x, 1, x, 1)*sqrt(2*π)", 1},
      {"e = 2; e^x", 8},
      {"√(x + 1)×x⁻¹ ÷ 2", 1.0 / 3},
      {"||x - 5| - 4|", 2},
      {"x ≥ 3 and x ≠ 4", 1},
      {"x < 0 or not x ≤ 2 and 5", 1},
      {"or = 2; not = 1; not*or*x", 6},
      {"ln(x) + arctan(x) + sec(x) + cot(x)",
       std::log(3) + std::atan(3) + 1 / std::cos(3) + 1 / std::tan(3)},
  };
  for (const auto& [formula, expected] : cases)
    EXPECT_NEAR(value_of_x(formula), expected, 1e-14) << formula;
}

TEST(Language, GivesPrincipalValuesOfComplexFunctions) {
  using namespace std::complex_literals;
  for (const double x : {-2.5, 0.4}) {
    const std::complex z(x, -0.7);
    const std::vector<std::pair<std::string, std::complex<double>>> cases{
        {"(z + 2)/(1 - z*z)", (z + 2.0) / (1.0 - z * z)},
        {"x/1j - conj(z)", x / 1i - std::conj(z)},
        {"z^-3 + z^0.3 + 2^z", std::pow(z, -3) + std::pow(z, 0.3) + std::pow(2.0, z)},
        {"(1j*x)^0.8 + sqrt(x + 0j)", std::pow(1i * x, 0.8) + std::sqrt(x + 0i)},
        {"e^z + log(z) + log10(z)", std::exp(z) + std::log(z) + std::log10(z)},
        {"sin(z) + 2*cos(z) + 3*tan(z)", std::sin(z) + 2.0 * std::cos(z) + 3.0 * std::tan(z)},
        {"sinh(z) + 2*cosh(z) + tanh(900*z)",
         std::sinh(z) + 2.0 * std::cosh(z) + std::tanh(900.0 * z)},
        {"abs(z) + 1j*arg(z) + if(x > 0, z, 1)", std::abs(z) + 1i * std::arg(z) + (x > 0 ? z : 1)},
    };
    for (const auto& [formula, expected] : cases) {
      EXPECT_NEAR(value_of_x(fmt::format("z = x - 0.7j; re({})", formula), x), expected.real(),
                  1e-13)
          << formula;
      EXPECT_NEAR(value_of_x(fmt::format("z = x - 0.7j; im({})", formula), x), expected.imag(),
                  1e-13)
          << formula;
    }
  }
}

TEST(Shapes, OfPeaksHaveTheirAreaAndWidth) {
  // Under x = tan(u), even a Lorentzian's tails are smooth, and the midpoint rule is all but exact.
  const auto area_of = [](const std::string& peak) {
    const std::string sum =
        "h = pi/2000; f(x) = {}*(1 + x^2); x*h*sum(i = 1:2000, f(tan((i - 0.5)*h - pi/2)))";
    return value_of_x(fmt::format(fmt::runtime(sum), peak), 1);
  };
  for (const char* peak :
       {"gaussian(x, 3, 1, 0.5)", "lorentzian(x, 3, 1, 0.5)", "voigt(x, 3, 1, 0.5, 0.3)",
        "pseudo_voigt(x, 3, 1, 0.5, 0.4)", "emg(x, 3, 1, 0.5, 0.02)", "emg(x, 3, 1, 0.5, 2)"})
    EXPECT_NEAR(area_of(peak), 3, 1e-7) << peak;
  EXPECT_DOUBLE_EQ(value_of_x("lorentzian(x, 1, 1, 2)/lorentzian(1, 1, 1, 2)"), 0.5);
  EXPECT_NEAR(value_of_x("pseudo_voigt(x, 1, 1, 4, 0.3)/pseudo_voigt(1, 1, 1, 4, 0.3)"), 0.5,
              1e-15);
  EXPECT_DOUBLE_EQ(value_of_x("hill5(x, 2, 10, 3, 1.7, 0.4)"), 6);
}

TEST(Shapes, AreListedAsAModelThatDefinesThem) {
  const std::string listing = Workspace().run("talweg models").out;
  EXPECT_THAT(listing, HasSubstr("\ngaussian(x, area, center, sigma) = "));
  EXPECT_EQ(value_of_x(listing + "gompertz(x, 1, 2, 4)"), value_of_x("gompertz(x, 1, 2, 4)"));
}

TEST(Language, NamesTheCauseOfAFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"u = v; v = 2*u; y ~ u", "'u' is circular"},
      {"f(u) = f(u - 1); y ~ f(x)", "'f' is circular"},
      {"u = 1; u = 2; y ~ u", "defined twice"},
      {"u = b*x; y = a*u", "written with '~'"},
      {"y ~ a\n b*x", "needs a response"},
      {"f(u) = u; y ~ f*x", "needs its arguments"},
      {"y ~ gaussian(x, 1, 2)", "takes 4 arguments (x, area, center, sigma), not 3"},
      {"y ~ a[x + 1]", "index must be a column of labels, or a whole number"},
      {"y ~ sum(i = 1:n, x)", "limits of a sum"},
      {"y ~ 2*normal(a, s)", "normal is a distribution"},
      {"y ~ mixture(w, a, b)", "two distributions"},
      {"y ~ a*1j", "must be real"},
      {"y ~ erf(1j*a)", "must be real"},
      {"y ~ a*\"b\"", "only be compared with a column"},
      {"y ~ $x", "'$' begins"},
      {"y ~ .; u = 1", "no other statement"},
  };
  for (const auto& [formula, message] : cases)
    EXPECT_THAT(error_of([text = formula] { parse_model(text); }),
                testing::AllOf(HasSubstr(message), testing::EndsWith("^")));
}

TEST(Language, RefusesAnExpansionPastItsLimit) {
  std::string doubling = "f0(u) = u + a";
  std::string mixtures = "d0 = normal(a, s)";
  std::string chain = "u0 = a";
  for (int k = 1; k < 60; ++k) {
    doubling += fmt::format("; f{}(u) = f{}(u) + f{}(2*u)", k, k - 1, k - 1);
    mixtures += fmt::format("; d{} = mixture(w, d{}, d{})", k, k - 1, k - 1);
  }
  for (int k = 1; k < 1100; ++k) chain += fmt::format("; u{} = u{} + 1", k, k - 1);
  for (const std::string& model : {doubling + "; y ~ f59(x)", mixtures + "; y ~ d59",
                                   chain + "; y ~ u1099", std::string("y ~ sum(i = 1:1e15, a)"),
                                   std::string("y ~ sum(i = 1:1e4, sum(k = 1:1e4, a))")})
    EXPECT_THAT(error_of([&] { parse_model(model); }), HasSubstr("the limit of"));
}

TEST(Language, TakesDefinitionsThatUseEachOtherTwice) {
  std::string model = "u0 = exp(-b*x)";
  for (int k = 1; k <= 50; ++k) model += fmt::format("; u{} = u{} + u{}", k, k - 1, k - 1);
  const Data data = Data::from(evenly(0, 2, 9), [](double x) { return std::exp(-0.5 * x); });
  EXPECT_NEAR(fit(model + "; y*2^50 ~ u50", data.columns())["b"], 0.5, 1e-9);
}

}  // namespace
}  // namespace talweg::test
