#include "fit/separation.hpp"

#include "formula/expr.hpp"

namespace talweg {
namespace {

/// A row is certain if the model gives its response of 0 or 1 to within this.
constexpr double kCertain = 1e-8;

/// The combinations of parameters that the rows respond to, with each column in the given units.
Index rank_of(const Matrix& factor, const Vector& units) {
  return (factor_spectrum(factor * units.asDiagonal()).values.array() > 1e-14).count();
}

/// 0 on a row that is certain, and 1 on the others.
NodeId doubt(Graph& graph, const Problem& problem) {
  const Expr y{&graph, problem.model.response};
  const Expr miss = apply(Op::abs, Expr{&graph, problem.model.prediction} - y);
  Expr at_limit = apply(Op::equal, y, constant_like(y, 0));
  if (problem.options.loss == Loss::logistic)
    at_limit = at_limit + apply(Op::equal, y, constant_like(y, 1));
  return (1 - at_limit * apply(Op::less, miss, constant_like(y, kCertain))).id;
}

std::size_t count_doubtful(const Problem& problem, const RowSet& rows, const Vector& x) {
  // Usually no row comes near, which a program that is already compiled can show.
  if (rows.tally(problem.residual(), as_span(x), {0, kCertain, 1})[0].count == 0)
    return rows.count();
  Graph graph = problem.model.graph;
  const NodeId doubtful = doubt(graph, problem);
  const Program program = compile(graph, {&doubtful, 1}, Program::Form::exact);
  return static_cast<std::size_t>(rows.sum(program, as_span(x), {}).squares);
}

/// Whether some combination of parameters acts only on rows that are certain.
bool rests_on_certain_rows(const Problem& problem, const RowSet& rows, const Vector& x) {
  Graph graph = problem.model.graph;
  const auto linked = linked_predictor(graph, problem.model.prediction, problem.options.loss);
  const NodeId predictor = linked.value_or(problem.model.prediction);
  const auto factor_with = [&](NodeId weight) {
    const LossTerms terms{.predictor = predictor,
                          .weight = weight,
                          .residual = predictor,
                          .excess = graph.constant(0),
                          .magnitude = problem.model.response};
    const CompiledModel model(graph, terms, std::vector<bool>(problem.size(), true));
    CompiledModel::Caller caller{.form = Program::Form::exact};
    return model.sum(rows, x, CompiledModel::Order::first, SumRequest::Square::factor, caller)
        .square;
  };

  const Matrix all = factor_with(graph.constant(1));
  const Vector norms = column_norms(all);
  const Vector units = (norms.array() > 1e-300).select(norms.cwiseInverse(), 0);
  // Without a link, the certain rows have no slope left to count.
  const Index full_rank = linked ? rank_of(all, units) : x.size();
  return rank_of(factor_with(doubt(graph, problem)), units) < full_rank;
}

}  // namespace

void report_separation(const Problem& problem, const RowSet& rows, Result& result) {
  const bool limited = problem.is_penalised() || !result.at_bound.empty();
  const bool cut_short = result.status == Status::interrupted ||
                         result.status == Status::diverged || !std::isfinite(result.objective);
  if (!is_likelihood(problem.options.loss) || limited || cut_short) return;

  const Vector x = to_vector(result.parameters);
  const std::size_t doubtful = count_doubtful(problem, rows, x);
  if (doubtful == rows.count() || (doubtful > 0 && !rests_on_certain_rows(problem, rows, x)))
    return;

  result.status = Status::unbounded;
  if (problem.options.loss == Loss::logistic) {
    result.message =
        doubtful == 0 ? "the classes are separable" : "the classes are separable in part";
    result.message += ": a steeper curve always fits better";
  } else {
    result.message =
        "the model can set some rows apart whose counts are all zero: a lower mean for them always "
        "fits better";
  }
  result.message += ", so no finite parameters are best; add --l2, --bounds or more data";
}

}  // namespace talweg
