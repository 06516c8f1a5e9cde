// Times CppAD's gradient: one recording, and the forward and reverse sweeps that it needs.
#include <cppad/cppad.hpp>
#include <vector>

#include "tape/timing.hpp"

int main() {
  return bench::answer_job([](const bench::Json& job) {
    using Number = CppAD::AD<double>;
    CppAD::thread_alloc::hold_memory(true);
    CppAD::ADFun<double> tape;
    tape.check_for_nan(false);
    return bench::run_tape_job(job, [&](const auto& f, const std::vector<double>& x) {
      std::vector<Number> variables(x.begin(), x.end());
      CppAD::Independent(variables, /*abort_op_index=*/0, /*record_compare=*/false);
      tape.Dependent(variables, std::vector<Number>{f(variables)});
      tape.Forward(0, x);
      return tape.Reverse(1, std::vector<double>{1.0});
    });
  });
}
