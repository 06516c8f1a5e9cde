#include "objective/problem.hpp"

#include "model/options.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

std::shared_ptr<const CompiledModel> compile_loss(const Model& model, Loss loss, double scale) {
  Graph graph = model.graph;
  const LossTerms terms = loss_terms(graph, model, loss, scale);
  return std::make_shared<CompiledModel>(model, std::move(graph), terms);
}

/// An intercept is a parameter that is simply added, inside the link if there is one.
Vector all_but_intercepts(const Model& model, Loss loss) {
  Graph graph = model.graph;
  const NodeId predictor =
      linked_predictor(graph, model.prediction, loss).value_or(model.prediction);
  const std::vector<NodeId> slopes = parameter_slopes(model, graph, predictor);
  Vector weights(slopes.size());
  for (Index i = 0; i < weights.size(); ++i)
    weights(i) = graph[slopes[i]].op == Op::constant ? 0 : 1;
  return weights;
}

/// A start or a bound for a parameter that is fixed has nothing left to act on.
template <class Map>
Map without_fixed(Map map, const Values& fixed) {
  for (const auto& entry : fixed) map.erase(entry.first);
  return map;
}

}  // namespace

Problem::Problem(const Model& fitted, const FitOptions& chosen, Monitor& shared_monitor)
    : model(fitted), options(chosen), monitor(shared_monitor) {
  check_fit_options(options);
  refuse_if(model.function && options.solver.batch,
            "{} needs a formula, which can be run on any few rows", Option::batch);
  refuse_if(model.function && is_penalised(),
            "{} and {} leave out an intercept, which only a formula shows", Option::l1, Option::l2);
  const NameIndex index(model.parameters);
  given = index.arrange(without_fixed(options.start, options.fix), Option::start);
  is_shared.resize(size());
  for (const std::string& name : options.shared) is_shared[index.at(name, Option::shared)] = true;
  box = make_box(without_fixed(options.solver.bounds, options.fix), model.parameters, given);
  if (is_penalised()) penalised = all_but_intercepts(model, options.loss);
  squares = compile_loss(model, Loss::squared, 0);
  loss_scale = options.loss_scale.value_or(0);
  const bool plain = options.loss == Loss::squared || (loss().is_robust() && loss_scale == 0);
  compiled = plain ? squares : compile_loss(model, options.loss, loss_scale);
}

Problem Problem::with_loss_scale(double scale) const {
  Problem rescaled = *this;
  rescaled.loss_scale = scale;
  rescaled.compiled = scale > 0 ? compile_loss(model, options.loss, scale) : squares;
  return rescaled;
}

Policy Problem::policy_for(std::size_t rows) const {
  const bool takes_one_step = compiled->is_linear() && options.loss == Loss::squared;
  return choose_policy({.rows = rows,
                        .parameters = size(),
                        .slope_source = model.slope_source(),
                        .is_one_of_many = is_one_of_many,
                        .sample_may_help = is_automatic(options.solver) && !takes_one_step &&
                                           !is_penalised() && options.shared.empty()});
}

const Program& Problem::residual() const {
  return squares->pass(CompiledModel::Order::value, Program::Form::exact).program;
}

}  // namespace talweg
