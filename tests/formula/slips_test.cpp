#include <numbers>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

using testing::ElementsAre;

Data decay() {
  return Data::from(
      evenly(0.1, 4, 20), [](double x) { return 5 * std::exp(-0.7 * x); }, 0.01);
}

TEST(Euler, IsTheBaseOfAPower) {
  for (const char* formula : {"e^x", "e**x", "pow(e, x)", "-(-e^x)"})
    EXPECT_DOUBLE_EQ(diff(formula, {{"x", 1}}).value, std::numbers::e) << formula;
  EXPECT_NEAR(minimize("e^x - 2*x")["x"], std::log(2), 1e-12);
  EXPECT_EQ(fit("y ~ a*e^(-b*x)", decay().columns()).parameters,
            fit("y ~ a*exp(-b*x)", decay().columns()).parameters);
}

TEST(Euler, IsANameElsewhereOrIfDeclared) {
  const Data data = decay();
  EXPECT_THAT(fit("y ~ a/(1 + (x/e)^n)", data.columns()).names, ElementsAre("a", "e", "n"));
  EXPECT_THAT(fit("y ~ a*(e)^x", data.columns()).names, ElementsAre("a", "e"));
  EXPECT_NEAR(fit("y ~ a*e^x", data.columns(), {.start = {{"e", 1}}})["e"], std::exp(-0.7), 0.01);
  EXPECT_EQ(diff("e^2", {{"e", 3}}).value, 9);
  const Data squares{{"e", {1, 2, 3}}, {"y", {2, 8, 18}}};
  EXPECT_NEAR(fit("y ~ a*e^2", squares.columns())["a"], 2, 1e-12);
}

TEST(Euler, IsRefusedIfItIsBoth) {
  EXPECT_THAT(error_of([] { fit("y ~ a*e^(-b*x) + e", decay().columns()); }),
              HasSubstr("could be Euler's number"));
}

TEST(Euler, KeepsItsMeaningInASavedModel) {
  const Workspace workspace;
  workspace.write("rows.csv", "x,y\n0,1\n1,0.5\n2,0.25\n3,0.125\n");
  for (const std::string fitted : {"'y ~ a*e^x' --start e=1", "'y ~ a*e^(b*x)'"}) {
    ASSERT_EQ(workspace.run("talweg fit rows.csv --save m.json " + fitted).exit_code, 0);
    const auto json = workspace.run("printf 'x\\n4\\n' | talweg predict m.json - --json").json();
    EXPECT_NEAR(json["predicted"][0], 0.0625, 1e-9) << fitted;
  }
}

TEST(Slips, GetBothReadings) {
  EXPECT_THAT(error_of([] { minimize("x^2 + xy + y^2"); }),
              HasSubstr("'xy' could be x*y or a name of its own"));
  EXPECT_THAT(error_of([] { minimize("x^2 + sinx"); }), HasSubstr("could be sin(x)"));
  EXPECT_THAT(error_of([] { minimize("(x - Pi)^2"); }), HasSubstr("could be pi"));
  EXPECT_THAT(error_of([] { diff_formulas("lnx"); }), HasSubstr("could be ln(x)"));
  EXPECT_THAT(error_of([] { fit("y ~ a*exp(-bx)", decay().columns()); }),
              HasSubstr("could be b*x"));
}

TEST(Slips, AreNamesIfDeclaredOrInBrackets) {
  EXPECT_THAT(minimize("x^2 + (xy)^2 + y^2").names, ElementsAre("x", "xy", "y"));
  EXPECT_THAT(minimize("x^2 + xy^2 + y^2", {{"xy", 1}}).names, ElementsAre("x", "xy", "y"));
  EXPECT_THAT(fit("y ~ a*exp(-((x - mx)/sx)^2)", decay().columns()).names,
              ElementsAre("a", "mx", "sx"));
}

TEST(Slips, AnEquationIsNotMinimised) {
  EXPECT_THAT(error_of([] { minimize("x^2 == 2"); }), HasSubstr("comparison"));
  EXPECT_THAT(error_of([] { minimize("x^2 >= 2"); }), HasSubstr("comparison"));
}

TEST(Slips, AroundEAndPiNameBothReadings) {
  EXPECT_THAT(error_of([] { minimize("d^2 + e^2"); }),
              testing::HasSubstr("Euler's number or a name"));
  EXPECT_THAT(error_of([] { minimize("x^2 + sin(pix)"); }), testing::HasSubstr("pi*x"));
  EXPECT_THAT(error_of([] { fit("y ~ ae^(-k*x)", decay().columns()); }), testing::HasSubstr("a*e"));
  const Data upper{{"X", {1, 2, 3}}, {"E", {2, 1, 3}}, {"Y", {4, 1, 27}}};
  EXPECT_THAT(error_of([&] { fit("y ~ a*e^x", upper.columns()); }),
              testing::HasSubstr("column 'E'"));
}

}  // namespace
}  // namespace talweg::test
