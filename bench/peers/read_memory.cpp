// Times the least that a pass over two columns must do: read them, here in a vectorised sum.
#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "columns.hpp"
#include "program.hpp"

namespace {

using bench::Json;

constexpr std::size_t kBlockRows = 1 << 16;

double sum_of(const std::vector<double>& x, const std::vector<double>& y) {
  double sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
  for (std::size_t first = 0; first < x.size(); first += kBlockRows) {
    const auto rows = static_cast<Eigen::Index>(std::min(kBlockRows, x.size() - first));
    sum += (Eigen::ArrayXd::Map(&x[first], rows) + Eigen::ArrayXd::Map(&y[first], rows)).sum();
  }
  return sum;
}

Json run(const Json& job) {
  const std::vector<double> x = bench::read_doubles(job.at("columns").at("x"));
  const std::vector<double> y = bench::read_doubles(job.at("columns").at("y"));
  double sum = 0;
  const auto seconds = bench::time_repeats(job, [&] { sum = sum_of(x, y); });
  return {{"seconds", seconds}, {"sum", sum}};
}

}  // namespace

int main() { return bench::answer_job(run); }
