// Times libLBFGS.
#include <lbfgs.h>

#include <algorithm>
#include <memory>

#include "lbfgs/timing.hpp"

namespace {

double evaluate(void* descent, const double* x, double* gradient, int, double) {
  return static_cast<bench::Descent*>(descent)->evaluate(x, gradient);
}

int has_arrived(void* descent, const double*, const double*, double objective, double, double,
                double, int, int, int) {
  return objective <= static_cast<bench::Descent*>(descent)->target ? 1 : 0;
}

void solve(bench::Descent& descent) {
  lbfgs_parameter_t options;
  lbfgs_parameter_init(&options);
  options.epsilon = 0;
  if (descent.pairs > 0) options.m = descent.pairs;

  // A build with SSE needs the library's own alignment.
  const int size = static_cast<int>(descent.x.size());
  const std::unique_ptr<double, decltype(&lbfgs_free)> x(lbfgs_malloc(size), lbfgs_free);
  std::copy_n(descent.x.data(), size, x.get());
  lbfgs(size, x.get(), nullptr, evaluate, has_arrived, &descent, &options);
  std::copy_n(x.get(), size, descent.x.data());
}

}  // namespace

int main() { return bench::answer_descent_job(solve); }
