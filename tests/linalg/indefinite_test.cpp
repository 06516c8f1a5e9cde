#include <Eigen/Dense>

#include "linalg/indefinite_factor.hpp"
#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

TEST(IndefiniteFactor, SolvesAndCountsNegativeEigenvaluesAsTheDenseMatrixDoes) {
  for (const SparseIndex size : {2, 10, 60, 150}) {
    // Half of the diagonal is zero, as in a system with constraints.
    Random random(size);
    Triplets entries;
    for (SparseIndex i = 0; i < size / 2; ++i) {
      entries.push_back({i, i, random.normal()});
      entries.push_back({size / 2 + i, i, 2 + random.normal() / 4});
      entries.push_back({static_cast<SparseIndex>(random.below(size)), i, random.normal()});
    }
    const Matrix dense = to_symmetric_matrix(entries, size);
    const Vector eigenvalues = Eigen::SelfAdjointEigenSolver<Matrix>(dense).eigenvalues();
    IndefiniteFactor factor(std::make_shared<CommonLayout>());
    ASSERT_EQ(factor.factor(size, entries), (eigenvalues.array() < 0).count());
    const Vector right = Vector::NullaryExpr(size, [&] { return random.normal(); });
    EXPECT_LT((dense * factor.solve(right) - right).norm(), 1e-9 * right.norm());
  }
}

TEST(IndefiniteFactor, StaysValidWhileAnotherGrowsTheirCommonLayout) {
  constexpr SparseIndex kRowCount = 60;
  const Triplets diagonal = diagonal_matrix(Vector::LinSpaced(kRowCount, 1, 2));
  Triplets coupled = diagonal;
  for (SparseIndex i = 7; i < kRowCount; ++i) coupled.push_back({i, i - 7, 0.3});
  const auto layout = std::make_shared<CommonLayout>();
  IndefiniteFactor first(layout);
  IndefiniteFactor second(layout);
  const Vector right = Vector::LinSpaced(kRowCount, -1, 3);
  const auto error_with = [&](const IndefiniteFactor& factor, const Triplets& matrix) {
    return (symmetric_times(matrix, factor.solve(right)) - right).norm();
  };
  ASSERT_EQ(first.factor(kRowCount, diagonal), 0);
  ASSERT_EQ(second.factor(kRowCount, coupled), 0);
  EXPECT_LT(error_with(first, diagonal), 1e-13);
  ASSERT_EQ(first.factor(kRowCount, diagonal), 0);
  EXPECT_LT(error_with(first, diagonal) + error_with(second, coupled), 1e-13);
}

TEST(IndefiniteFactor, RefusesASingularMatrix) {
  EXPECT_EQ(IndefiniteFactor(std::make_shared<CommonLayout>())
                .factor(2, {{0, 0, 1}, {1, 0, 2}, {1, 1, 4}}),
            std::nullopt);
}

}  // namespace
}  // namespace talweg::test
