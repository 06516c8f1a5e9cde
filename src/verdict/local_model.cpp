#include "verdict/local_model.hpp"

namespace talweg {

LocalModel::LocalModel(Evaluator& of, Point at) : evaluator(of), point(std::move(at)) {
  rebuild(evaluator.traits().has_factor ? Need::factor : Need::hessian);
}

void LocalModel::rebuild(Need curvature) {
  const Objective::Traits& traits = evaluator.traits();
  const bool is_large = curvature == Need::hessian && !traits.can_afford_hessian();
  // A fit's Hessian takes a sum over the rows for every pair of parameters.
  const bool is_affordable =
      !is_large || (traits.has_hessian && !traits.has_factor && traits.size <= kMostDenseUnknowns);
  if (is_affordable) evaluator.complete(point, curvature);
  if (!is_affordable || !point.has(curvature)) {
    model = krylov_model(evaluator, point);
    return;
  }
  if (is_large) {
    model = lowest_modes_model(evaluator, point);
    return;
  }
  if (curvature == Need::factor) {
    point.hessian = {};
    evaluator.path().size_variables_held_at_zero(point);
  }
  model = decomposed_model(evaluator, point, natural_scale(evaluator, point),
                           evaluator.free_variables(point));
}

}  // namespace talweg
