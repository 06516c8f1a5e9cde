#include "solve/quadratic_model.hpp"

#include "support/random.hpp"

namespace talweg {
namespace {

double largest_size(const Vector& values) {
  return values.size() > 0 ? values.cwiseAbs().maxCoeff() : 0;
}

}  // namespace

Index QuadraticModel::first_firm() const { return (curvatures.array() <= resolution).count(); }

Vector QuadraticModel::newton_step(const Vector& gradient, Index first) const {
  const Index count = curvatures.size() - first;
  const auto firm = directions.rightCols(count);
  return firm * (-(firm.transpose() * gradient).cwiseQuotient(curvatures.tail(count)));
}

Vector natural_scale(const Terrain& terrain, const Point& point) {
  Vector scale;
  if (point.has(Need::hessian)) {
    const Vector lengths = terrain.lengths(point.x);
    const Vector bend = (lengths.array() > 0).select(point.gradient.cwiseQuotient(lengths), 0);
    scale = point.hessian.diagonal().cwiseAbs().cwiseMax(bend.cwiseAbs()).cwiseSqrt();
    // Variables with little curvature of their own, as in x*y, are scaled by their coupling.
    const Vector own = scale;
    for (Index i = 0; i < scale.size(); ++i) {
      for (Index j = 0; j < scale.size(); ++j) {
        const double coupling = std::abs(point.hessian(i, j));
        if (own(i) == 0 && own(j) > 0) scale(i) = std::max(scale(i), coupling / own(j));
      }
    }
  } else {
    scale = column_norms(point.factor);
  }

  if ((scale.array() > 1e-300).all()) return scale;

  // What is left gets the weight of the heaviest variable.
  const Vector sizes = terrain.positive_lengths(point.x);
  double weight = scale.cwiseProduct(sizes).maxCoeff();
  if (!(weight > 0 && std::isfinite(weight))) weight = 1;
  return (scale.array() > 1e-300).select(scale, weight * sizes.cwiseInverse());
}

QuadraticModel dense_model(const Terrain& terrain, const Point& point, Vector scale,
                           const std::vector<Index>& free) {
  const bool exact = point.has(Need::hessian);
  const Matrix& curvature = exact ? point.hessian : point.factor;
  QuadraticModel model{.scale = std::move(scale)};
  std::vector<Index> live;
  for (const Index i : free) {
    const bool responds = point.gradient(i) != 0 || (curvature.col(i).array().abs() > 1e-300).any();
    (responds ? live : model.dead).push_back(i);
  }

  const Vector units = model.scale(live).cwiseInverse();
  Spectrum spectrum;
  double relative_resolution =
      std::pow(terrain.traits().gradient_is_estimated ? kEstimatedResolution : kExactResolution, 2);
  if (exact) {
    spectrum = symmetric_spectrum(units.asDiagonal() * curvature(live, live) * units.asDiagonal());
    relative_resolution = terrain.traits().has_hessian
                              ? 8 * kEpsilon * static_cast<double>(live.size())
                              : terrain.nudge();
  } else {
    spectrum = factor_spectrum(curvature(Eigen::all, live) * units.asDiagonal());
  }
  model.directions = Matrix::Zero(point.x.size(), std::ssize(live));
  model.directions(live, Eigen::all) = units.asDiagonal() * spectrum.vectors;
  model.curvatures = std::move(spectrum.values);
  model.slopes = model.directions.transpose() * point.gradient;
  model.resolution = relative_resolution * largest_size(model.curvatures);
  return model;
}

QuadraticModel krylov_model(Terrain& terrain, const Point& point) {
  const Index size = point.x.size();
  constexpr Index kMostCells = 6'000'000;
  const Index most = std::min(size, std::clamp<Index>(kMostCells / size, 6, 40));
  const Vector sizes = terrain.positive_lengths(point.x);
  Vector units = Vector::Zero(size);
  for (const Index i : terrain.free_variables(point)) units(i) = sizes(i);

  // The first half of the basis grows from the gradient. The second grows from a random vector,
  // to find negative curvature where the gradient has no component.
  Random random(size);
  Matrix basis(size, most);
  Matrix reduced = Matrix::Zero(most, most);
  Vector next = units.cwiseProduct(point.gradient);
  Index count = 0;
  for (bool exhausted = false; count < most;) {
    if (exhausted || count == most / 2) {
      for (Index i = 0; i < size; ++i) next(i) = units(i) > 0 ? random.uniform(-1, 1) : 0;
    }
    const double length = next.norm();
    const auto known = basis.leftCols(count);
    for (int repeat = 0; repeat < 2; ++repeat) next -= known * (known.transpose() * next);
    if (!(next.norm() > 1e-6 * length)) {
      if (exhausted) break;
      exhausted = true;
      continue;
    }
    exhausted = false;
    basis.col(count) = next.normalized();
    const double nudge = terrain.nudge() / basis.col(count).cwiseAbs().maxCoeff();
    next = terrain.curvature_along(point, nudge * units.cwiseProduct(basis.col(count)));
    next = units.cwiseProduct(next) / nudge;
    ++count;
    reduced.row(count - 1).head(count) = next.transpose() * basis.leftCols(count);
  }

  Spectrum spectrum =
      symmetric_spectrum(reduced.topLeftCorner(count, count).selfadjointView<Eigen::Lower>());
  QuadraticModel model{.scale = sizes.cwiseInverse()};
  model.directions = units.asDiagonal() * (basis.leftCols(count) * spectrum.vectors);
  model.curvatures = std::move(spectrum.values);
  model.slopes = model.directions.transpose() * point.gradient;
  model.resolution = terrain.nudge() * largest_size(model.curvatures);
  return model;
}

double predicted_change(const Point& point, const Vector& step) {
  const double bend = point.has(Need::hessian) ? step.dot(point.hessian * step)
                                               : point.factor.lazyProduct(step).squaredNorm();
  return point.gradient.dot(step) + bend / 2;
}

}  // namespace talweg
