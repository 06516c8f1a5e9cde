#include "verdict/local_model.hpp"

namespace talweg {

LocalModel::LocalModel(Evaluator& of, Point at) : evaluator(of), point(std::move(at)) {
  rebuild(evaluator.traits().has_factor ? Need::factor : Need::hessian);
}

void LocalModel::rebuild(Need curvature) {
  const bool is_affordable = curvature != Need::hessian || evaluator.traits().can_afford_hessian();
  if (is_affordable) evaluator.complete(point, curvature);
  if (!is_affordable || !point.has(curvature)) {
    model = krylov_model(evaluator, point);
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
