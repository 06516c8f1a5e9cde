// Draws values for nonlinear parameters: picks a plausible value at a route's site, and undoes the
// operations between there and the parameter.
#pragma once

#include <vector>

#include "kernel/program.hpp"
#include "model/model.hpp"
#include "objective/box.hpp"
#include "start/periodogram.hpp"
#include "start/routes.hpp"
#include "support/random.hpp"

namespace talweg {

class Sampler {
 public:
  /// `rows` are those of the search, and `many_rows` a larger set in which to look for frequencies.
  Sampler(const Model& model, const std::vector<bool>& drawn, const Rows& rows,
          const Rows& many_rows, const Box& box);

  /// Draws the `chosen` parameters of x anew, given the others. Threads may call it together.
  void redraw(Vector& x, const std::vector<bool>& chosen, Random& random) const;

  /// Steers later draws to the rows and frequencies that the model at x leaves unexplained. If the
  /// model is not `fitted` there, all of the response is.
  void focus(const Vector& x, bool fitted);

  /// Whether x has a frequency beyond the Nyquist limit.
  [[nodiscard]] bool is_aliased(const Vector& x) const;

 private:
  struct Way {
    Route route;
    Program siblings;                 ///< The sibling of each link, or 1, and then `beside`.
    bool is_seldom_negative = false;  ///< As a frequency or a rate constant is.
    FrequencyLimits limits;
    /// In cycles over the range of the few rows in `probe_`, which may lack the first and last
    /// times.
    std::vector<double> cycles;
  };
  struct Unknown {
    std::size_t parameter;
    std::vector<Way> ways;
  };

  [[nodiscard]] static Matrix siblings_on(const Way& way, const Rows& rows, const Vector& x);
  [[nodiscard]] Vector profile(const Way& way, const Matrix& siblings) const;
  [[nodiscard]] double undo(const Way& way, const Vector& siblings, double value) const;
  [[nodiscard]] double draw(const Way& way, const Vector& x, Random& random) const;
  [[nodiscard]] double draw_position(const Way& way, const Vector& x, Random& random) const;
  [[nodiscard]] double draw_size(const Way& way, const Matrix& siblings, const Vector& shape,
                                 Random& random) const;
  [[nodiscard]] std::vector<double> residuals(const Rows& rows, const Vector& x, bool fitted) const;

  Graph graph_;
  const Rows& rows_;
  const Rows& many_rows_;
  const Box& box_;
  RowSubset probe_;  ///< A few rows that show the range of each term.
  Program residual_;
  Program response_;
  std::vector<Unknown> unknowns_;
  std::vector<double> row_weights_;  ///< Cumulative weights of the rows.
};

}  // namespace talweg
