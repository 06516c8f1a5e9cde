// Times talweg::least_squares on a pose graph. Three more residuals hold the first pose at zero.
#include "sparse/pose_graph.hpp"
#include "talweg/functions.hpp"

namespace {

bench::Json run(const bench::Json& job) {
  const std::vector<bench::PoseEdge> edges = bench::pose_edges(job);
  const std::vector<double> start = job.at("start");
  const auto residuals = [&](const auto& poses) {
    using Number = std::remove_cvref_t<decltype(poses[0])>;
    std::vector<Number> all(3 * edges.size() + 3);
    for (std::size_t k = 0; k < edges.size(); ++k)
      edges[k](&poses[3 * edges[k].from], &poses[3 * edges[k].to], &all[3 * k]);
    for (std::size_t j = 0; j < 3; ++j)
      all[3 * edges.size() + j] = edges[0].weights.at(j) * poses[j];
    return all;
  };
  talweg::FitResult result;
  const std::vector<double> seconds =
      bench::time_repeats(job, [&] { result = talweg::least_squares(residuals, start); });
  return {{"seconds", seconds},
          {"rss", result.rss},
          {"status", to_string(result.status)},
          {"message", result.message},
          {"iterations", result.iterations}};
}

}  // namespace

int main() { return bench::answer_job(run); }
