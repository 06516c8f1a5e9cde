#include "infer/information.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/hessian_factor.hpp"
#include "linalg/inverse.hpp"
#include "model/families.hpp"

namespace talweg {
namespace {

/// A residual or an effect under this share of the data is rounding, with room for correlations.
constexpr double kRoundingOfData = 1000 * kEpsilon;

/// With the factor R, where R'R = J'J / rows. A robust loss has the J of least squares.
Point point_with_factor(const Problem& problem, const Joint& joint, const Vector& x, Work& work) {
  const auto objective =
      joint.objective(problem.discounts_outliers() ? *problem.squares : *problem.compiled);
  Point point = objective->evaluate(x, Need::factor);
  work += objective->work();
  return point;
}

/// The curvature of a parameter that cancels, as a factor of a whole density does, is rounding
/// error. Such a one leaves the loss level over what would be its standard error.
bool cancels_from_loss(Residuals& loss, const Point& point, Index i, double root_curvature) {
  // Beyond so many times the noise, what the curvature adds to the loss is not made of rounding.
  constexpr double kBarelyShows = 1e4;
  if (std::pow(root_curvature * point.x(i), 2) > kBarelyShows * point.noise ||
      !(root_curvature > 0))
    return false;
  Vector moved = point.x;
  moved(i) += std::copysign(1 / (root_curvature * std::sqrt(loss.row_count())), moved(i));
  const Point there = loss.evaluate(moved, Need::value);
  return std::abs(there.value - point.value) <= kWellAboveNoise * resolution(point, there);
}

/// As abs(y - m) does, it has a kink for each row, whose curvature no Hessian shows.
bool has_kinks_in_rows(Graph& graph, const Response& response) {
  if (location_of(response.distribution, {&graph, response.observed})) return false;
  const std::vector<NodeId> written = graph.reachable(response.distribution.all_arguments());
  return std::ranges::any_of(written, [&](NodeId id) {
    const Node node = graph[id];
    if (node.op != Op::abs && node.op != Op::min && node.op != Op::max && node.op != Op::less &&
        node.op != Op::less_equal)
      return false;
    return node.uses_parameters && node.uses_columns;
  });
}

/// The loss of the chosen responses. Under a general likelihood its Hessian is the information:
/// for a response with kinks, the outer product of the rows' gradients.
CompiledModel with_information_of(std::span<const std::size_t> responses, const Model& model) {
  Graph graph = model.graph;
  LossTerms terms = likelihood_terms(graph, model);
  const auto on_rows_of = [&](std::size_t k, NodeId value, NodeId elsewhere) {
    return graph.apply(Op::select, is_row_of(model, graph, k).id, value, elsewhere);
  };
  const NodeId zero = graph.constant(0);
  LossTerms chosen = terms;
  chosen.weight = chosen.excess = zero;
  for (const std::size_t k : responses) {
    if (has_kinks_in_rows(graph, model.responses[k])) {
      chosen.excess = on_rows_of(k, graph.constant(1), chosen.excess);
    } else {
      chosen.weight = on_rows_of(k, terms.weight, chosen.weight);
    }
  }
  return {model, std::move(graph), chosen};
}

/// The root of the observed information.
Curvature factor_of_likelihood(const Problem& problem, const Joint& joint, const Run& run,
                               std::vector<Index> free, Work& work) {
  const Vector x = to_vector(run.parameters);
  const auto loss = joint.objective(*problem.compiled);
  Point point = loss->evaluate(x, Need::hessian);
  if (problem.compiled->may_have_kinks()) {
    std::vector<std::size_t> all(problem.model.responses.size());
    std::iota(all.begin(), all.end(), 0);
    point.hessian = information_in(all, problem, joint, x, work);
  }
  const bool is_constrained = count_active(run) > 0;
  if (point.hessian.is_sparse() && !is_constrained) {
    work += loss->work();
    return {Curvature::Form::factor, point.hessian.sparse()};
  }
  const Vector roots = point.hessian.root_diagonal();
  std::erase_if(free, [&](Index i) { return cancels_from_loss(*loss, point, i, roots(i)); });
  work += loss->work();
  if (is_constrained) {
    // Along a curved constraint, the loss bends as the Lagrangian does.
    Vector multipliers(run.constraints.size());
    for (Index row = 0; row < multipliers.size(); ++row)
      multipliers(row) = -run.constraints[row].multiplier;
    Triplets entries = entries_of(point.hessian);
    joint.constraints()->add_hessian(x, joint.box(), (x.array() != 0).select(x.cwiseAbs(), 1),
                                     multipliers, entries);
    point.hessian =
        positive_across({Curvature::Form::hessian, to_symmetric_matrix(entries, x.size())},
                        active_normals(joint, run), free);
  }
  // A Hessian is summed from terms that cancel, and is taken a little way from the minimum.
  constexpr double kLeastCurvature = 1e-11;
  return factor_of_hessian(point.hessian, free, kLeastCurvature);
}

/// In an exact fit, an amplitude of zero comes out as rounding error, and so do the columns of the
/// parameters that it multiplies. Those are the columns that vanish once it is truly zero.
Curvature without_rounded_columns(const Problem& problem, const Joint& joint, const Vector& x,
                                  Curvature factor, Work& work) {
  const Vector effects = factor.root_diagonal().cwiseProduct(x.cwiseAbs());
  const double least = kRoundingOfData * joint.parts().front().magnitude;
  for (Index i = 0; i < x.size(); ++i) {
    if (!(effects(i) <= least) || x(i) == 0) continue;
    Vector zeroed = x;
    zeroed(i) = 0;
    const auto objective = joint.objective(*problem.squares);
    const Point point = objective->evaluate(zeroed, Need::factor);
    work += objective->work();
    if (!point.usable() || std::sqrt(point.value) > least) continue;
    for (Index j = 0; j < x.size(); ++j) {
      if (j != i && effects(j) <= least && !point.factor.responds_to(j)) factor.clear_column(j);
    }
  }
  return factor;
}

/// A model such as (exp(-a*x) - exp(-b*x))/(b - a) is 0/0 where two parameters meet, and beside
/// that its slopes are rounding error. They are then taken with the two a little apart.
std::shared_ptr<const Curvature> factor_beside_meeting(const Problem& problem, const Joint& joint,
                                                       Vector x, const Curvature& factor,
                                                       Work& work) {
  constexpr double kMeeting = 1e-5;  // Slopes lose twice the digits that the two have in common.
  constexpr double kApart = 1e-4;
  constexpr double kUnsteady = 0.01;  // A sound slope changes by about kApart.
  for (Index i = 1; i < std::min(x.size(), kFewUnknowns); ++i) {
    if (!((x.head(i).array() - x(i)).abs() < kMeeting * std::abs(x(i))).any()) continue;
    const double found = x(i);
    x(i) *= 1 + kApart;
    Point apart = point_with_factor(problem, joint, joint.box().project(x), work);
    if (!apart.usable()) return nullptr;
    const Eigen::ArrayXd sound = apart.factor.root_diagonal();
    const bool is_unsteady =
        ((factor.root_diagonal().array() - sound).abs() > kUnsteady * sound).any();
    if (is_unsteady) return std::make_shared<const Curvature>(std::move(apart.factor));
    x(i) = found;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const Curvature> information_factor(const Problem& problem, const Joint& joint,
                                                    const Run& run, const std::vector<Index>& free,
                                                    Work& work) {
  const Vector x = to_vector(run.parameters);
  if (problem.model.is_general())
    return std::make_shared<const Curvature>(factor_of_likelihood(problem, joint, run, free, work));
  std::shared_ptr<const Curvature> factor = run.factor;
  if (!factor || problem.discounts_outliers())
    factor = std::make_shared<const Curvature>(point_with_factor(problem, joint, x, work).factor);
  if (problem.compiled->is_linear() || factor->is_sparse()) return factor;
  if (!problem.model.function) {
    if (auto sound = factor_beside_meeting(problem, joint, x, *factor, work)) factor = sound;
  }
  const bool is_exact =
      std::sqrt(run.objective) <= kRoundingOfData * joint.parts().front().magnitude;
  if (!is_exact || !joint.is_plain()) return factor;
  return std::make_shared<const Curvature>(
      without_rounded_columns(problem, joint, x, *factor, work));
}

Index count_active(const Run& run) {
  return std::ranges::count(run.constraints, true, &ConstraintState::active);
}

Matrix active_normals(const Joint& joint, const Run& run) {
  const Vector x = to_vector(run.parameters);
  std::vector<Index> places(run.constraints.size());
  Index count = 0;
  for (std::size_t row = 0; row < places.size(); ++row)
    places[row] = run.constraints[row].active ? count++ : -1;
  Matrix normals = Matrix::Zero(count, x.size());
  const ConstraintValues at = joint.constraints()->values_and_slopes(x, joint.box());
  for (const auto& [row, column, slope] : at.slopes) {
    if (places[row] >= 0) normals(places[row], column) = slope;
  }
  return normals;
}

Curvature information_in(std::span<const std::size_t> responses, const Problem& problem,
                         const Joint& joint, const Vector& x, Work& work) {
  const CompiledModel part = with_information_of(responses, problem.model);
  const auto loss = joint.objective(part);
  Point point = loss->evaluate(x, part.is_general() ? Need::hessian : Need::factor);
  work += loss->work();
  return std::move(part.is_general() ? point.hessian : point.factor);
}

}  // namespace talweg
