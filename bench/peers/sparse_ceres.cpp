// Times Ceres's Solve on a bundle adjustment or a pose graph, with automatic derivatives.
#include <ceres/ceres.h>
#include <ceres/rotation.h>

#include <stdexcept>
#include <string>

#include "sparse/pose_graph.hpp"

namespace {

using bench::Json;

constexpr int kCameraSize = 9;  // A rotation vector, a shift, a focal length and two distortions.

struct Sighting {
  template <class T>
  bool operator()(const T* camera, const T* point, T* residuals) const {
    std::array<T, 3> p;
    ceres::AngleAxisRotatePoint(camera, point, p.data());
    const T depth = p[2] + camera[5];
    const T x = -(p[0] + camera[3]) / depth;
    const T y = -(p[1] + camera[4]) / depth;
    const T r2 = x * x + y * y;
    const T lens = camera[6] * (1.0 + r2 * (camera[7] + camera[8] * r2));
    residuals[0] = lens * x - u;
    residuals[1] = lens * y - v;
    return true;
  }

  double u;
  double v;
};

/// The cameras' values come first.
void add_bundle(const Json& job, std::vector<double>& values, ceres::Problem& problem,
                ceres::Solver::Options& options) {
  double* points = values.data() + kCameraSize * job.at("cameras").get<std::size_t>();
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  for (const Json& row : job.at("sightings")) {
    double* camera = values.data() + kCameraSize * row[0].get<std::size_t>();
    double* point = points + 3 * row[1].get<std::size_t>();
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<Sighting, 2, kCameraSize, 3>(new Sighting{row[2], row[3]}),
        nullptr, camera, point);
    options.linear_solver_ordering->AddElementToGroup(point, 0);
    options.linear_solver_ordering->AddElementToGroup(camera, 1);
  }
}

void add_poses(const Json& job, std::vector<double>& values, ceres::Problem& problem) {
  for (const bench::PoseEdge& edge : bench::pose_edges(job)) {
    problem.AddResidualBlock(
        new ceres::AutoDiffCostFunction<bench::PoseEdge, 3, 3, 3>(new bench::PoseEdge(edge)),
        nullptr, &values[3 * edge.from], &values[3 * edge.to]);
  }
  problem.SetParameterBlockConstant(values.data());
}

Json run(const Json& job) {
  ceres::Solver::Options options;
  const Json& setup = job.at("setup");
  if (!ceres::StringToLinearSolverType(setup.at("solver"), &options.linear_solver_type) ||
      !ceres::StringToSparseLinearAlgebraLibraryType(setup.value("library", "SUITE_SPARSE"),
                                                     &options.sparse_linear_algebra_library_type))
    throw std::runtime_error("Ceres has no such solver");
  options.preconditioner_type = ceres::SCHUR_JACOBI;
  options.initial_trust_region_radius = setup.at("radius");
  options.num_threads = job.at("threads");
  options.max_num_iterations = job.at("steps");
  options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = 0;
  options.logging_type = ceres::SILENT;

  const std::vector<double> start = job.at("start");
  std::vector<double> values = start;
  ceres::Problem problem;
  job.contains("sightings") ? add_bundle(job, values, problem, options)
                            : add_poses(job, values, problem);

  ceres::Solver::Summary summary;
  const std::vector<double> seconds = bench::time_repeats(job, [&] {
    std::ranges::copy(start, values.begin());
    ceres::Solve(options, &problem, &summary);
    if (!summary.IsSolutionUsable()) throw std::runtime_error(summary.message);
  });
  std::vector<double> sums;
  for (const ceres::IterationSummary& step : summary.iterations) sums.push_back(2 * step.cost);
  return {{"seconds", seconds}, {"rss_by_step", sums}};
}

}  // namespace

int main() { return bench::answer_job(run); }
