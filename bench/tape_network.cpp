// Times talweg::gradient of a network against backpropagation by hand, for cases/tape_network.py.
#include <Eigen/Core>
#include <vector>

#include "program.hpp"
#include "talweg/functions.hpp"
#include "tape/functions.hpp"

namespace {

constexpr Eigen::Index kInputs = 64;
constexpr Eigen::Index kHidden = 32;
constexpr Eigen::Index kClasses = 10;

// Where each part begins in the vector of parameters.
constexpr Eigen::Index kWeights1 = 0;
constexpr Eigen::Index kBiases1 = kWeights1 + kInputs * kHidden;
constexpr Eigen::Index kWeights2 = kBiases1 + kHidden;
constexpr Eigen::Index kBiases2 = kWeights2 + kHidden * kClasses;
constexpr Eigen::Index kParameters = kBiases2 + kClasses;

Eigen::MatrixXd uniform_matrix(Eigen::Index rows, Eigen::Index columns, double reach,
                               unsigned seed) {
  const std::vector<double> values = bench::uniform_values(rows * columns, reach, seed);
  return Eigen::MatrixXd::Map(values.data(), rows, columns);
}

struct Batch {
  Eigen::MatrixXd inputs;
  Eigen::MatrixXd labels;  ///< One-hot.

  explicit Batch(Eigen::Index rows)
      : inputs(uniform_matrix(rows, kInputs, 1, 2)), labels(Eigen::MatrixXd::Zero(rows, kClasses)) {
    for (Eigen::Index row = 0; row < rows; ++row) labels(row, row % kClasses) = 1;
  }
};

/// The mean softmax cross-entropy of a network with one tanh layer.
auto cross_entropy(const Batch& batch) {
  return [&batch](const auto& p) {
    const auto w1 = p.segment(kWeights1, kInputs * kHidden).reshaped(kInputs, kHidden);
    const auto b1 = p.segment(kBiases1, kHidden).transpose();
    const auto w2 = p.segment(kWeights2, kHidden * kClasses).reshaped(kHidden, kClasses);
    const auto b2 = p.segment(kBiases2, kClasses).transpose();

    const auto hidden = ((batch.inputs * w1).rowwise() + b1).array().tanh().matrix().eval();
    const auto logits = ((hidden * w2).rowwise() + b2).eval();
    const auto shifted = (logits.colwise() - logits.rowwise().maxCoeff()).eval();
    const auto log_sums = shifted.array().exp().rowwise().sum().log();
    return (log_sums.sum() - shifted.cwiseProduct(batch.labels).sum()) / batch.inputs.rows();
  };
}

/// The gradient of the same function. Its matrices are kept between calls.
class Backpropagation {
 public:
  explicit Backpropagation(const Batch& batch) : batch_(batch) {}

  void operator()(const Eigen::VectorXd& p, Eigen::VectorXd& gradient) {
    const auto w1 = Eigen::MatrixXd::Map(&p[kWeights1], kInputs, kHidden);
    const auto w2 = Eigen::MatrixXd::Map(&p[kWeights2], kHidden, kClasses);

    hidden_.noalias() = batch_.inputs * w1;
    hidden_.rowwise() += p.segment(kBiases1, kHidden).transpose();
    // This is tanh. For doubles Eigen vectorises exp, but not tanh.
    hidden_ = 1 - 2 / ((2 * hidden_.array()).exp() + 1);
    output_.noalias() = hidden_ * w2;
    output_.rowwise() += p.segment(kBiases2, kClasses).transpose();
    per_row_ = output_.rowwise().maxCoeff();
    output_ = (output_.colwise() - per_row_).array().exp();
    per_row_ = output_.rowwise().sum().cwiseInverse();

    by_logits_ = (per_row_.asDiagonal() * output_ - batch_.labels) * (1.0 / output_.rows());
    by_hidden_.noalias() = by_logits_ * w2.transpose();
    by_hidden_.array() *= 1 - hidden_.array().square();
    Eigen::MatrixXd::Map(&gradient[kWeights1], kInputs, kHidden).noalias() =
        batch_.inputs.transpose() * by_hidden_;
    gradient.segment(kBiases1, kHidden) = by_hidden_.colwise().sum();
    Eigen::MatrixXd::Map(&gradient[kWeights2], kHidden, kClasses).noalias() =
        hidden_.transpose() * by_logits_;
    gradient.segment(kBiases2, kClasses) = by_logits_.colwise().sum();
  }

 private:
  const Batch& batch_;
  Eigen::MatrixXd hidden_;
  Eigen::MatrixXd output_;
  Eigen::VectorXd per_row_;
  Eigen::MatrixXd by_logits_;
  Eigen::MatrixXd by_hidden_;
};

bench::Json run_job(const bench::Json& job) {
  const Batch batch(job.at("rows").get<Eigen::Index>());
  const Eigen::VectorXd point = uniform_matrix(kParameters, 1, 0.25, 1);
  const auto loss = cross_entropy(batch);
  Backpropagation backpropagate(batch);

  Eigen::VectorXd ours;
  Eigen::VectorXd by_hand(kParameters);
  const auto seconds = bench::time_repeats(job, [&] { ours = talweg::gradient(loss, point); });
  const auto hand_seconds = bench::time_repeats(job, [&] { backpropagate(point, by_hand); });
  return {{"seconds", seconds},
          {"hand_seconds", hand_seconds},
          {"gradient", std::vector<double>(ours.begin(), ours.end())},
          {"hand_gradient", std::vector<double>(by_hand.begin(), by_hand.end())}};
}

}  // namespace

int main() { return bench::answer_job(run_job); }
