// Arithmetic notation for building graphs.
#pragma once

#include <limits>

#include "formula/graph.hpp"

namespace talweg {

struct Expr {
  Graph* graph;
  NodeId id;
};

inline Expr constant_like(Expr model, double value) {
  return {model.graph, model.graph->constant(value)};
}
inline Expr apply(Op op, Expr a) { return {a.graph, a.graph->apply(op, a.id)}; }
inline Expr apply(Op op, Expr a, Expr b) { return {a.graph, a.graph->apply(op, a.id, b.id)}; }
inline Expr apply(Op op, Expr a, Expr b, Expr c) {
  return {a.graph, a.graph->apply(op, a.id, b.id, c.id)};
}

inline Expr choose(Expr condition, Expr yes, Expr no) {
  return apply(Op::select, condition, yes, no);
}

/// 1 or 0.
inline Expr is_finite_number(Expr x) {
  const Expr infinity = constant_like(x, std::numeric_limits<double>::infinity());
  return apply(Op::less, apply(Op::abs, x), infinity);
}

inline Expr operator-(Expr a) { return apply(Op::negate, a); }
inline Expr operator+(Expr a, Expr b) { return apply(Op::add, a, b); }
inline Expr operator-(Expr a, Expr b) { return apply(Op::subtract, a, b); }
inline Expr operator*(Expr a, Expr b) { return apply(Op::multiply, a, b); }
inline Expr operator/(Expr a, Expr b) { return apply(Op::divide, a, b); }
inline Expr operator+(double a, Expr b) { return constant_like(b, a) + b; }
inline Expr operator-(double a, Expr b) { return constant_like(b, a) - b; }
inline Expr operator*(double a, Expr b) { return constant_like(b, a) * b; }
inline Expr operator/(double a, Expr b) { return constant_like(b, a) / b; }
inline Expr operator+(Expr a, double b) { return a + constant_like(a, b); }
inline Expr operator-(Expr a, double b) { return a - constant_like(a, b); }
inline Expr operator*(Expr a, double b) { return a * constant_like(a, b); }
inline Expr operator/(Expr a, double b) { return a / constant_like(a, b); }

}  // namespace talweg
