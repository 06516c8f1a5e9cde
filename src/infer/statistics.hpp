// How well a model fits: the RSS, R^2, the deviance, AIC and BIC.
#pragma once

#include "objective/problem.hpp"

namespace talweg {

/// What the statistics need to know of the response.
struct ResponseSums {
  std::size_t rows = 0;
  double weight = 0;  ///< The sum of 1/sigma^2, by which the next two are weighted.
  double mean = 0;
  double squares = 0;  ///< About the mean.
  double log_sigmas = 0;
  double saturated_loss = 0;  ///< These two are as in Likelihood.
  double omitted_terms = 0;

  void merge(const ResponseSums& other);
};

/// It is compiled once for all the groups, and threads may share it.
class ResponseProgram {
 public:
  explicit ResponseProgram(const Problem& problem);

  [[nodiscard]] ResponseSums sum(const RowSet& rows) const;

 private:
  std::size_t response_column_;
  Program program_;
};

/// The RSS at the end of a run on these rows. It takes a pass, unless it is what was minimised.
double residual_squares(const Problem& problem, const RowSet& rows, Run& run);

/// Fills in the rest from the result's objective and RSS, for `rank` estimated parameters.
void add_statistics(FitResult& result, const Problem& problem, const ResponseSums& response,
                    Index rank);

}  // namespace talweg
