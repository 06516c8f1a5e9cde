#include "start/nuisance.hpp"

namespace talweg {
namespace {

/// A route ends at the argument of a function, which it takes to be of order 1.
Expr of_order_one(Expr x) { return apply(Op::tanh, x); }

Expr scales_of(const Distribution& distribution, Expr y) {
  constexpr double kTypicalDegrees = 10;
  constexpr double kTypicalSize = 3;
  constexpr double kTypicalShare = 0.3;
  const auto argument = [&](int k) { return Expr{y.graph, distribution.arguments[k]}; };
  switch (distribution.family) {
    case Family::normal: return of_order_one((y - argument(0)) / argument(1));
    case Family::lognormal: return of_order_one((apply(Op::log, y) - argument(0)) / argument(1));
    case Family::student:
      return of_order_one(argument(0) / kTypicalDegrees) *
             of_order_one((y - argument(1)) / argument(2));
    case Family::poisson: return of_order_one(y - argument(0));
    case Family::binomial:
      return of_order_one(y / argument(0)) * of_order_one(argument(1) / kTypicalShare);
    case Family::negative_binomial:
      return of_order_one(y - argument(0)) * of_order_one(argument(1) / kTypicalSize);
    case Family::weibull: return of_order_one(argument(0)) * of_order_one(y / argument(1));
    case Family::mixture:
      return of_order_one(argument(0) / kTypicalShare) * scales_of(distribution.components[0], y) *
             scales_of(distribution.components[1], y);
    default: return of_order_one(argument(0));
  }
}

}  // namespace

NodeId scales_of_distributions(const Model& model, Graph& graph) {
  const auto of_response = [&](const Response& response) {
    return scales_of(response.distribution, {&graph, response.observed});
  };
  return by_response(model, graph, of_response).id;
}

}  // namespace talweg
