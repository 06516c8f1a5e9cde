#include "fit/versus.hpp"

#include <algorithm>

#include "fit/model_comparison.hpp"
#include "formula/lexer.hpp"
#include "formula/parser.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg {
namespace {

constexpr std::string_view kSeparateFits = "apart";

/// Those that an option could refer to.
struct ModelNames {
  std::set<std::string, std::less<>> bases;    ///< With the `a` of a[well].
  std::set<std::string, std::less<>> indexed;  ///< Those of them that have elements.

  void add(const std::string& name) {
    bases.emplace(base_of(name));
    if (base_of(name) != name) indexed.emplace(base_of(name));
  }
  [[nodiscard]] bool has(const std::string& name) const {
    return (base_of(name) == name ? bases : indexed).contains(base_of(name));
  }
};

ModelNames names_in(const ModelInput& model) {
  ModelNames names;
  if (model.function != nullptr) {
    for (const std::string& name : model.function->parameters) names.add(name);
    return names;
  }
  const Formula formula = parse_model(model.formula);
  for (const Name& name : formula.names) names.add(name.text);
  for (const Definition& definition : formula.definitions) names.add(definition.name);
  return names;
}

/// The models of a comparison. The first is the user's own.
class Rivals {
 public:
  Rivals(const ModelInput& first, const FitOptions& options) : options_(options), models_{first} {
    names_.push_back(names_in(first));
    for (const std::string& text : options.versus) {
      refuse_if(text == kSeparateFits && options.shared.empty(), "{} needs {} and {}",
                set_to(Option::versus, kSeparateFits), Option::by, Option::shared);
      models_.push_back(text == kSeparateFits ? first : ModelInput{text});
      try {
        names_.push_back(names_in(models_.back()));
      } catch (const InputError& error) {
        throw InputError(fmt::format("in {}: {}", Option::versus, error.coded()));
      }
    }
  }

  [[nodiscard]] std::size_t count() const { return models_.size(); }
  [[nodiscard]] const ModelInput& model(std::size_t k) const { return models_[k]; }

  [[nodiscard]] FitOptions options_of(std::size_t k) const {
    FitOptions options = options_;
    const auto is_foreign = [&](const std::string& name) { return is_only_of_others(name, k); };
    const auto has_foreign_key = [&](const auto& entry) { return is_foreign(entry.first); };
    std::erase_if(options.start, has_foreign_key);
    std::erase_if(options.fix, has_foreign_key);
    std::erase_if(options.solver.bounds, has_foreign_key);
    std::erase_if(options.shared, is_foreign);
    std::erase_if(options.solver.subject_to,
                  [&](const Constraint& constraint) { return mentions(constraint, is_foreign); });
    options.versus.clear();
    if (k == 0) return options;
    // Only the first model is reported in full.
    if (options_.versus[k - 1] == kSeparateFits) options.shared.clear();
    options.profile = options.residuals = options.checks_residuals = false;
    options.solver.figure = options.solver.history = options.solver.show_steps = false;
    options.solver.callback = nullptr;
    options.bootstrap = 0;
    return options;
  }

 private:
  /// A name that no model has stays, and is refused as usual.
  [[nodiscard]] bool is_only_of_others(const std::string& name, std::size_t k) const {
    const auto has_it = [&](const ModelNames& names) { return names.has(normalized(name)); };
    return !has_it(names_[k]) && std::ranges::any_of(names_, has_it);
  }

  template <class Test>
  static bool mentions(const Constraint& constraint, const Test& is_meant) {
    if (constraint.function) return std::ranges::any_of(constraint.function->names, is_meant);
    Lexer lexer(constraint.text);
    for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
      if (token.kind == Token::Kind::name && is_meant(std::string(token.text))) return true;
    }
    return false;
  }

  const FitOptions& options_;
  std::vector<ModelInput> models_;
  std::vector<ModelNames> names_;
};

void refuse_without_likelihood(const ModelInput& first, const FitOptions& options) {
  refuse_if(
      robust_loss(options.loss) || options.l1 > 0 || options.l2 > 0 || !options.sigma_x.empty(),
      "{} compares likelihoods, and a fit has none under a robust loss, a penalty or {}; for "
      "outliers, use student(4, mean, scale)",
      Option::versus, Option::sigma_x);
  refuse_if(first.function != nullptr && first.function->gives_residuals,
            "{} needs rows of data, and this function gives only residuals", Option::versus);
}

}  // namespace

FitOptions options_of_first(const ModelInput& first, const FitOptions& options) {
  return options.versus.empty() ? options : Rivals(first, options).options_of(0);
}

std::optional<FitResult> fit_versus(const ModelInput& first, const FitOptions& options,
                                    const FitOne& fit_one) {
  if (options.versus.empty()) return fit_one(first, options, nullptr);
  refuse_without_likelihood(first, options);
  const Rivals rivals(first, options);
  std::optional<FitSample> own_sample;
  std::optional<FitResult> result = fit_one(first, rivals.options_of(0), &own_sample);
  for (std::size_t k = 1; k < rivals.count(); ++k) {
    std::optional<FitSample> sample;
    std::optional<FitResult> other;
    try {
      other = fit_one(rivals.model(k), rivals.options_of(k), &sample);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in {}: {}", Option::versus, error.coded()));
    }
    if (!result || !other) continue;
    other->test = compare_models({*result, own_sample.value()}, {*other, sample.value()});
    other->test.remark = with_options_named(other->test.remark, options.solver.option_namer);
    result->seconds.read += other->seconds.read;
    result->seconds.solve += other->seconds.solve;
    result->versus.push_back(std::move(*other));
  }
  return result;
}

}  // namespace talweg
