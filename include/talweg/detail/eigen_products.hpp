// Records Eigen's matrix products with Var on the tape. Eigen's blocked kernels cannot mix Var with
// double, drop the derivative of a scalar factor, and under OpenMP would leave the tape's thread.
// Only var.hpp includes this.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "talweg/detail/product_steps.hpp"
#include "talweg/detail/tape.hpp"

namespace talweg {
class Var;
}

namespace talweg::detail {

template <class Matrix>
concept HoldsVar = std::is_same_v<typename Matrix::Scalar, Var>;

template <class Lhs, class Rhs>
concept ProductWithVar = HoldsVar<Lhs> || HoldsVar<Rhs>;

template <class Lhs, class Rhs>
concept DynamicProductWithVar = ProductWithVar<Lhs, Rhs> &&
    (Lhs::SizeAtCompileTime == Eigen::Dynamic || Rhs::SizeAtCompileTime == Eigen::Dynamic);

/// A smaller product is recorded as scalars. The two ways take the same time at about 16
/// multiplications if one side varies, and at about 27 if both do.
inline constexpr Eigen::Index kFewestMultiplications = 24;

/// The matrix itself if its coefficients are in memory, as in a block or a Map, or else its value.
template <class Matrix>
decltype(auto) evaluated(const Matrix& matrix) {
  if constexpr ((Matrix::Flags & Eigen::DirectAccessBit) != 0) {
    return matrix;
  } else {
    return typename Matrix::PlainObject(matrix);
  }
}

/// Copies a matrix to the tape, since it may change or be gone before the sweep.
template <class Matrix>
ProductEntry::Operand store_operand(const Matrix& matrix) {
  ProductStore& store = Tape::products();
  ProductEntry::Operand operand{matrix.rows(), matrix.cols(), store.values.size(),
                                store.slots.size(), false};
  const auto size = static_cast<std::size_t>(matrix.size());
  store.values.resize(operand.values_offset + size);
  double* values = store.values.data() + operand.values_offset;
  if constexpr (HoldsVar<Matrix>) {
    store.slots.resize(operand.slots_offset + size);
    Slot* slots = store.slots.data() + operand.slots_offset;
    for (Eigen::Index j = 0; j < operand.columns; ++j) {
      for (Eigen::Index i = 0; i < operand.rows; ++i) {
        values[j * operand.rows + i] = matrix.coeff(i, j).value();
        slots[j * operand.rows + i] = matrix.coeff(i, j).slot();
      }
    }
    operand.varies = std::any_of(slots, slots + size, [](Slot slot) { return slot != 0; });
    if (!operand.varies) store.slots.resize(operand.slots_offset);
  } else {
    Eigen::Map<Eigen::MatrixXd>(values, operand.rows, operand.columns) = matrix;
  }
  return operand;
}

/// What Eigen needs to evaluate `lhs * rhs`.
template <class Lhs, class Rhs>
class RecordedProduct {
 public:
  using Scalar = typename Eigen::Product<Lhs, Rhs>::Scalar;

  // NOLINTBEGIN(readability-identifier-naming): Eigen calls them by these names.
  template <class Destination>
  static void evalTo(Destination& destination, const Lhs& lhs, const Rhs& rhs) {
    record(lhs, rhs, [&](auto i, auto j, Scalar y) { destination.coeffRef(i, j) = y; });
  }
  template <class Destination>
  static void addTo(Destination& destination, const Lhs& lhs, const Rhs& rhs) {
    record(lhs, rhs, [&](auto i, auto j, Scalar y) { destination.coeffRef(i, j) += y; });
  }
  template <class Destination>
  static void subTo(Destination& destination, const Lhs& lhs, const Rhs& rhs) {
    record(lhs, rhs, [&](auto i, auto j, Scalar y) { destination.coeffRef(i, j) -= y; });
  }
  template <class Destination>
  static void scaleAndAddTo(Destination& destination, const Lhs& lhs, const Rhs& rhs,
                            const Scalar& factor) {
    record(lhs, rhs, [&](auto i, auto j, Scalar y) { destination.coeffRef(i, j) += factor * y; });
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  /// Calls `write(row, column, coefficient)` for each coefficient of the product.
  template <class Write>
  static void record(const Lhs& lhs, const Rhs& rhs, const Write& write) {
    // Either side may hold products of its own, which must reach the tape first.
    const auto& left = evaluated(lhs);
    const auto& right = evaluated(rhs);
    if (left.size() * right.cols() < kFewestMultiplications) {
      record_as_scalars(left, right, write);
    } else {
      record_as_one_entry(left, right, write);
    }
  }

  template <class Left, class Right, class Write>
  static void record_as_scalars(const Left& left, const Right& right, const Write& write) {
    for (Eigen::Index j = 0; j < right.cols(); ++j) {
      for (Eigen::Index i = 0; i < left.rows(); ++i) {
        Scalar sum = left.cols() == 0 ? Scalar(0) : left.coeff(i, 0) * right.coeff(0, j);
        for (Eigen::Index k = 1; k < left.cols(); ++k) sum += left.coeff(i, k) * right.coeff(k, j);
        write(i, j, sum);
      }
    }
  }

  template <class Left, class Right, class Write>
  static void record_as_one_entry(const Left& left, const Right& right, const Write& write) {
    using Steps = ProductSteps<>;
    const ProductEntry product{
        .left = store_operand(left),
        .right = store_operand(right),
        .first_result = Tape::take_slots(static_cast<std::size_t>(left.rows() * right.cols())),
        .step_back = Steps::back,
        .step_forward = Steps::forward};
    Tape::products().entries.push_back(product);

    const auto values = Steps::value(product);
    Slot slot = product.first_result;
    for (Eigen::Index j = 0; j < values.cols(); ++j) {
      for (Eigen::Index i = 0; i < values.rows(); ++i) write(i, j, Scalar(values(i, j), slot++));
    }
  }
};

}  // namespace talweg::detail

// Eigen keeps the products of small fixed sizes, which it unrolls, and outer products, which have
// only one multiplication for each result.
// NOLINTBEGIN(readability-identifier-naming)
namespace Eigen::internal {

template <typename Lhs, typename Rhs>
requires talweg::detail::ProductWithVar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemmProduct>
    : talweg::detail::RecordedProduct<Lhs, Rhs> {
};

template <typename Lhs, typename Rhs>
requires talweg::detail::ProductWithVar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemvProduct>
    : talweg::detail::RecordedProduct<Lhs, Rhs> {
};

template <typename Lhs, typename Rhs>
requires talweg::detail::DynamicProductWithVar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, CoeffBasedProductMode>
    : talweg::detail::RecordedProduct<Lhs, Rhs> {
};

template <typename Lhs, typename Rhs>
requires talweg::detail::DynamicProductWithVar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, InnerProduct>
    : talweg::detail::RecordedProduct<Lhs, Rhs> {
};

}  // namespace Eigen::internal
// NOLINTEND(readability-identifier-naming)
