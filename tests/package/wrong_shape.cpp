// Must fail to compile, with exactly one error: the function returns a vector, not a number.
#include <talweg/talweg.hpp>

int main() {
  const auto f = [](const auto& x) { return x; };
  return talweg::minimize(f, Eigen::VectorXd{{1.0, 2.0}}).converged() ? 0 : 1;
}
