#pragma once

#include <functional>

#include "fit/uncertainty.hpp"

namespace talweg {

struct Estimate {
  Result result;
  Uncertainty uncertainty;
  double loss_scale;
};

Estimate estimate_with_errors(const Problem& given, const RowSet& rows);

/// The estimate, errors and statistics for one set of rows. Fixed parameters are not yet added.
FitResult fit_rows(const Problem& given, const RowSet& rows);

/// If the user gave the huber or cauchy loss no scale, finds one from the residuals, refitting with
/// `refit` until it settles. Returns the problem with that scale.
Problem settle_loss_scale(
    const Problem& problem, const Joint& joint, Result& result,
    const std::function<Result(const Problem&, const Vector& from, bool first)>& refit);

}  // namespace talweg
