// Times talweg::minimize with L-BFGS and a supplied gradient.
#include <vector>

#include "lbfgs/timing.hpp"
#include "talweg/functions.hpp"

namespace {

void solve(bench::Descent& descent) {
  const auto f = [&](const std::vector<double>& x, std::vector<double>& gradient) {
    return descent.evaluate(x.data(), gradient.data());
  };
  const auto go_on = [&](const talweg::Progress& step) { return step.objective > descent.target; };
  descent.x =
      talweg::minimize(f, descent.x, {.method = talweg::Method::lbfgs, .callback = go_on}).x;
}

}  // namespace

int main() { return bench::answer_descent_job(solve); }
