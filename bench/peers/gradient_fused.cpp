// Times a loop written for Gauss1 alone: half the mean square and its gradient in one SIMD pass,
// with the exp that Talweg's kernel uses.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "columns.hpp"
#include "program.hpp"

namespace {

namespace hn = hwy::HWY_NAMESPACE;
using bench::Json;
using Tag = hn::ScalableTag<double>;
using Vec = hn::Vec<Tag>;

constexpr std::size_t kBlockRows = 8000;  // Whole vectors of any width.
constexpr std::size_t kSums = 9;          // One for each parameter, then the squares.

Vec all(double value) { return hn::Set(Tag(), value); }

/// Factors that depend only on the parameters are left to the caller.
HWY_FLATTEN void add_block(const double* xs, const double* ys, const double* b, double* totals) {
  const Vec heights[] = {all(b[0]), all(b[2]), all(b[5])};
  const Vec rate = all(-b[1]);
  const Vec centres[] = {all(b[3]), all(b[6])};
  const Vec curvatures[] = {all(-1 / (b[4] * b[4])), all(-1 / (b[7] * b[7]))};
  Vec sums[kSums];
  for (Vec& sum : sums) sum = all(0);

  for (std::size_t i = 0; i < kBlockRows; i += hn::Lanes(Tag())) {
    const Vec x = hn::LoadU(Tag(), xs + i);
    const Vec offsets[] = {x - centres[0], x - centres[1]};
    const Vec squares[] = {offsets[0] * offsets[0], offsets[1] * offsets[1]};
    const Vec terms[] = {hn::Exp(Tag(), rate * x), hn::Exp(Tag(), curvatures[0] * squares[0]),
                         hn::Exp(Tag(), curvatures[1] * squares[1])};
    Vec residual = hn::Neg(hn::LoadU(Tag(), ys + i));
    for (int term = 0; term < 3; ++term)
      residual = hn::MulAdd(heights[term], terms[term], residual);

    const Vec decay = residual * terms[0];
    sums[0] += decay;
    sums[1] = hn::MulAdd(decay, x, sums[1]);
    for (int peak = 0; peak < 2; ++peak) {
      const Vec bell = residual * terms[1 + peak];
      Vec* own = sums + 2 + 3 * peak;
      own[0] += bell;
      own[1] = hn::MulAdd(bell, offsets[peak], own[1]);
      own[2] = hn::MulAdd(bell, squares[peak], own[2]);
    }
    sums[8] = hn::MulAdd(residual, residual, sums[8]);
  }
  for (std::size_t j = 0; j < kSums; ++j) totals[j] += hn::GetLane(hn::SumOfLanes(Tag(), sums[j]));
}

/// The gradient, then the objective.
std::array<double, kSums> pass(const std::vector<double>& x, const std::vector<double>& y,
                               const std::vector<double>& b) {
  std::array<double, kSums> result{};
  double* sums = result.data();
#pragma omp parallel for schedule(dynamic) reduction(+ : sums[:kSums])
  for (std::size_t first = 0; first < x.size(); first += kBlockRows) {
    add_block(&x[first], &y[first], b.data(), sums);
  }
  sums[1] *= -b[0];
  for (const int height : {2, 5}) {
    const double width = b[height + 2];
    sums[height + 1] *= 2 * b[height] / (width * width);
    sums[height + 2] *= 2 * b[height] / (width * width * width);
  }
  sums[8] /= 2;
  for (double& sum : result) sum /= static_cast<double>(x.size());
  return result;
}

Json run(const Json& job) {
  const std::vector<double> x = bench::read_doubles(job.at("columns").at("x"));
  const std::vector<double> y = bench::read_doubles(job.at("columns").at("y"));
  if (x.size() % kBlockRows != 0) throw std::invalid_argument("the rows must fill whole blocks");
  const std::vector<double> point = job.at("point");
  std::array<double, kSums> result{};
  const auto seconds = bench::time_repeats(job, [&] { result = pass(x, y, point); });
  return {{"seconds", seconds},
          {"gradient", std::vector(result.begin(), result.end() - 1)},
          {"objective", result.back()},
          {"target", hwy::TargetName(HWY_TARGET)}};
}

}  // namespace

int main() { return bench::answer_job(run); }
