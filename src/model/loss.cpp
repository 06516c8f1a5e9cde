#include "model/loss.hpp"

#include <numbers>

#include "formula/structure.hpp"
#include "model/families.hpp"

namespace talweg {
namespace {

/// Keeps a weight, and its reciprocal times a slope, within the range of a double.
constexpr double kLeastCurvature = 1e-280;

Expr at_least(Expr value, double floor) {
  return apply(Op::max, value, constant_like(value, floor));
}

/// From the loss, its slope, the curvature to step by, and what the true curvature has beyond it.
LossTerms terms_from(Expr predictor, Expr loss, Expr slope, Expr curvature, Expr excess,
                     Expr magnitude) {
  const Expr weight = apply(Op::sqrt, at_least(curvature, kLeastCurvature));
  return {predictor.id, weight.id, (slope / weight).id, excess.id, loss.id, magnitude.id};
}

LossTerms huber(Expr r, double scale, Expr magnitude) {
  const Expr size = apply(Op::abs, r);
  const Expr clipped = apply(Op::min, size, constant_like(r, scale));
  const Expr share = scale / at_least(size, scale);
  const Expr inside = apply(Op::less_equal, size, constant_like(r, scale));
  return terms_from(r, clipped * (size - clipped / 2), share * r, share, inside - share, magnitude);
}

LossTerms cauchy(Expr r, double scale, Expr magnitude) {
  const Expr z = (r / scale) * (r / scale);
  const Expr share = 1 / (1 + z);
  return terms_from(r, scale * scale / 2 * apply(Op::log1p, z), share * r, share,
                    -2 * z * share * share, magnitude);
}

/// S^2 (sqrt(1 + z) - 1) with z = (r/S)^2, written so that it keeps its digits near zero.
LossTerms soft_l1(Expr r, double scale, Expr magnitude) {
  const Expr z = (r / scale) * (r / scale);
  const Expr root = apply(Op::sqrt, 1 + z);
  const Expr share = 1 / root;
  return terms_from(r, r * r / (1 + root), share * r, share, -z * share / (1 + z), magnitude);
}

LossTerms arctan(Expr r, double scale, Expr magnitude) {
  const Expr z = (r / scale) * (r / scale);
  const Expr share = 1 / (1 + z * z);
  return terms_from(r, scale * scale / 2 * apply(Op::atan, z), share * r, share,
                    -4 * z * z * share * share, magnitude);
}

/// In terms of the log-odds u, which keeps its digits where the probability is nearly 0 or 1.
LossTerms logistic_of_odds(Expr u, Expr y) {
  const Expr small = apply(Op::exp, -apply(Op::abs, u));
  const Expr likelier = 1 / (1 + small);
  const Expr positive = apply(Op::less, constant_like(u, 0), u);
  const Expr loss = apply(Op::log1p, small) + (positive - y) * u;
  const Expr slope = (positive - y) + (1 - 2 * positive) * small * likelier;
  return terms_from(u, loss, slope, small * likelier * likelier, constant_like(u, 0),
                    constant_like(u, 0));
}

LossTerms logistic_of_probability(Expr p, Expr y) {
  constexpr double kLastBitBelowOne = 1e-16;
  // The root makes a probability outside [0, 1] undefined on every row.
  const Expr variance = p * (1 - p);
  const Expr loss = 0 * apply(Op::sqrt, variance) - apply(Op::chain, y, apply(Op::log, p)) -
                    apply(Op::chain, 1 - y, apply(Op::log1p, -p));
  const Expr hit = apply(Op::chain, y, 1 / p);
  const Expr miss = apply(Op::chain, 1 - y, 1 / (1 - p));
  const Expr information = 1 / at_least(p * at_least(1 - p, kLastBitBelowOne), kLeastCurvature);
  const Expr observed = apply(Op::chain, hit, 1 / p) + apply(Op::chain, miss, 1 / (1 - p));
  return terms_from(p, loss, miss - hit, information, observed - information, constant_like(p, 1));
}

LossTerms logistic(Expr p, std::optional<Expr> log_odds, Expr y) {
  return log_odds ? logistic_of_odds(*log_odds, y) : logistic_of_probability(p, y);
}

/// Of a proportion, which no probability predicts with certainty.
Expr entropy(Expr y) {
  return -apply(Op::chain, y, apply(Op::log, y)) - apply(Op::chain, 1 - y, apply(Op::log1p, -y));
}

/// Minus the log-likelihood of a count whose mean is itself.
Expr poisson_constant(Expr y) {
  return y - apply(Op::chain, y, apply(Op::log, y)) + apply(Op::lgamma, y + 1);
}

/// Half the deviance, which is zero for a perfect fit.
LossTerms poisson(Expr mean, std::optional<Expr> log_mean, Expr y) {
  const Expr magnitude = 4 * apply(Op::sqrt, y);
  // y log(y/m) - (y - m), written so that its large terms do not cancel.
  const Expr gap = mean - y;
  const Expr far = gap - apply(Op::chain, y, apply(Op::log, mean / y));
  const Expr near = gap - y * apply(Op::log1p, gap / y);
  const Expr loss =
      0 * apply(Op::sqrt, mean) + apply(Op::select, apply(Op::less, y / 2, mean) * y, near, far);
  if (log_mean) return terms_from(*log_mean, loss, gap, mean, constant_like(y, 0), magnitude);
  const Expr ratio = apply(Op::chain, y, 1 / mean);
  const Expr information = 1 / at_least(mean, kLeastCurvature);
  return terms_from(mean, loss, 1 - ratio, information, (ratio - 1) * information, magnitude);
}

/// The u of 1 + exp(u) or exp(u) + 1.
std::optional<NodeId> exponent_beside_one(const Graph& graph, NodeId id) {
  const Node sum = graph[id];
  if (sum.op != Op::add) return std::nullopt;
  for (const int side : {0, 1}) {
    const Node other = graph[sum.arguments[1 - side]];
    if (graph.is_constant(sum.arguments[side], 1) && other.op == Op::exp) return other.arguments[0];
  }
  return std::nullopt;
}

LossTerms times_trials(LossTerms terms, Expr trials) {
  const auto scaled = [&](NodeId id, Expr factor) {
    return apply(Op::chain, factor, Expr{trials.graph, id}).id;
  };
  const Expr root = apply(Op::sqrt, trials);
  return {terms.predictor,
          scaled(terms.weight, root),
          scaled(terms.residual, root),
          scaled(terms.excess, trials),
          scaled(terms.loss.value_or(0), trials),
          scaled(terms.magnitude, root)};
}

/// On each row, `chosen` where the condition holds.
LossTerms choose_terms(Expr condition, const LossTerms& chosen, const LossTerms& other) {
  const auto either = [&](NodeId value, NodeId elsewhere) {
    return condition.graph->apply(Op::select, condition.id, value, elsewhere);
  };
  return {either(chosen.predictor, other.predictor),
          either(chosen.weight, other.weight),
          either(chosen.residual, other.residual),
          either(chosen.excess, other.excess),
          either(chosen.loss.value_or(0), other.loss.value_or(0)),
          either(chosen.magnitude, other.magnitude)};
}

LossTerms squares_of(Graph& graph, const Model& model, NodeId prediction) {
  const Expr y{&graph, model.response};
  const Expr precision = precision_of(model, graph);
  const Expr residual = (Expr{&graph, prediction} - y) * precision;
  return {.predictor = residual.id,
          .weight = graph.constant(1),
          .residual = residual.id,
          .excess = graph.constant(0),
          .magnitude = (y * precision).id};
}

/// Of a response whose loss depends on one predictor. The loss is always written out.
LossTerms terms_of_response(Graph& graph, const Model& model, const Response& response) {
  const Distribution& distribution = response.distribution;
  const Expr curve = location_of(distribution, {&graph, response.observed}).value().curve;
  if (form_of(graph, distribution) == LossForm::squares) {
    LossTerms terms = squares_of(graph, model, curve.id);
    const Expr residual{&graph, terms.residual};
    terms.loss = (residual * residual / 2).id;
    return terms;
  }
  const Expr y{&graph, model.response};
  const auto terms_in = [&](std::optional<Expr> linked) {
    if (distribution.family == Family::poisson) return poisson(curve, linked, y);
    return times_trials(logistic(curve, linked, y), {&graph, distribution.arguments[0]});
  };
  const std::optional<NodeId> inner = linked_predictor(graph, curve.id, distribution.family);
  if (!inner) return terms_in(std::nullopt);
  const Expr linked{&graph, *inner};
  if (!model.is_predictor_finite) return terms_in(linked);
  return choose_terms({&graph, *model.is_predictor_finite}, terms_in(linked),
                      terms_in(std::nullopt));
}

LossTerms terms_of_counts(Graph& graph, const Model& model) {
  LossTerms all = terms_of_response(graph, model, model.responses.front());
  for (std::size_t k = 1; k < model.responses.size(); ++k) {
    const LossTerms own = terms_of_response(graph, model, model.responses[k]);
    all = choose_terms(is_row_of(model, graph, k), own, all);
  }
  return all;
}

/// The loss is its own predictor, and its Hessian has no part J'J.
LossTerms general_terms(Graph& graph, const Model& model) {
  const auto loss_of = [&](const Response& response) {
    const bool is_plain = response.distribution.family == Family::plain;
    return Expr{&graph, is_plain ? terms_of_response(graph, model, response).loss.value_or(0)
                                 : response.loss};
  };
  const Expr loss = by_response(model, graph, loss_of);
  const Expr sizes = by_response(model, graph, [&](const Response& response) {
    const Node top = graph[loss_of(response).id];
    Expr sum = constant_like(loss, 0);
    for (const Summand& term :
         summands(graph, top.op == Op::negate ? top.arguments[0] : loss_of(response).id))
      sum = sum + apply(Op::abs, Expr{&graph, term.node});
    return sum;
  });
  return {.predictor = loss.id,
          .weight = graph.constant(1),
          .residual = graph.constant(1),
          .excess = graph.constant(0),
          .loss = loss.id,
          .magnitude = graph.constant(1),
          .term_sizes = sizes.id};
}

}  // namespace

// The scales of huber and cauchy are from Holland and Welsch (1977);
// Loss.RobustScalesAre95PercentEfficient checks all four.
std::optional<RobustLoss> robust_loss(Loss loss) {
  switch (loss) {
    case Loss::huber: return RobustLoss{huber, 1.345, true};
    case Loss::soft_l1: return RobustLoss{soft_l1, 1.287, true};
    case Loss::cauchy: return RobustLoss{cauchy, 2.385, false};
    case Loss::arctan: return RobustLoss{arctan, 2.571, false};
    default: return std::nullopt;
  }
}

std::optional<NodeId> linked_predictor(Graph& graph, NodeId prediction, Family family) {
  const Node top = graph[prediction];
  const std::optional<Op> inverse = inverse_link(family);
  if (top.op == inverse) return top.arguments[0];
  if (inverse != Op::sigmoid) return std::nullopt;
  // The sigmoid written out, as 1/(1 + exp(-u)) or exp(u)/(1 + exp(u)).
  const auto exponent =
      top.op == Op::divide ? exponent_beside_one(graph, top.arguments[1]) : std::nullopt;
  if (!exponent) return std::nullopt;
  if (graph.is_constant(top.arguments[0], 1)) return graph.apply(Op::negate, *exponent);
  return top.arguments[0] == graph.apply(Op::exp, *exponent) ? exponent : std::nullopt;
}

LossTerms least_squares_terms(Graph& graph, const Model& model) {
  return squares_of(graph, model, model.prediction);
}

LossTerms likelihood_terms(Graph& graph, const Model& model) {
  if (model.form == LossForm::squares) return least_squares_terms(graph, model);
  return model.is_general() ? general_terms(graph, model) : terms_of_counts(graph, model);
}

LossTerms robust_terms(Graph& graph, const Model& model, const RobustLoss& loss, double scale) {
  const LossTerms squares = least_squares_terms(graph, model);
  return loss.terms({&graph, squares.residual}, scale, {&graph, squares.magnitude});
}

Expr omitted_terms(Graph& graph, const Model& model, const Response& response) {
  const Expr y{&graph, response.observed};
  const Distribution& distribution = response.distribution;
  if (model.is_general() && distribution.family != Family::plain) return constant_like(y, 0);
  if (distribution.family == Family::poisson) return poisson_constant(y);
  if (distribution.family == Family::binomial) {
    const Expr trials{&graph, distribution.arguments[0]};
    if (graph.is_constant(trials.id, 1)) return constant_like(y, 0);
    return apply(Op::lgamma, y + 1) + apply(Op::lgamma, trials - y + 1) -
           apply(Op::lgamma, trials + 1);
  }
  const Expr sigma{&graph, model.sigma.value_or(graph.constant(1))};
  return apply(Op::log, sigma) + std::log(2 * std::numbers::pi) / 2;
}

Expr saturated_loss(Graph& graph, const Model& model, const Response& response) {
  const Expr y{&graph, model.response};
  if (model.is_general() || response.distribution.family != Family::binomial)
    return constant_like(y, 0);
  return Expr{&graph, response.distribution.arguments[0]} * entropy(y);
}

}  // namespace talweg
