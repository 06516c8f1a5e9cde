// A sum of elements, each of which depends on a few of many variables (Griewank and Toint, 1982).
// Elements of one form are the rows of one pass on the kernel, which gathers their variables a
// block at a time. Their derivatives are then added into a gradient and a sparse matrix, in the
// order of the rows.
#pragma once

#include <mutex>

#include "kernel/program.hpp"
#include "objective/objective.hpp"
#include "support/lazy.hpp"

namespace talweg {

/// Elements of one form.
struct Elements {
  /// On a row, it stands for the variable `first_variable` + the label of its part.
  struct Input {
    std::size_t parameter;  ///< Of the graph.
    SparseIndex first_variable = 0;
  };
  /// Inputs whose variables are always in one node of the pattern.
  struct Part {
    std::vector<Input> inputs;
    /// For each row. If there are none the label is 0, and the inputs are not gathered.
    std::vector<SparseIndex> labels;

    [[nodiscard]] SparseIndex label(std::size_t row) const {
      return labels.empty() ? 0 : labels[row];
    }
  };

  Rows rows;  ///< In memory. The gathered inputs follow its columns, in their order.
  std::vector<Part> parts;

  /// Of all the inputs, part by part.
  [[nodiscard]] std::vector<std::size_t> parameters() const;
  /// Some of the rows with their gathered columns, whose cells are kept in `space`.
  [[nodiscard]] Rows gather(std::span<const double> x, std::size_t first, std::size_t count,
                            std::vector<double>& space) const;
};

/// Its outputs are terms that are only summed, then perhaps the slope by each input, and then the
/// curvature for some pairs of inputs, each with the later one first.
struct ElementProgram {
  Program program;
  Index sum_count = 0;
  std::vector<Edge> entries;
};

struct SparseSums {
  Vector plain;
  Vector gradient;
  std::optional<SparseMatrix> curvature;
};

/// Threads may share one.
class ElementSum {
 public:
  /// `nodes` has no edges yet. A variable beyond those that it has is a constant.
  ElementSum(std::vector<Elements> forms, SparsePattern nodes)
      : forms_(std::move(forms)), nodes_(std::move(nodes)) {}

  [[nodiscard]] const std::vector<Elements>& forms() const { return forms_; }

  enum class Order { value, gradient, curvature };
  static Order order_for(Need need) {
    if (need == Need::value) return Order::value;
    return need == Need::gradient ? Order::gradient : Order::curvature;
  }

  /// With a program for each form, all with as many sums. Every result is multiplied by `factor`.
  [[nodiscard]] SparseSums sum(std::span<const ElementProgram* const> programs, Order order,
                               std::span<const double> x, double factor = 1) const;

  /// The rows on which the arithmetic underflows or overflows. The vector code does not show it.
  [[nodiscard]] std::size_t count_saturated(std::span<const ElementProgram* const> programs,
                                            std::span<const double> x) const;

  /// Where the block of two parts begins, on one row.
  struct Place {
    Index first;
    /// Of the panel. It is negative if the later part has the columns, and 0 if the two are in one
    /// node or one is constant.
    SparseIndex height;
  };
  struct Assembly {
    std::shared_ptr<const SparseLayout> layout;
    /// For each form, for each pair of parts in the order of a lower triangle, for each row.
    std::vector<std::vector<std::vector<Place>>> places;
  };

 private:
  [[nodiscard]] Assembly plan_assembly() const;

  std::vector<Elements> forms_;
  SparsePattern nodes_;
  mutable std::mutex mutex_;
  Lazy<Assembly> assembly_;
};

}  // namespace talweg
