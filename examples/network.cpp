// Trains a network with one hidden layer on exclusive or, by plain gradient descent.
#include <iostream>
#include <talweg/talweg.hpp>

int main() {
  const Eigen::MatrixXd inputs{{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}};  // The 1s give a bias.
  const Eigen::VectorXd targets{{0, 1, 1, 0}};

  // Each column is one hidden unit: three weights into it, and one out of it.
  const auto outputs = [&](const auto& weights) {
    const auto hidden = (inputs * weights.topRows(3)).array().tanh().matrix().eval();
    return (hidden * weights.row(3).transpose()).eval();
  };
  const auto loss = [&](const auto& weights) { return (outputs(weights) - targets).squaredNorm(); };

  Eigen::MatrixXd weights = Eigen::MatrixXd::Random(4, 5);
  const double rate = 0.05;
  for (int step = 0; step < 5000; ++step) weights -= rate * talweg::gradient(loss, weights);

  std::cout << "loss " << loss(weights) << ", outputs " << outputs(weights).transpose() << '\n';
  return loss(weights) < 1e-6 ? 0 : 1;
}
