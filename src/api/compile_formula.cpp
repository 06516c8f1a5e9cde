#include "api/compile_formula.hpp"

#include <algorithm>
#include <numeric>

#include "formula/lexer.hpp"
#include "formula/slips.hpp"
#include "model/options.hpp"
#include "objective/formula_objective.hpp"
#include "objective/separable_objective.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

void refuse_comparison(const Formula& formula) {
  const Op op = formula.graph[formula.expression].op;
  refuse_if(op == Op::equal || op == Op::not_equal || op == Op::less || op == Op::less_equal,
            "the formula is a comparison, which is only ever 0 or 1; an equation is for solve, and "
            "a constraint for {}",
            Option::subject_to);
}

/// A written-out formula in a few variables has methods that a sum of elements lacks.
bool is_worth_keeping(const SeparableFormula& separable, std::size_t variables) {
  constexpr std::size_t kManyTerms = 10'000;
  std::size_t terms = 0;
  for (const SeparableFormula::Form& form : separable.forms) terms += form.rows;
  return static_cast<Index>(variables) > kFewUnknowns || (terms > kManyTerms && variables > 0);
}

/// With x[0] before x[1], though only a later constraint names it.
void put_elements_in_order(std::vector<std::string>& names) {
  using Key = std::pair<std::size_t, std::vector<long long>>;
  std::map<std::string_view, std::size_t> places_of_bases;
  std::vector<std::pair<Key, std::string>> keyed;
  for (const std::string& name : names) {
    Key key{places_of_bases.try_emplace(base_of(name), places_of_bases.size()).first->second, {}};
    for (std::size_t at = name.find('['); at != std::string::npos; at = name.find(',', at + 1))
      key.second.push_back(std::strtoll(name.c_str() + at + 1, nullptr, 10));
    keyed.emplace_back(std::move(key), name);
  }
  std::ranges::sort(keyed);
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = std::move(keyed[k].second);
}

class TaskCompiler {
 public:
  TaskCompiler(Goal goal, std::string_view text, const Options& options,
               const IsDeclared& is_declared)
      : goal_(goal),
        text_(text),
        is_declared_(is_declared),
        calls_constraints_(calls_constraints(options)) {
    const std::string written = constraint_text(options);
    if (goal == Goal::root) {
      conditions_ = parse_equations(
          written.empty() ? std::string(text) : fmt::format("{}\n; {}", text, written),
          is_declared);
    } else if (!written.empty()) {
      conditions_ = parse_constraints(text, written, is_declared);
    }
    for (const Name& name : conditions_.formula.names) {
      if (!name.indices.empty())
        fail_at(conditions_.text, name.offset,
                "an index must be a whole number; for many, write as in x[i] >= 0 for i = 1:9");
    }
    refuse_slips(conditions_.formula, is_declared);
  }

  CompiledTask run() {
    if (goal_ == Goal::root) {
      task_.names = with_other_names({});
      refuse_if(task_.names.empty(), "the equations have no variable to solve for");
    } else {
      compile_objective();
    }
    if (conditions_.list.empty()) return std::move(task_);
    const std::vector<std::size_t> places = places_of(conditions_.formula.name_texts());
    Graph& graph = task_.constraints.graph;
    task_.constraints.add(conditions_.formula.graph, conditions_.list,
                          [&](const Node& leaf) { return graph.parameter(places[leaf.index]); });
    return std::move(task_);
  }

 private:
  [[nodiscard]] std::vector<std::string> with_other_names(const std::vector<std::string>& own) {
    std::vector<std::string> all = own;
    task_.only_constrained.clear();
    if (conditions_.list.empty() && !calls_constraints_) return all;
    const NameIndex known(own);
    for (const Name& name : conditions_.formula.names) {
      if (known.find(name.text)) continue;
      const auto is_its_element = [&](const std::string& other) {
        return base_of(other) == name.text;
      };
      if (name.text == name.base() && std::ranges::any_of(own, is_its_element)) {
        fail_at(
            conditions_.text, name.offset,
            fmt::format("{0} has elements; to constrain each, write as in {0}[i] >= 0 for i = 1:9",
                        printable(name.text)));
      }
      all.push_back(name.text);
      if (!own.empty() && !is_declared_(name.text)) task_.only_constrained.push_back(name.text);
    }
    if (all.size() > own.size() || calls_constraints_) put_elements_in_order(all);
    return all;
  }

