// Times Ceres's Solve on Gauss1 with automatic derivatives, and on the shapes with analytic ones.
#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "fits/job.hpp"

namespace {

using bench::Json;
using bench::Rows;

// A residual block for each row is several times slower.
constexpr std::size_t kBlockRows = 512;

struct Gauss1Residuals {
  template <class T>
  bool operator()(const T* b, T* residuals) const {
    using std::exp;
    const T first_scale = 1.0 / b[4], second_scale = 1.0 / b[7];
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double x = rows.x[i];
      const T first = (x - b[3]) * first_scale, second = (x - b[6]) * second_scale;
      residuals[i] = b[0] * exp(b[1] * -x) + b[2] * exp(-(first * first)) +
                     b[5] * exp(-(second * second)) - rows.y[i];
    }
    return true;
  }

  Rows rows;
};

template <class Model>
class AnalyticCost : public ceres::CostFunction {
 public:
  explicit AnalyticCost(Rows rows) : rows_(rows) {
    set_num_residuals(static_cast<int>(rows.count));
    mutable_parameter_block_sizes()->push_back(Model::kParameters);
  }

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    const bench::Curve<Model> curve(blocks[0]);
    if (jacobians == nullptr || jacobians[0] == nullptr) {
      curve.residuals(rows_, residuals);
    } else {
      curve.template residuals_and_jacobian<Model::kParameters, 1>(rows_, residuals, jacobians[0]);
    }
    return true;
  }

 private:
  Rows rows_;
};

/// The problem that is given the result owns it.
ceres::CostFunction* new_cost(const std::string& model, Rows rows) {
  if (model == "Gauss1") {
    return new ceres::AutoDiffCostFunction<Gauss1Residuals, ceres::DYNAMIC, 8>(
        new Gauss1Residuals{rows}, static_cast<int>(rows.count));
  }
  return bench::with_shape(model, [&]<class Model>(Model) -> ceres::CostFunction* {
    return new AnalyticCost<Model>(rows);
  });
}

/// QR, Schur and CGNR were slower, as was scaling the Jacobian; sparse Cholesky was no faster.
ceres::Solver::Options fastest_options(const bench::FitJob& fit) {
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_NORMAL_CHOLESKY;
  options.jacobi_scaling = false;
  options.num_threads = fit.threads;
  options.function_tolerance = fit.tolerance;
  options.gradient_tolerance = options.parameter_tolerance = 0;
  options.logging_type = ceres::SILENT;
  return options;
}

Json run(const Json& job) {
  const bench::FitJob fit(job);
  const ceres::Solver::Options options = fastest_options(fit);

  std::vector<double> parameters = fit.start;
  ceres::Problem problem;
  for (std::size_t first = 0; first < fit.x.size(); first += kBlockRows) {
    problem.AddResidualBlock(new_cost(job.at("model"), fit.rows().part(first, kBlockRows)), nullptr,
                             parameters.data());
  }

  const std::vector<double> seconds = bench::time_repeats(job, [&] {
    std::ranges::copy(fit.start, parameters.begin());
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem, &summary);
    if (!summary.IsSolutionUsable()) throw std::runtime_error(summary.message);
  });
  return {{"seconds", seconds}, {"parameters", parameters}};
}

}  // namespace

int main() {
  bench::keep_freed_pages();
  return bench::answer_job(run);
}
