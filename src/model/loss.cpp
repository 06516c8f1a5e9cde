#include "model/loss.hpp"

#include <array>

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

Expr nothing(Expr y) { return constant_like(y, 0); }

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

}  // namespace

const LossFunction& loss_function(Loss loss) {
  // In the order of the enumeration. The scales of huber and cauchy are from Holland and Welsch
  // (1977); Loss.RobustScalesAre95PercentEfficient checks all four.
  static const std::array<LossFunction, 7> kLosses{{
      {},
      {.robust = RobustLoss{huber, 1.345}},
      {.robust = RobustLoss{cauchy, 2.385}, .is_convex = false},
      {.likelihood =
           Likelihood{logistic, entropy, nothing,
                      "the classes are separable: a steeper curve always fits better",
                      "the classes are separable in part: a steeper curve always fits better"},
       .inverse_link = Op::sigmoid,
       .responses = {0, 1},
       .rule_for_responses = "must lie between 0 and 1"},
      {.likelihood = Likelihood{poisson, nothing, poisson_constant,
                                "the counts are all zero: a lower mean always fits better",
                                "the model can set some rows apart whose counts are all zero: a "
                                "lower mean for them always fits better"},
       .inverse_link = Op::exp,
       .responses = {.low = 0},
       .rule_for_responses = "cannot be negative"},
      {.robust = RobustLoss{soft_l1, 1.287}},
      {.robust = RobustLoss{arctan, 2.571}, .is_convex = false},
  }};
  return kLosses.at(static_cast<std::size_t>(loss));
}

std::optional<NodeId> linked_predictor(Graph& graph, NodeId prediction, Loss loss) {
  const Node top = graph[prediction];
  const std::optional<Op> inverse_link = loss_function(loss).inverse_link;
  if (top.op == inverse_link) return top.arguments[0];
  if (inverse_link != Op::sigmoid) return std::nullopt;
  // The sigmoid written out, as 1/(1 + exp(-u)) or exp(u)/(1 + exp(u)).
  const auto exponent =
      top.op == Op::divide ? exponent_beside_one(graph, top.arguments[1]) : std::nullopt;
  if (!exponent) return std::nullopt;
  if (graph.is_constant(top.arguments[0], 1)) return graph.apply(Op::negate, *exponent);
  return top.arguments[0] == graph.apply(Op::exp, *exponent) ? exponent : std::nullopt;
}

LossTerms loss_terms(Graph& graph, const Model& model, Loss loss, double scale) {
  const Expr prediction{&graph, model.prediction};
  const Expr y{&graph, model.response};
  const LossFunction& function = loss_function(loss);
  if (function.likelihood) {
    std::optional<Expr> linked;
    if (const auto id = linked_predictor(graph, model.prediction, loss)) linked = {&graph, *id};
    return function.likelihood->terms(prediction, linked, y);
  }
  const Expr precision = model.sigma ? 1 / Expr{&graph, *model.sigma} : constant_like(y, 1);
  const Expr residual = (prediction - y) * precision;
  if (function.robust) return function.robust->terms(residual, scale, y * precision);
  return {.predictor = residual.id,
          .weight = graph.constant(1),
          .residual = residual.id,
          .excess = graph.constant(0),
          .magnitude = (y * precision).id};
}

}  // namespace talweg
