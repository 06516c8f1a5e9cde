#include "model/policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/memory.hpp"

namespace talweg {
namespace {

double standard_errors_left(const PolicyInputs& problem) {
  // Four digits of the error are two more than a report shows.
  constexpr double kWithoutMeaning = 1e-4;
  // A function's own rounding is unknown, and central differences keep about ten digits.
  constexpr double kOfSuppliedSlopes = 1e-10;
  constexpr double kOfDifferences = 1e-7;
  if (problem.is_one_of_many || problem.has_equations || problem.rows >= kManyRows)
    return kWithoutMeaning;
  if (problem.slope_source == SlopeSource::formula) return 0;
  return problem.slope_source == SlopeSource::supplied ? kOfSuppliedSlopes : kOfDifferences;
}

std::size_t early_rows(const PolicyInputs& problem) {
  constexpr std::size_t kLeastSample = 8192;  // A chunk of the kernel for each of two threads.
  constexpr std::size_t kRowsPerParameter = 100;
  // A descent on the sample is to cost no more than a pass or two over all the rows.
  constexpr std::size_t kRowsPerSampledRow = 6;
  const std::size_t sample = std::max(kLeastSample, kRowsPerParameter * problem.parameters);
  const bool pays = problem.rows >= std::max(kManyRows, kRowsPerSampledRow * sample);
  return problem.sample_may_help && pays ? sample : 0;
}

}  // namespace

void require_dense_memory(Index unknowns) {
  // Two points' curvatures, a decomposition, the covariance, the correlations, and their copies.
  constexpr double kMatrices = 16;
  const auto size = static_cast<double>(unknowns);
  require_memory(kMatrices * sizeof(double) * size * size,
                 fmt::format("a dense matrix of {} unknowns", unknowns));
}

Policy choose_policy(const PolicyInputs& problem) {
  constexpr std::size_t kSearchRowsPerParameter = 30;
  // Only a formula can be read for starting values, or run on a copy of some rows.
  const bool is_formula = problem.slope_source == SlopeSource::formula;
  return {.standard_errors_left = standard_errors_left(problem),
          .spares_probes = problem.is_one_of_many || !is_formula || problem.has_equations ||
                           problem.rows >= kCostlyRows,
          .search_rows =
              is_formula ? std::max(kSearchRows, kSearchRowsPerParameter * problem.parameters) : 0,
          .early_rows = is_formula ? early_rows(problem) : 0};
}

}  // namespace talweg
