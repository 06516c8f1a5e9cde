#include "objective/fit_constraints.hpp"

#include <algorithm>

#include "formula/lexer.hpp"
#include "formula/structure.hpp"
#include "model/indexing.hpp"
#include "model/options.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

class ParameterBinder {
 public:
  ParameterBinder(const Model& model, const Options& options)
      : model_(model),
        parameters_(model.parameters),
        fixed_(model.fixed.begin(), model.fixed.end()),
        read_(parse_constraints(model.formula, constraint_text(options),
                                [this](const std::string& name) { return is_single(name); })) {}

  ConstraintList run() {
    const std::vector<Name>& names = read_.formula.names;
    if (std::ranges::all_of(names, [this](const Name& name) { return is_single(name.text); })) {
      add(read_.list, "");
      return std::move(list_);
    }
    for (const Condition& condition : read_.list) {
      const auto used = leaves_of(read_.formula.graph, {&condition.difference, 1}, Op::parameter);
      const auto family =
          std::ranges::find_if(used, [&](std::size_t i) { return !is_single(names[i].text); });
      for (const std::string& label :
           family == used.end() ? std::vector<std::string>{""} : labels_of(names[*family]))
        add({&condition, 1}, label);
    }
    return std::move(list_);
  }

 private:
  [[nodiscard]] bool is_single(const std::string& name) const {
    return parameters_.find(name) || fixed_.contains(name);
  }

  [[nodiscard]] bool stands_for_elements(const Name& name) const {
    return name.text == name.base() ||
           std::ranges::count(as_written(model_).parameters, name.text) > 0;
  }

  [[noreturn]] void fail_unknown(const Name& name, const std::string& wanted) const {
    const bool is_column =
        std::ranges::count(model_.predictors, wanted) + std::ranges::count(model_.columns, wanted) >
        0;
    fail_at(read_.text, name.offset,
            is_column ? fmt::format("{} is a column, and a constraint is on the parameters alone; "
                                    "to choose rows, use {}",
                                    quoted_text(wanted), Option::where)
                      : fmt::format("{} is none of the parameters, which are {}",
                                    quoted_text(wanted), listed(model_.parameters)));
  }

  /// Each with its brackets.
  [[nodiscard]] std::vector<std::string> labels_of(const Name& name) const {
    const std::string base = name.base();
    std::vector<std::string> labels;
    const auto consider = [&](const std::string& element) {
      if (base_of(element) == base && element != base)
        labels.push_back(element.substr(base.size()));
    };
    std::ranges::for_each(model_.parameters, consider);
    for (const auto& entry : fixed_) consider(entry.first);
    if (labels.empty() || !stands_for_elements(name)) fail_unknown(name, name.text);
    return labels;
  }

  void add(std::span<const Condition> conditions, const std::string& label) {
    const auto leaf = [&](const Node& node) {
      const Name& name = read_.formula.names[node.index];
      const std::string meant =
          is_single(name.text) || !stands_for_elements(name) ? name.text : name.base() + label;
      if (const std::optional<std::size_t> place = parameters_.find(meant))
        return list_.graph.parameter(*place);
      if (!fixed_.contains(meant)) fail_unknown(name, meant);
      return list_.graph.constant(fixed_.at(meant));
    };
    list_.add(read_.formula.graph, conditions, leaf,
              label.empty() ? "" : " for " + label.substr(1, label.size() - 2));
  }

  const Model& model_;
  NameIndex parameters_;
  std::map<std::string, double> fixed_;
  Conditions read_;
  ConstraintList list_;
};

std::vector<Index> variables_of(std::vector<Index> parameters, const std::vector<Index>& places) {
  for (Index& parameter : parameters) parameter = places[parameter];
  return parameters;
}

}  // namespace

std::shared_ptr<const Constraints> constraints_on_parameters(const Model& model,
                                                             const Options& options,
                                                             const Vector& start) {
  refuse_if(
      !model.fixed.empty() && calls_constraints(options),
      "a constraint that is a function takes every parameter by its place, so none can be taken "
      "out with {}; give it equal {}",
      Option::fix, Option::bounds);
  ConstraintList list = ParameterBinder(model, options).run();
  list.add_functions(options, start, model.parameters);
  return make_constraints(std::move(list), options);
}

std::shared_ptr<const Constraints> constraints_on_groups(const Constraints& of_one,
                                                         const std::vector<bool>& is_shared,
                                                         std::span<const std::vector<Index>> places,
                                                         std::span<const std::string_view> labels) {
  const ConstraintList& source = of_one.list();
  std::vector<Condition> common;
  std::vector<Condition> own;
  for (const Condition& condition : source.conditions) {
    const auto used = leaves_of(source.graph, {&condition.difference, 1}, Op::parameter);
    (std::ranges::all_of(used, [&](std::size_t i) { return is_shared[i]; }) ? common : own)
        .push_back(condition);
  }
  ConstraintList list;
  for (std::size_t g = 0; g < places.size(); ++g) {
    const auto leaf = [&](const Node& node) { return list.graph.parameter(places[g][node.index]); };
    const std::string suffix = fmt::format(" for {}", labels[g]);
    if (g == 0) list.add(source.graph, common, leaf);
    list.add(source.graph, own, leaf, suffix);
    for (const auto& [called, text] : source.called)
      list.called.push_back(
          {{called.function, variables_of(called.places, places[g]), called.count}, text + suffix});
  }
  return std::make_shared<const Constraints>(std::move(list));
}

}  // namespace talweg
