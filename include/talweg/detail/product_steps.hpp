// The value of a matrix product on the tape, and its step in each sweep, by Eigen's kernels.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstddef>
#include <vector>

#include "talweg/detail/operations.hpp"
#include "talweg/detail/tape.hpp"

namespace talweg::detail {

/// For C = A B. A template only so that a file with no product does not compile the kernels.
template <class Matrix = Eigen::MatrixXd>
class ProductSteps {
 public:
  using View = Eigen::Map<Matrix>;

  /// Valid until the next product is computed or swept on this thread.
  static View value(const ProductEntry& product) {
    View result = scratch(product.left.rows, product.right.columns);
    result.noalias() = values_of(product.left) * values_of(product.right);
    return result;
  }

  /// The adjoint of A gains adjoint(C) B', and that of B gains A' adjoint(C).
  static void back(const ProductEntry& product, double* adjoints) {
    const View of_result = results_in(adjoints, product);
    if (is_zero(of_result)) return;
    if (product.left.varies) {
      View of_left = scratch(product.left.rows, product.left.columns);
      chain_product(of_result, values_of(product.right).transpose(), of_left);
      scatter_add(of_left, product.left, adjoints);
    }
    if (product.right.varies) {
      View of_right = scratch(product.right.rows, product.right.columns);
      chain_product(values_of(product.left).transpose(), of_result, of_right);
      scatter_add(of_right, product.right, adjoints);
    }
  }

  /// The tangent of C, which starts at zero, gains tangent(A) B + A tangent(B).
  static void forward(const ProductEntry& product, double* tangents) {
    View of_result = results_in(tangents, product);
    View term = scratch(of_result.rows(), of_result.cols());
    if (product.left.varies) {
      const View of_left = gather(product.left, tangents);
      if (!is_zero(of_left)) {
        chain_product(of_left, values_of(product.right), term);
        of_result += term;
      }
    }
    if (product.right.varies) {
      const View of_right = gather(product.right, tangents);
      if (!is_zero(of_right)) {
        chain_product(values_of(product.left), of_right, term);
        of_result += term;
      }
    }
  }

 private:
  using Operand = ProductEntry::Operand;

  static View values_of(const Operand& operand) {
    return {Tape::products().values.data() + operand.values_offset, operand.rows, operand.columns};
  }

  static const Slot* slots_of(const Operand& operand) {
    return Tape::products().slots.data() + operand.slots_offset;
  }

  static View results_in(double* derivatives, const ProductEntry& product) {
    return {derivatives + product.first_result, product.left.rows, product.right.columns};
  }

  static bool is_zero(const View& matrix) { return (matrix.array() == 0).all(); }

  static View view_of(std::vector<double>& memory, Eigen::Index rows, Eigen::Index columns) {
    const auto size = static_cast<std::size_t>(rows * columns);
    if (memory.size() < size) memory.resize(size);
    return {memory.data(), rows, columns};
  }

  static View scratch(Eigen::Index rows, Eigen::Index columns) {
    thread_local std::vector<double> memory;
    return view_of(memory, rows, columns);
  }

  static View gather(const Operand& operand, const double* tangents) {
    thread_local std::vector<double> memory;
    View gathered = view_of(memory, operand.rows, operand.columns);
    const Slot* slots = slots_of(operand);
    for (Eigen::Index i = 0; i < gathered.size(); ++i) gathered(i) = tangents[slots[i]];
    return gathered;
  }

  static void scatter_add(const View& terms, const Operand& operand, double* adjoints) {
    const Slot* slots = slots_of(operand);
    for (Eigen::Index i = 0; i < terms.size(); ++i) adjoints[slots[i]] += terms(i);
  }

  /// A product in which zero wins over infinity and NaN, as in Op::chain. Wherever that matters
  /// the kernel gives NaN, so only those coefficients are computed again.
  template <class Left, class Right>
  static void chain_product(const Left& left, const Right& right, View& result) {
    result.noalias() = left * right;
    if (!std::isnan(result.sum())) return;
    for (Eigen::Index j = 0; j < result.cols(); ++j) {
      for (Eigen::Index i = 0; i < result.rows(); ++i) {
        if (!std::isnan(result(i, j))) continue;
        result(i, j) = 0;
        for (Eigen::Index k = 0; k < left.cols(); ++k)
          result(i, j) += apply(Op::chain, left(i, k), right(k, j));
      }
    }
  }
};

}  // namespace talweg::detail
