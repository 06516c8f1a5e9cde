// The smallest use of the library: a gradient and a minimum.
#include <iostream>
#include <talweg/talweg.hpp>

int main() {
  const Eigen::VectorXd start{{3.0, -4.0}};

  auto f = [](const auto& x) { return x[0] * x[0] + x[1] * x[1]; };
  Eigen::VectorXd g = talweg::gradient(f, start);
  auto result = talweg::minimize(f, start);

  std::cout << result;
  const bool is_right =
      g == 2 * start && result.converged() && result.x.norm() < 1e-8 && result.objective < 1e-16;
  return is_right ? 0 : 1;
}
