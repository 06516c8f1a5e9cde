// With MISTAKE set to the name of one of these functions, must fail to compile, and say why.
#include <numeric>
#include <talweg/functions.hpp>
#include <vector>

double square(double a) { return a * a; }

auto add_to_double(const auto& x) {
  double sum = 0;
  sum += x[0];
  return sum;
}

auto initialise_double(const auto& x) {
  const double first = x[0];
  return first;
}

auto return_double(const auto& x) {
  const auto twice = [](const auto& a) -> double { return 2 * a; };
  return twice(x[0]);
}

auto assign_matrix(const auto& x) {
  const Eigen::MatrixXd product = Eigen::MatrixXd::Ones(2, 2) * x;
  return product.sum();
}

auto assign_element(const auto& x) {
  std::vector<double> residuals(1);
  residuals[0] = x[0];
  return residuals[0];
}

auto push_back(const auto& x) {
  std::vector<double> residuals;
  residuals.push_back(x[0]);
  return residuals[0];
}

auto pass_as_double(const auto& x) { return square(x[0]); }

auto accumulate_from_double(const auto& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

int main() {
  talweg::gradient([](const auto& x) { return MISTAKE(x); }, Eigen::VectorXd{{1.0, 2.0}});
}