  [[nodiscard]] std::vector<std::size_t> places_of(const std::vector<std::string>& names) const {
    const NameIndex index(task_.names);
    std::vector<std::size_t> places;
    places.reserve(names.size());
    for (const std::string& name : names) places.push_back(index.find(name).value());
    return places;
  }

  [[nodiscard]] NodeId signed_for_goal(Graph& graph, NodeId node) const {
    return goal_ == Goal::maximum ? graph.apply(Op::negate, node) : node;
  }

  void compile_objective() {
    // A short sum may be inside each term of another, as in sum(i = 1:n, sum(j = 1:3, x[i,j])^2).
    for (const int most_written_out : {1, 32}) {
      const std::optional<Formula> with_sums =
          parse_with_long_sums(text_, is_declared_, most_written_out);
      if (!with_sums) continue;
      refuse_slips(*with_sums, is_declared_);
      std::optional<SeparableFormula> separable = separate(*with_sums, text_);
      if (!separable) continue;
      task_.names = with_other_names(separable->names);
      if (is_worth_keeping(*separable, task_.names.size()))
        return compile_elements(std::move(*separable));
    }
    Formula parsed = parse_expression(text_, is_declared_);
    refuse_slips(parsed, is_declared_);
    refuse_comparison(parsed);
    const std::vector<std::string> own = parsed.name_texts();
    task_.names = with_other_names(own);
    refuse_if(task_.names.empty(), "the formula has no variable to {} over",
              goal_ == Goal::maximum ? "maximise" : "minimise");
    if (std::ssize(task_.names) > kFewUnknowns && !own.empty()) {
      std::optional<SeparableFormula> separable = separate(parsed, text_);
      if (separable && separable->names == own) return compile_elements(std::move(*separable));
    }
    compile_whole(std::move(parsed), own);
  }

  void compile_elements(SeparableFormula separable) {
    if (separable.names != task_.names) {
      // Constants are numbered after the variables.
      std::vector<std::size_t> places = places_of(separable.names);
      for (std::size_t k = 0; k < separable.constants.size(); ++k)
        places.push_back(task_.names.size() + k);
      for (SeparableFormula::Form& form : separable.forms) {
        for (std::vector<SparseIndex>& variables : form.variables) {
          for (SparseIndex& variable : variables)
            variable = static_cast<SparseIndex>(places[variable]);
        }
      }
      separable.names = task_.names;
    }
    for (SeparableFormula::Form& form : separable.forms)
      form.term = signed_for_goal(form.graph, form.term);
    const auto elements = std::make_shared<CompiledElements>(std::move(separable));
    task_.make_objective = [elements] { return elements->objective(); };
  }

  void compile_whole(Formula parsed, const std::vector<std::string>& own) {
    Graph& graph = parsed.graph;
    NodeId root = signed_for_goal(graph, parsed.expression);
    if (own != task_.names) {
      const std::vector<std::size_t> places = places_of(own);
      root = graph.rewrite(root, [&](NodeId /*id*/, const Node& node) {
        return node.op == Op::parameter ? std::optional(graph.parameter(places[node.index]))
                                        : std::nullopt;
      });
    }
    const auto whole =
        std::make_shared<CompiledFormula>(std::move(graph), root, task_.names.size());
    task_.make_objective = [whole] { return std::make_unique<FormulaObjective>(*whole); };
  }

  Goal goal_;
  std::string_view text_;
  const IsDeclared& is_declared_;
  bool calls_constraints_;  ///< Those take the elements by their places.
  Conditions conditions_;
  CompiledTask task_;
};

}  // namespace

CompiledTask compile_task(Goal goal, std::string_view text, const Options& options,
                          const IsDeclared& is_declared) {
  return TaskCompiler(goal, text, options, is_declared).run();
}

}  // namespace talweg
