#include "formula/functions.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "talweg/shapes.hpp"

namespace talweg {
namespace {

constexpr auto kTextbookFunctions = std::to_array<std::string_view>({
    "ln(x) = log(x)",
    "sec(x) = 1/cos(x)",
    "csc(x) = 1/sin(x)",
    "cot(x) = cos(x)/sin(x)",
    "sech(x) = 1/cosh(x)",
    "csch(x) = 1/sinh(x)",
    "coth(x) = 1/tanh(x)",
    "arcsin(x) = asin(x)",
    "arccos(x) = acos(x)",
    "arctan(x) = atan(x)",
    "arctan2(y, x) = atan2(y, x)",
    "arcsinh(x) = asinh(x)",
    "arccosh(x) = acosh(x)",
    "arctanh(x) = atanh(x)",
});

constexpr auto kFamilyNames = std::to_array<FamilyName>({
    {Family::normal, "normal", 2, "mean, sd"},
    {Family::lognormal, "lognormal", 2, "mean of the logarithm, its sd"},
    {Family::student, "student", 3, "degrees of freedom, center, scale"},
    {Family::poisson, "poisson", 1, "mean"},
    {Family::binomial, "binomial", 2, "trials, p"},
    {Family::negative_binomial, "negative_binomial", 2, "mean, size"},
    {Family::weibull, "weibull", 2, "shape, scale"},
    {Family::mixture, "mixture", 3, "weight, first, second"},
    {Family::density, "density", 3, "shape, low, high"},
    {Family::loglik, "loglik", 1, "expression"},
});

constexpr std::array<std::string_view, 4> kComplexFunctions{"re", "im", "arg", "conj"};

std::string_view name_defined_by(std::string_view definition) {
  return definition.substr(0, definition.find('('));
}

std::vector<std::string> built_in_names() {
  std::vector<std::string> names(kComplexFunctions.begin(), kComplexFunctions.end());
  for (const detail::OpInfo& op : detail::kOperations) {
    if (!op.name.empty()) names.emplace_back(op.name);
  }
  for (const std::string_view definition : kTextbookFunctions)
    names.emplace_back(name_defined_by(definition));
  for (const NamedShape& shape : named_shapes())
    names.emplace_back(name_defined_by(shape.definition));
  for (const FamilyName& family : kFamilyNames) names.emplace_back(family.name);
  return names;
}

}  // namespace

std::optional<Op> operation_named(std::string_view name) {
  for (std::size_t i = 0; i < detail::kOperations.size(); ++i) {
    if (detail::kOperations[i].name == name) return static_cast<Op>(i);
  }
  return std::nullopt;
}

std::optional<std::string_view> definition_named(std::string_view name) {
  for (const std::string_view definition : kTextbookFunctions) {
    if (name_defined_by(definition) == name) return definition;
  }
  for (const NamedShape& shape : named_shapes()) {
    if (name_defined_by(shape.definition) == name) return shape.definition;
  }
  return std::nullopt;
}

std::optional<FamilyName> family_named(std::string_view name) {
  const auto* const found = std::ranges::find(kFamilyNames, name, &FamilyName::name);
  return found == kFamilyNames.end() ? std::nullopt : std::optional(*found);
}

std::string_view name_of(Family family) {
  const auto* const found = std::ranges::find(kFamilyNames, family, &FamilyName::family);
  return found == kFamilyNames.end() ? "" : found->name;
}

bool is_complex_function(std::string_view name) {
  return std::ranges::count(kComplexFunctions, name) > 0;
}

bool is_built_in(std::string_view name) {
  return operation_named(name) || definition_named(name) || family_named(name) ||
         is_complex_function(name);
}

std::optional<std::string> suggested_function(std::string_view name, std::vector<std::string> own) {
  constexpr std::size_t kLongestName = 40;
  name = name.substr(0, kLongestName);
  name = name.substr(name.rfind('.') + 1);  // As of np.exp.
  if (name == "ifelse" || name == "where") return "if";
  if (name == "expit" || name == "logistic") return "sigmoid";
  if (name == "gauss") return "gaussian";
  if (name == "norm") return "normal";
  const std::vector<std::string> ours = built_in_names();
  own.insert(own.end(), ours.begin(), ours.end());
  return near_match(name, own);
}

}  // namespace talweg
