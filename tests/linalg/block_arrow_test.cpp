#include <Eigen/Dense>
#include <numeric>

#include "linalg/damped_step.hpp"
#include "linalg/inverse.hpp"
#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

constexpr Index kBorder = 2;
constexpr Index kBlockSize = 3;
constexpr Index kBlocks = 4;
constexpr Index kSize = kBorder + kBlocks * kBlockSize;

/// A factor whose blocks and border are upper triangles.
Curvature random_arrow(Random& random) {
  const auto fill = [&](Matrix matrix, Index period) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      for (Index j = 0; j < matrix.cols(); ++j)
        matrix(i, j) = j < i % period ? 0 : random.normal() + (j == i % period ? 4 : 0);
    }
    return matrix;
  };
  Matrix border = fill(Matrix(kBorder, kBorder), kBorder);
  return {Curvature::Form::factor, std::move(border),
          fill(Matrix(kBlocks * kBlockSize, kBlockSize + kBorder), kBlockSize)};
}

struct BlockArrow : testing::Test {
  BlockArrow() {
    std::iota(all.begin(), all.end(), 0);
    for (double& slope : gradient) slope = random.normal();
    const Matrix factor = arrow.to_dense().border();
    hessian = factor.transpose() * factor;
  }

  Random random{1};
  Curvature arrow = random_arrow(random);
  std::vector<Index> all = std::vector<Index>(kSize);
  Vector gradient = Vector(kSize);
  Matrix hessian;
};

TEST_F(BlockArrow, GivesTheNewtonStepOfItsDenseMatrix) {
  const Vector expected = -hessian.inverse() * gradient;
  Vector step;
  arrow.substitute(gradient, step);
  EXPECT_TRUE(step.isApprox(expected, 1e-12));
  const Decomposition model(arrow, Vector::LinSpaced(kSize, 1, 5), all, {1e-26});
  EXPECT_TRUE(model.newton_step(gradient).isApprox(expected, 1e-12));
  EXPECT_NEAR(arrow.quadratic_form(gradient), gradient.dot(hessian * gradient), 1e-10);
}

TEST_F(BlockArrow, GivesADampedStepOfItsDenseMatrix) {
  const Decomposition model(arrow, Vector::Ones(kSize), all, {1e-26});
  const double radius = model.newton_step(gradient).norm() / 5;
  const Vector step = damped_step(model, model.curvatures, model.directions.transpose() * gradient,
                                  gradient, radius);
  EXPECT_NEAR(step.norm(), radius, 0.11 * radius);
  // (H + damping I) step = -gradient, for one positive damping.
  const Vector rest = -gradient - hessian * step;
  const double damping = rest.dot(step) / step.squaredNorm();
  EXPECT_GT(damping, 0);
  EXPECT_TRUE(rest.isApprox(damping * step, 1e-10));
}

TEST_F(BlockArrow, GivesTheInverseOfItsDenseMatrix) {
  const Matrix expected = hessian.inverse();
  const Inverse inverse = invert(arrow, all, 1e-13);
  EXPECT_EQ(inverse.rank, kSize);
  for (Index i = 0; i < kSize; ++i) {
    EXPECT_TRUE(inverse.root.column(i).isApprox(expected.col(i), 1e-12));
    EXPECT_NEAR(inverse.root.row_length(i), std::sqrt(expected(i, i)), 1e-13);
  }
}

}  // namespace
}  // namespace talweg::test
