#include "objective/separable_objective.hpp"

#include <algorithm>

#include "formula/differentiate.hpp"
#include "kernel/block_runner.hpp"

namespace talweg {
namespace {

/// Costly terms without a variable, such as sin(i/100), become columns.
void compute_constant_terms(SeparableFormula::Form& form) {
  Graph& graph = form.graph;
  form.term = graph.rewrite(form.term, [&](NodeId id, const Node& node) -> std::optional<NodeId> {
    if (node.uses_parameters || node.operands().empty() || is_arithmetic(node.op))
      return std::nullopt;
    Rows rows{.count = form.rows};
    for (const std::vector<double>& column : form.columns) rows.columns.push_back(column.data());
    form.columns.push_back(evaluate_rows(graph, id, rows, {}));
    return graph.column(form.columns.size() - 1);
  });
}

/// It moves the variables out of the forms, and refers to their columns.
std::vector<Elements> take_elements(SeparableFormula& formula) {
  std::vector<Elements> all;
  for (SeparableFormula::Form& form : formula.forms) {
    compute_constant_terms(form);
    Elements& elements = all.emplace_back(Elements{.rows = {.count = form.rows}});
    for (const std::vector<double>& column : form.columns)
      elements.rows.columns.push_back(column.data());
    for (std::size_t k = 0; k < form.variables.size(); ++k) {
      form.graph.gathered[k] = form.columns.size() + k;
      elements.parts.push_back({{{k}}, std::move(form.variables[k])});
    }
  }
  return all;
}

class SeparableObjective final : public Objective {
 public:
  SeparableObjective(const CompiledElements& compiled, const Traits& traits)
      : Objective(traits), compiled_(compiled) {}

  bool saturates_at(const Vector& x) override { return compiled_.saturates_at(x); }

 private:
  void compute(Point& point, Need need) override { compiled_.evaluate(point, need); }

  const CompiledElements& compiled_;
};

}  // namespace

CompiledElements::CompiledElements(SeparableFormula formula)
    : formula_(std::move(formula)),
      traits_{.size = std::ssize(formula_.names),
              .may_have_kinks = false,
              .has_hessian = true,
              .is_sparse = true},
      sum_(take_elements(formula_), SparsePattern::of_variables(traits_.size)) {
  for (SeparableFormula::Form& form : formula_.forms) {
    Graph& graph = form.graph;
    traits_.may_have_kinks |= may_have_kinks(graph, form.term);
    const NodeId size = graph.apply(Op::abs, form.term);
    std::vector<NodeId> outputs{form.term, size};
    const Index sum_count = std::ssize(outputs);
    std::vector<Edge> entries;
    const auto add_program = [&](ElementSum::Order order) {
      programs_.at(static_cast<std::size_t>(order))
          .push_back({compile(graph, outputs, Program::Form::exact), sum_count, entries});
    };
    add_program(ElementSum::Order::value);

    outputs[1] = graph.apply(Op::add, size, rounding_sensitivity(graph, form.term));
    const std::vector<NodeId> slopes = differentiate(graph, form.term, form.variables.size());
    outputs.insert(outputs.end(), slopes.begin(), slopes.end());
    add_program(ElementSum::Order::gradient);

    for (SparseIndex i = 0; i < std::ssize(slopes); ++i) {
      const std::vector<NodeId> second = differentiate(graph, slopes[i], i + 1);
      for (SparseIndex j = 0; j <= i; ++j) {
        if (graph.is_constant(second[j], 0)) continue;
        outputs.push_back(second[j]);
        entries.emplace_back(i, j);
      }
    }
    add_program(ElementSum::Order::curvature);
  }
}

std::unique_ptr<Objective> CompiledElements::objective() const {
  return std::make_unique<SeparableObjective>(*this, traits_);
}

std::vector<const ElementProgram*> CompiledElements::programs_for(ElementSum::Order order) const {
  std::vector<const ElementProgram*> programs;
  for (const ElementProgram& program : programs_.at(static_cast<std::size_t>(order)))
    programs.push_back(&program);
  return programs;
}

std::vector<double> CompiledElements::with_constants(const Vector& x) const {
  std::vector<double> inputs = to_std(x);
  inputs.insert(inputs.end(), formula_.constants.begin(), formula_.constants.end());
  return inputs;
}

bool CompiledElements::saturates_at(const Vector& x) const {
  return sum_.count_saturated(programs_for(ElementSum::Order::gradient), with_constants(x)) > 0;
}

void CompiledElements::evaluate(Point& point, Need need) const {
  const ElementSum::Order order = ElementSum::order_for(need);
  SparseSums sums = sum_.sum(programs_for(order), order, with_constants(point.x));
  point.value = sums.plain(0);
  point.noise = kEpsilon * sums.plain(1);
  point.gradient = std::move(sums.gradient);
  if (sums.curvature && std::isfinite(point.value))
    point.hessian = {Curvature::Form::hessian, std::move(*sums.curvature)};
}

}  // namespace talweg
