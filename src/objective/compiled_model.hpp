// The kernel's programs for one model and loss, compiled on first use. Threads may share one.
#pragma once

#include <array>
#include <mutex>

#include "model/loss.hpp"
#include "objective/element_sum.hpp"
#include "objective/objective.hpp"
#include "objective/quadrature.hpp"
#include "rows/row_set.hpp"
#include "support/lazy.hpp"
#include "support/linear_algebra.hpp"

namespace talweg {

class CompiledModel {
 public:
  /// The terms are in a copy of the model's graph. The derivatives are by the parameters that are
  /// `varied`, or by all if that is empty; the others are only inputs. Those of a sparse model are
  /// by the few inputs that a row has: its pooled parameters, part by part, or a function's value.
  CompiledModel(const Model& model, Graph graph, const LossTerms& terms,
                const std::vector<bool>& varied = {});

  enum class Order { value, first, second };

  /// Its outputs are laid out for sum_rows. The plain ones are the loss, if that is not the
  /// squared residual, LossTerms::term_sizes if there are any, and the Hessian's entries beyond
  /// J'J.
  struct Pass {
    Program program;
    Index plain_count = 0;
    std::vector<std::pair<Index, Index>> hessian_entries;
  };

  [[nodiscard]] const Pass& pass(Order order, Program::Form form) const;

  /// For a gathered model. Its sums are the loss, and LossTerms::term_sizes if there are any.
  [[nodiscard]] const ElementProgram& element(Need need, Program::Form form) const;

  /// What a program of this order takes: x, and the inputs for any integrals.
  [[nodiscard]] Vector inputs(const Vector& x, Order order) const;

  /// Which form of the programs a run uses, and how often it had to repeat a pass in the other.
  struct Caller {
    Program::Form form = Program::Form::fast;
    std::int64_t repeats = 0;
  };

  /// One pass, repeated in the exact form if the fast one is not finite.
  [[nodiscard]] RowSums sum(const RowSet& rows, const Vector& x, Order order,
                            SumRequest::Square square, Caller& caller) const;

  [[nodiscard]] double summed_loss(const RowSums& sums) const {
    return is_least_squares() ? sums.squares / 2 : sums.plain(0);
  }

  /// What differences of the mean loss are shares of. A log-likelihood has no natural zero, and it
  /// changes by half the share by which a mean square does.
  [[nodiscard]] double scale_of(double loss) const { return is_general() ? 0.5 : loss; }
  /// Whether a is lower than b by more than that share. A negative one lets it be higher.
  [[nodiscard]] bool is_lower(double a, double b, double share) const {
    return std::isinf(b) ? a < b : a < b - share * scale_of(b);
  }

  [[nodiscard]] const Program& magnitude() const { return magnitude_; }
  /// Its output bounds the rounding error of a row's residual, in units of epsilon.
  [[nodiscard]] const Program& rounding() const;
  /// Null without differential equations.
  [[nodiscard]] const OdeSystem* equations() const { return equations_.get(); }
  /// Its output is the error of a row's residual in the fast form of their solution.
  [[nodiscard]] const Program& integration_error() const;

  [[nodiscard]] Index size() const { return std::ssize(partials_); }
  [[nodiscard]] bool is_least_squares() const { return !terms_.loss; }
  [[nodiscard]] bool is_general() const { return terms_.term_sizes.has_value(); }
  [[nodiscard]] bool is_linear() const { return linear_; }  ///< Of the predictor.
  [[nodiscard]] bool may_have_kinks() const { return kinks_; }
  [[nodiscard]] SlopeSource slope_source() const { return slope_source_; }
  [[nodiscard]] bool has_hessian() const { return has_hessian_; }

 private:
  [[nodiscard]] Pass build(Order order, Program::Form form) const;
  [[nodiscard]] ElementProgram build_element(Need need, Program::Form form) const;
  /// Row i of the Hessian's lower triangle, beyond J'J.
  [[nodiscard]] std::vector<NodeId> beyond_gauss_newton(Index i) const;

  mutable std::mutex graph_mutex_;
  mutable Graph graph_;
  std::shared_ptr<const OdeSystem> equations_;
  LossTerms terms_;
  std::vector<std::size_t> variables_;
  std::vector<NodeId> partials_;
  SlopeSource slope_source_;
  bool has_hessian_;
  bool linear_;
  bool kinks_;
  Program magnitude_;
  std::vector<Integral> integrals_;
  std::array<Lazy<Quadrature>, 3> quadratures_;
  Lazy<Program> rounding_;
  Lazy<Program> integration_error_;
  std::array<std::array<Lazy<Pass>, 2>, 3> passes_;
  std::array<std::array<Lazy<ElementProgram>, 2>, 4> elements_;
};

}  // namespace talweg
