// Matrix products with Var, coefficient by coefficient. Eigen's blocked kernels cannot mix Var with
// double, drop the derivative of a scalar factor, and under OpenMP would leave the tape's thread.
// Only var.hpp includes this.
#pragma once

#include <Eigen/Core>
#include <type_traits>

namespace talweg {
class Var;
}

namespace talweg::detail {

template <class Lhs, class Rhs>
concept ProductWithVar =
    std::is_same_v<typename Lhs::Scalar, Var> || std::is_same_v<typename Rhs::Scalar, Var>;

template <class Lhs, class Rhs>
struct PlainProduct : Eigen::internal::generic_product_impl_base<Lhs, Rhs, PlainProduct<Lhs, Rhs>> {
  template <class Destination, class Factor>
  // NOLINTNEXTLINE(readability-identifier-naming): Eigen calls it by this name.
  static void scaleAndAddTo(Destination& destination, const Lhs& lhs, const Rhs& rhs,
                            const Factor& factor) {
    const auto& left = lhs.eval();
    const auto& right = rhs.eval();
    for (Eigen::Index j = 0; j < right.cols(); ++j) {
      for (Eigen::Index i = 0; i < left.rows(); ++i) {
        Factor sum = 0;
        for (Eigen::Index k = 0; k < left.cols(); ++k) sum += left.coeff(i, k) * right.coeff(k, j);
        destination.coeffRef(i, j) += factor * sum;
      }
    }
  }
};

}  // namespace talweg::detail

// NOLINTBEGIN(readability-identifier-naming)
namespace Eigen::internal {

template <typename Lhs, typename Rhs>
requires talweg::detail::ProductWithVar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemmProduct>
    : talweg::detail::PlainProduct<Lhs, Rhs> {
};

template <typename Lhs, typename Rhs>
requires talweg::detail::ProductWithVar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemvProduct>
    : talweg::detail::PlainProduct<Lhs, Rhs> {
};

}  // namespace Eigen::internal
// NOLINTEND(readability-identifier-naming)
