#include "fit/problem.hpp"

#include <fmt/format.h>

#include "formula/differentiate.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

void check_fit_options(const FitOptions& options) {
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw InputError(message);
  };
  refuse_if(options.absolute_sigma && options.sigma.empty(),
            "--absolute-sigma needs --sigma COLUMN");
  refuse_if(
      !options.sigma.empty() && is_likelihood(options.loss),
      "--sigma does not apply to the logistic and poisson losses, which imply their own scatter");
  refuse_if(options.loss_scale && !is_robust(options.loss),
            "--loss-scale is for --loss huber and cauchy");
  refuse_if(options.loss_scale && !(*options.loss_scale > 0 && std::isfinite(*options.loss_scale)),
            "--loss-scale must be a positive number");
  refuse_if(!(options.l1 >= 0 && options.l2 >= 0 && std::isfinite(options.l1 + options.l2)),
            "--l1 and --l2 must be 0 or positive numbers");
  refuse_if(!options.shared.empty() && options.by.empty(), "--shared needs --by COLUMN");
  refuse_if(options.profile && (options.l1 > 0 || options.l2 > 0),
            "--profile gives no valid intervals under --l1 or --l2");
  refuse_if(!options.by.empty() && options.shared.empty() && options.solver.history,
            "--history cannot follow the separate fits of --by");
}

std::shared_ptr<const CompiledModel> compile_loss(const Model& model, Loss loss, double scale) {
  Graph graph = model.graph;
  const LossTerms terms = loss_terms(graph, model, loss, scale);
  return std::make_shared<CompiledModel>(std::move(graph), terms,
                                         std::vector<bool>(model.parameters.size(), true));
}

/// An intercept is a parameter that is simply added, inside the link if there is one.
Vector all_but_intercepts(const Model& model, Loss loss) {
  Graph graph = model.graph;
  const NodeId predictor =
      linked_predictor(graph, model.prediction, loss).value_or(model.prediction);
  const std::vector<NodeId> slopes = differentiate(graph, predictor, model.parameters.size());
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
  refuse_unnamed_bounds(options.solver);
  check_options(options.solver, {.size = std::ssize(model.parameters), .has_factor = true});
  given = NameIndex(model.parameters).arrange(without_fixed(options.start, options.fix), "--start");
  box = make_box(without_fixed(options.solver.bounds, options.fix), model.parameters, given);
  if (is_penalised()) penalised = all_but_intercepts(model, options.loss);
  squares = compile_loss(model, Loss::squared, 0);
  loss_scale = options.loss_scale.value_or(0);
  const bool plain = options.loss == Loss::squared || (is_robust(options.loss) && loss_scale == 0);
  compiled = plain ? squares : compile_loss(model, options.loss, loss_scale);
}

Problem Problem::with_loss_scale(double scale) const {
  Problem rescaled = *this;
  rescaled.loss_scale = scale;
  rescaled.compiled = scale > 0 ? compile_loss(model, options.loss, scale) : squares;
  return rescaled;
}

const Program& Problem::residual() const {
  return squares->pass(CompiledModel::Order::value, Program::Form::exact).program;
}

}  // namespace talweg
