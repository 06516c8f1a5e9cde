#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "talweg/base.hpp"
#include "talweg/figure.hpp"
#include "talweg/options.hpp"
#include "talweg/scheme.hpp"

namespace talweg {

enum class Status { converged, step_limit, stalled, diverged, unbounded, interrupted };

/// How a given learning rate behaved.
enum class Pace { too_small, good, oscillating, diverging };

struct Iterate {
  double objective;
  double gradient_norm;
  std::vector<double> parameters;
};

/// Passes over the function or the data. One pass counts once, whichever derivatives it returns.
struct Work {
  std::int64_t evaluations = 0;
  std::int64_t hessians = 0;  ///< How many of the evaluations included the Hessian.

  Work& operator+=(const Work& other) {
    evaluations += other.evaluations;
    hessians += other.hessians;
    return *this;
  }
};

/// One descent from one start.
struct Run {
  Status status = Status::stalled;
  std::string message;  ///< Why it stopped, and what to try next.
  std::vector<double> parameters;
  double objective = 0;
  Method method = Method::automatic;
  std::optional<double> rate;
  std::optional<Pace> pace;  ///< Present with `rate`.
  std::int64_t iterations = 0;
  Work work;
  std::vector<Iterate> history;  ///< The start and each step, under `Options::history`.

  /// For a fit: R, column by column, such that R'R is the Gauss-Newton Hessian here. May be empty.
  std::vector<double> factor;

  [[nodiscard]] bool converged() const { return status == Status::converged; }
};

/// The lowest point of a basin that a global search met.
struct Minimum {
  std::vector<double> parameters;
  double objective;
  std::int64_t times_reached;
};

struct Seconds {
  double read = 0;
  double solve = 0;
};

/// The best run, with the work of all runs.
struct TALWEG_API Result : Run {
  std::vector<std::string> names;  ///< Of `parameters`, in the order of the formula.
  std::vector<std::string> at_bound;
  std::vector<Run> runs;               ///< Every run of a comparison.
  std::vector<Minimum> minima;         ///< From a global search, lowest first.
  std::vector<std::string> notes;      ///< Anything else that the user should know.
  Scheme derivatives = Scheme::exact;  ///< `central` for a function of plain doubles.
  Seconds seconds;
  Figure figure;  ///< Under `Options::figure`.

  /// The value of a parameter. Throws InputError for an unknown name.
  [[nodiscard]] double operator[](std::string_view name) const;
};

/// The objective is half the mean squared residual, as for a fit.
struct SquaresResult : Result {
  double rss = 0;
  std::vector<double> residuals;
  std::vector<double> standard_errors;  ///< From the scatter; NaN where there is none.
  /// The inverse of J'J, not yet multiplied by any variance. Empty unless converged.
  std::vector<std::vector<double>> inverse_information;
};

TALWEG_API std::string_view to_string(Status status);
TALWEG_API std::string_view to_string(Pace pace);

/// The report that the command prints.
TALWEG_API std::ostream& operator<<(std::ostream& out, const Result& result);
TALWEG_API std::string to_json(const Result& result);
/// The steps of every run as CSV.
TALWEG_API std::string history_csv(const Result& result);

}  // namespace talweg
