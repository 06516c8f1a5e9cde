// Sparse curvature must do what the same matrix does as a dense one.
#include <Eigen/Dense>
#include <numeric>

#include "linalg/inverse.hpp"
#include "linalg/sparse_gram.hpp"
#include "linalg/sparse_step.hpp"
#include "support/helpers.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

struct RandomJacobian {
  /// Each row has a few of the variables, which come in runs of `run`.
  RandomJacobian(Index runs, Index run, std::uint64_t seed)
      : dense(Matrix::Zero(4 * runs * run, runs * run)) {
    Random random(seed);
    for (Index row = 0; row < dense.rows(); ++row) {
      const std::set<Index> chosen{row % runs, (row + 1) % runs,
                                   static_cast<Index>(random.below(runs))};
      for (const Index first : chosen) {
        for (Index j = first * run; j < (first + 1) * run; ++j) {
          sparse.columns.push_back(static_cast<SparseIndex>(j));
          sparse.slopes.push_back(dense(row, j) = random.normal());
        }
      }
      sparse.starts.push_back(sparse.columns.size());
    }
  }

  [[nodiscard]] Curvature curvature() const {
    return {Curvature::Form::factor, SparseGram(sparse, dense.cols()).of(sparse)};
  }

  Matrix dense;
  detail::SparseJacobian sparse;
};

std::vector<Index> all_of(Index count) {
  std::vector<Index> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(Sparse, SolvesAndInvertsAsTheDenseMatrixDoes) {
  for (const auto& [runs, run] : {std::pair(1, 1), {2, 5}, {40, 1}, {25, 3}, {70, 2}}) {
    const RandomJacobian jacobian(runs, run, runs);
    const Matrix gram = jacobian.dense.transpose() * jacobian.dense;
    const Curvature curvature = jacobian.curvature();
    EXPECT_TRUE(curvature.sparse().dense().isApprox(gram, 1e-13));

    std::vector<Index> live = all_of(gram.cols());
    if (live.size() > 4) live.erase(live.begin() + 3);
    const Matrix inverse = Matrix(gram(live, live)).inverse();
    const Vector right = Vector::LinSpaced(gram.cols(), 1, 2);
    const Vector solved = curvature.undamped(live)->solve(right);
    EXPECT_TRUE(solved(live).isApprox(inverse * right(live), 1e-9));
    EXPECT_DOUBLE_EQ(solved.norm(), solved(live).norm());

    const Inverse found = invert(curvature, live, 0);
    EXPECT_EQ(found.rank, std::ssize(live));
    for (Index k = 0; k < std::ssize(live); ++k) {
      EXPECT_NEAR(std::pow(found.root.row_length(live[k]), 2), inverse(k, k), 1e-9 * inverse(k, k));
      const double of_difference = inverse(k, k) - 2 * inverse(k, 0) + inverse(0, 0);
      EXPECT_NEAR(std::pow(found.root.length_of_sum({live[k], live[0]}, Eigen::Vector2d(1, -1)), 2),
                  of_difference, 1e-9 * (inverse(k, k) + inverse(0, 0)));
    }
  }
}

/// The Laplacian of a ring with chords, plus `ridge`, with or without room for fill.
Curvature ring(SparseIndex size, double ridge, std::optional<double> most_work = {}) {
  SparsePattern pattern = SparsePattern::of_variables(size);
  for (SparseIndex i = 0; i < size; ++i) {
    for (const SparseIndex other : {(i + 1) % size, (7 * i + 3) % size}) {
      if (other != i) pattern.edges.emplace_back(i, other);
    }
  }
  const auto layout = std::make_shared<SparseLayout>(pattern, most_work);
  std::vector<double> values(layout->value_count());
  for (const auto& [a, b] : pattern.edges) {
    values[layout->place_of(a, a)] += 1 + ridge;
    values[layout->place_of(b, b)] += 1;
    values[layout->place_of(a, b)] -= 1;
  }
  return {Curvature::Form::factor, SparseMatrix(layout, to_vector(values))};
}

TEST(Sparse, ConjugateGradientsAgreeWithTheFactor) {
  const std::vector<Index> live = all_of(300);
  const auto direct = ring(300, 0.01).undamped(live);
  const auto iterative = ring(300, 0.01, 0).undamped(live);
  ASSERT_TRUE(direct->is_direct() && !iterative->is_direct());
  const Vector right = Vector::LinSpaced(300, -1, 2);
  EXPECT_TRUE(iterative->solve(right).isApprox(direct->solve(right), 1e-8));
  EXPECT_EQ(direct->rank(), 300);
  EXPECT_EQ(iterative->rank(), 300);
}

TEST(Sparse, FindsAFreeShiftAndWhatItLeavesDetermined) {
  const std::vector<Index> live = all_of(300);
  const Matrix pseudo =
      ring(300, 0).sparse().dense().completeOrthogonalDecomposition().pseudoInverse();
  for (const std::optional<double> most_work : {std::optional<double>(), std::optional(0.0)}) {
    const Inverse found = invert(ring(300, 0, most_work), live, 0);
    EXPECT_EQ(found.rank, 299);
    EXPECT_THAT(found.undetermined, testing::Each(true));
    EXPECT_NEAR(std::pow(found.root.length_of_sum({5, 200}, Eigen::Vector2d(1, -1)), 2),
                pseudo(5, 5) - 2 * pseudo(5, 200) + pseudo(200, 200), 1e-7);
  }
}

TEST(Sparse, AStepFillsAtLeastHalfOfItsRadius) {
  const Curvature curvature = ring(200, 1e-4);
  const Vector gradient = Vector::LinSpaced(200, 0, 1);
  for (const double radius : {1e-3, 1.0, 100.0}) {
    const SparseStep found =
        sparse_step(curvature, Vector::Ones(200), all_of(200), gradient, radius, {});
    EXPECT_THAT(found.step.norm() / radius, testing::AllOf(testing::Ge(0.5), testing::Le(1.01)));
    EXPECT_TRUE((curvature.sparse().times(found.step) + found.damping * found.step)
                    .isApprox(-gradient, 1e-8));
  }
}

TEST(Sparse, GivesTheSameBitsOnAnyThreads) {
  const auto solved_on = [](int threads) {
    Vector x;
    with_threads(threads, [&] {
      const Inverse inverse = invert(ring(1500, 0.01), all_of(1500), 0);
      x = inverse.root.column(7) + inverse.inflation;
    });
    return x;
  };
  EXPECT_EQ(solved_on(1), solved_on(0));
}

}  // namespace
}  // namespace talweg::test
