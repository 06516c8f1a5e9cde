#include "formula/parser.hpp"

#include <numbers>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

double value_at_three(const std::string& formula) { return diff(formula, {{"x", 3}}).value; }

TEST(Parser, FollowsPrecedenceAndAssociativity) {
  const std::vector<std::pair<std::string, double>> cases{
      {"1 + 2*x", 7},
      {"x - 1 - 1", 1},
      {"12/x/2", 2},
      {"-x^2", -9},
      {"2^x^2", 512},
      {"2**x", 8},
      {"2^-x", 0.125},
      {"x*-2", -6},
      {"+x", 3},
      {"1 + x > 3", 1},
      {"x <= 3", 1},
      {"x >= 4", 0},
      {"x == 3", 1},
      {"x != 3", 0},
      {"if(x < 0, 1, 2)", 2},
      {"min(5, 4, x)", 3},
      {"max(x, 7, 5)", 7},
      {".5e1*x", 15},
      {"x*2.", 6},
      {"x # a remark\n + 1", 4},
      {"pi*x/x", std::numbers::pi},
  };
  for (const auto& [formula, expected] : cases) {
    EXPECT_DOUBLE_EQ(value_at_three(formula), expected) << formula;
  }
}

TEST(Parser, ListsNamesInOrderOfAppearance) {
  const Formula model = parse_model("log(`flow (l/s)`) = τ*Sepal.Length + b_2*τ");
  EXPECT_THAT(model.name_texts(), testing::ElementsAre("flow (l/s)", "τ", "Sepal.Length", "b_2"));
  EXPECT_TRUE(model.names[0].in_response);
  EXPECT_FALSE(model.names[1].in_response);
}

TEST(Parser, PointsAtTheError) {
  EXPECT_THAT(error_of([] { parse_expression("α + * 2"); }),
              testing::EndsWith("\n  α + * 2\n      ^"));
}

TEST(Parser, NamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"2x + 3y", "write 2*x + 3*y"},
      {"sin x cos 2x", "write sin(x)*cos(2*x)"},
      {"sin²(x)(1 + x)", "write sin(x)²*(1 + x)"},
      {"(x + 1", "')' is missing"},
      {"x + 1)", "closes nothing"},
      {"x +", "ends where a value is needed"},
      {"exq(x)", "did you mean exp?"},
      {"np.arctan(x)", "did you mean arctan?"},
      {"SIN(x)", "did you mean sin?"},
      {"a(x + 1)", "put '*' before the bracket"},
      {"atan2(x)", "takes 2 arguments, not 1"},
      {"0 < x < 1", "cannot be chained"},
      {"a % b", "'%' has no meaning"},
      {"`x", "never closed"},
      {"1e999*x", "too large"},
      {"y ~ x", "is for fit"},
      {std::string(5000, '(') + "x", "deeper than the limit of 1000"},
  };
  for (const auto& [formula, message] : cases) {
    EXPECT_THAT(error_of([text = formula] { parse_expression(text); }), HasSubstr(message));
  }
  EXPECT_THAT(error_of([] { parse_model("a*x"); }), HasSubstr("needs a response"));
}

TEST(Parser, SharesEqualSubexpressions) {
  const Formula formula = parse_expression("exp(a*b) + exp(b*a)");
  const Node sum = formula.graph[formula.expression];
  EXPECT_EQ(sum.arguments[0], sum.arguments[1]);
}

TEST(Parser, TakesAVeryLongSumWithoutRecursion) {
  std::string formula = "x";
  for (int i = 1; i < 100'000; ++i) formula += " + x";
  EXPECT_EQ(diff(formula, {{"x", 1}}).gradient[0], 100'000);
}

}  // namespace
}  // namespace talweg::test
