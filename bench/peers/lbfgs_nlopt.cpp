// Times NLopt's L-BFGS.
#include <nlopt.hpp>

#include "lbfgs/timing.hpp"

namespace {

double evaluate(unsigned, const double* x, double* gradient, void* descent) {
  return static_cast<bench::Descent*>(descent)->evaluate(x, gradient);
}

void solve(bench::Descent& descent) {
  nlopt::opt solver(nlopt::LD_LBFGS, descent.x.size());
  solver.set_min_objective(evaluate, &descent);
  solver.set_stopval(descent.target);
  solver.set_vector_storage(descent.pairs);
  double objective = 0;
  solver.optimize(descent.x, objective);
}

}  // namespace

int main() { return bench::answer_descent_job(solve); }
