// Times Ceres's GradientProblemSolver with L-BFGS.
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>

#include <vector>

#include "lbfgs/timing.hpp"

namespace {

class Function : public ceres::FirstOrderFunction {
 public:
  explicit Function(bench::Descent& descent) : descent_(descent) {}

  bool Evaluate(const double* x, double* cost, double* gradient) const override {
    if (gradient == nullptr) unused_.resize(descent_.x.size());
    *cost = descent_.evaluate(x, gradient != nullptr ? gradient : unused_.data());
    return true;
  }
  int NumParameters() const override { return static_cast<int>(descent_.x.size()); }

 private:
  bench::Descent& descent_;
  mutable std::vector<double> unused_;
};

class StopAtTarget : public ceres::IterationCallback {
 public:
  explicit StopAtTarget(double target) : target_(target) {}

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& step) override {
    return step.cost <= target_ ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }

 private:
  double target_;
};

void solve(bench::Descent& descent) {
  StopAtTarget stop(descent.target);
  ceres::GradientProblemSolver::Options options;
  options.max_num_iterations = 100'000;
  options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = 0;
  options.logging_type = ceres::SILENT;
  options.callbacks.push_back(&stop);
  if (descent.pairs > 0) options.max_lbfgs_rank = descent.pairs;
  options.use_approximate_eigenvalue_bfgs_scaling = descent.pairs > 0;

  const ceres::GradientProblem problem(new Function(descent));  // Takes ownership.
  ceres::GradientProblemSolver::Summary summary;
  ceres::Solve(options, problem, descent.x.data(), &summary);
}

}  // namespace

int main() { return bench::answer_descent_job(solve); }
