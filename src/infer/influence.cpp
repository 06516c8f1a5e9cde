#include "infer/influence.hpp"

#include "formula/differentiate.hpp"
#include "model/families.hpp"
#include "model/indexing.hpp"

namespace talweg {
namespace {

// The places of the outputs. From the third on, they are over the row's deviation.
constexpr Index kResponse = 0;
constexpr Index kFitted = 1;
constexpr Index kScaledFitted = 2;
constexpr Index kResidual = 3;
constexpr Index kFirstSlope = 4;

/// Those of a gathered model are by its pooled parameters.
std::vector<NodeId> slopes_of_prediction(const Model& model, Graph& graph) {
  if (!model.is_gathered()) return parameter_slopes(model, graph, model.prediction);
  std::vector<std::size_t> pooled;
  for (const Indexing::Place& place : model.indexing->places) pooled.push_back(place.in_graph);
  return differentiate(graph, model.prediction, pooled);
}

/// Of slopes * root', one column at a time.
Vector squared_row_lengths(const Eigen::Ref<const Matrix>& slopes, const Matrix& root) {
  Vector sums = Vector::Zero(slopes.rows());
  Vector column(slopes.rows());
  for (const auto& direction : root.rowwise()) {
    column.noalias() = slopes * direction.transpose();
    sums += column.cwiseAbs2();
  }
  return sums;
}

Vector variances_of_fitted(const Model& model, const Eigen::Ref<const Matrix>& slopes,
                           const Rows& rows, const Curve& curve) {
  if (slopes.cols() == 0 || curve.covariance_root.empty())
    return Vector::Constant(slopes.rows(), kNaN);
  Matrix root(curve.covariance_root[0].size(), model.parameters.size());
  for (Index i = 0; i < root.cols(); ++i) root.col(i) = to_vector(curve.covariance_root[i]);
  if (!model.is_gathered()) return squared_row_lengths(slopes, root);
  Vector all(slopes.rows());
  for (Index row = 0; row < all.size(); ++row) {
    Vector spread = Vector::Zero(root.rows());
    for (Index j = 0; j < slopes.cols(); ++j) {
      const Indexing::Place& place = model.indexing->places[j];
      const double code = place.column ? rows.cell(row, *place.column) : 0;
      if (code >= 0)
        spread +=
            slopes(row, j) * root.col(static_cast<Index>(place.first) + static_cast<Index>(code));
    }
    all(row) = spread.squaredNorm();
  }
  return all;
}

}  // namespace

bool InfluenceProgram::suits(const Model& model) {
  if (model.function) return !model.function->function->gives_residuals && !model.is_sparse();
  return model.has_curve() && !model.predictor_errors;
}

InfluenceProgram::InfluenceProgram(const Model& model, bool with_leverage) {
  Graph graph = model.graph;
  const Expr deviation = by_response(model, graph, [&](const Response& response) {
    const bool has_sigma = model.sigma && response.distribution.family == Family::plain;
    return has_sigma ? Expr{&graph, *model.sigma}
                     : deviation_of(response.distribution, {&graph, response.observed});
  });
  const Expr fitted{&graph, model.prediction};
  const Expr observed{&graph, model.response};
  std::vector<NodeId> outputs{model.response_number.value_or(graph.constant(0)), fitted.id,
                              (fitted / deviation).id, ((observed - fitted) / deviation).id};
  if (with_leverage) {
    for (const NodeId slope : slopes_of_prediction(model, graph))
      outputs.push_back((Expr{&graph, slope} / deviation).id);
  }
  // The fast form solves differential equations to fewer digits, which are enough here.
  program_ = compile(graph, outputs, graph.equations ? Program::Form::fast : Program::Form::exact);
}

Influence InfluenceProgram::on(const Model& model, const RowSet& rows, const FitResult& fit) const {
  const std::vector<double> values = rows.values(program_, model.free_among(fit.parameters));
  const auto outputs =
      Matrix::Map(values.data(), static_cast<Index>(rows.count()), std::ssize(program_.outputs));
  const Curve& curve = fit.model.curves.front();
  const auto slopes = outputs.rightCols(outputs.cols() - kFirstSlope);
  Influence found{outputs.col(kResponse), outputs.col(kFitted), outputs.col(kScaledFitted),
                  outputs.col(kResidual),
                  variances_of_fitted(model, slopes, *rows.in_memory(), curve)};
  found.leverage *= 1 / fit.dispersion;
  for (Index row = 0; row < outputs.rows() && !curve.responses.empty(); ++row) {
    const double scatter = curve.responses[static_cast<std::size_t>(found.response(row))].scatter;
    if (std::isnan(scatter)) continue;
    found.scaled_fitted(row) /= scatter;
    found.residual(row) /= scatter;
    found.leverage(row) /= scatter * scatter;
  }
  return found;
}

}  // namespace talweg
