#include "minimize/formula_objective.hpp"

#include "formula/differentiate.hpp"
#include "kernel/block_runner.hpp"

namespace talweg {

CompiledFormula::CompiledFormula(Graph graph, NodeId root, std::size_t variables)
    : traits_{.size = static_cast<Index>(variables),
              .may_have_kinks = may_have_kinks(graph, root),
              .has_hessian = true},
      graph_(std::move(graph)),
      partials_(differentiate(graph_, root, variables)),
      value_(compile(graph_, {&root, 1}, Program::Form::exact)) {
  std::vector<NodeId> outputs = partials_;
  outputs.insert(outputs.end(), {root, rounding_sensitivity(graph_, root)});
  gradient_ = compile(graph_, outputs, Program::Form::exact);
}

double CompiledFormula::value(const Vector& x) const {
  return evaluate_scalar(value_, as_span(x)).front();
}

void CompiledFormula::evaluate(Point& point, Need need) const {
  if (need == Need::value) {
    point.value = value(point.x);
    point.noise = kEpsilon * std::abs(point.value);
    return;
  }
  const std::vector<double> outputs = evaluate_scalar(gradient_, as_span(point.x));
  point.gradient = to_vector(std::span(outputs).first(partials_.size()));
  point.value = outputs[partials_.size()];
  point.noise = kEpsilon / 2 * outputs.back();
  if (need == Need::hessian && std::isfinite(point.value)) point.hessian = hessian(point.x);
}

// The gradient of (gradient . v) is the Hessian times v. With v as a row of data, the kernel gives
// the whole Hessian from the rows of the identity matrix.
Matrix CompiledFormula::hessian(const Vector& x) const {
  const Program& program = hessian_.get(graph_mutex_, [this] {
    NodeId slope = graph_.constant(0);
    for (std::size_t i = 0; i < partials_.size(); ++i) {
      slope = graph_.apply(Op::add, slope, graph_.apply(Op::chain, partials_[i], graph_.column(i)));
    }
    return compile(graph_, differentiate(graph_, slope, partials_.size()), Program::Form::exact);
  });

  // Each column of the identity is a window on one array with a single 1 in its middle.
  const std::size_t size = partials_.size();
  std::vector<double> impulse(2 * size);
  impulse[size] = 1;
  Rows identity{.columns = std::vector<const double*>(size), .count = size};
  for (std::size_t i = 0; i < size; ++i) identity.columns[i] = &impulse[size - i];

  Matrix hessian(size, size);
  evaluate_rows(program, identity, as_span(x), {hessian.data(), size * size});
  return hessian.selfadjointView<Eigen::Lower>();
}

}  // namespace talweg
