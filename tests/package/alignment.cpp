// Compiled for wider vectors than the library, so Eigen aligns and frees memory differently on the
// two sides. Both resize matrices and factorise them; a mix of their code would crash.
#include <Eigen/Cholesky>
#include <iostream>
#include <talweg/talweg.hpp>

namespace {

bool finds_minimum(talweg::Method method) {
  const Eigen::MatrixXd a = Eigen::MatrixXd::Identity(33, 33) + Eigen::MatrixXd::Ones(33, 33);
  const Eigen::VectorXd b = Eigen::VectorXd::LinSpaced(33, 1, 2);
  const auto f = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient = a * x - b;
    return x.dot(gradient - b) / 2;
  };
  const auto result = talweg::minimize(f, b, {.method = method});
  std::cout << result.message << '\n';
  return result.converged() && result.x.isApprox(a.llt().solve(b), 1e-5);
}

bool differentiates_fixed_size() {
  const Eigen::Matrix4d w = Eigen::Matrix4d::Constant(3);
  return talweg::gradient([](const auto& m) { return m.squaredNorm(); }, w) == 2 * w;
}

bool catches_input_error() {
  try {
    talweg::parse_method("none");
  } catch (const talweg::InputError&) {
    return true;
  }
  return false;
}

}  // namespace

int main() {
  const bool is_right = finds_minimum(talweg::Method::lbfgs) &&
                        finds_minimum(talweg::Method::newton) && differentiates_fixed_size() &&
                        catches_input_error();
  return is_right ? 0 : 1;
}
