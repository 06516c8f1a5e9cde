// Times Ceres's TinySolver on many peaks of 100 points, with analytic derivatives.
#include <ceres/tiny_solver.h>

#include <stdexcept>
#include <vector>

#include "fits/job.hpp"

namespace {

using bench::Json;

struct PeakResiduals {
  using Scalar = double;
  enum { NUM_RESIDUALS = 100, NUM_PARAMETERS = bench::Peak::kParameters };

  bool operator()(const double* parameters, double* residuals, double* jacobian) const {
    const bench::Curve<bench::Peak> curve(parameters);
    const bench::Rows rows{x, y, NUM_RESIDUALS};
    if (jacobian == nullptr) {
      curve.residuals(rows, residuals);
    } else {
      curve.residuals_and_jacobian<1, NUM_RESIDUALS>(rows, residuals, jacobian);
    }
    return true;
  }

  const double* x;
  const double* y;
};

Json run(const Json& job) {
  const bench::FitJob fit(job);  // Its y holds one series after another.
  const std::size_t points = fit.x.size();
  if (points != PeakResiduals::NUM_RESIDUALS) throw std::invalid_argument("x needs 100 points");
  const std::size_t count = fit.y.size() / points;
  const double noise = job.at("noise");

  std::vector<double> found(count * PeakResiduals::NUM_PARAMETERS);
  const std::vector<double> seconds = bench::time_repeats(job, [&] {
#pragma omp parallel for num_threads(fit.threads) schedule(dynamic, 256)
    for (std::size_t series = 0; series < count; ++series) {
      ceres::TinySolver<PeakResiduals> solver;
      // TinySolver's tolerance is absolute.
      solver.options.function_tolerance = fit.tolerance * points * noise * noise;
      Eigen::Vector3d parameters(fit.start.data());
      solver.Solve({fit.x.data(), &fit.y[series * points]}, &parameters);
      Eigen::Vector3d::Map(&found[series * parameters.size()]) = parameters;
    }
  });
  return {{"seconds", seconds}, {"parameters", found}};
}

}  // namespace

int main() { return bench::answer_job(run); }
