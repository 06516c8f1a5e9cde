// Times ADOL-C's gradient: one recording that keeps its values, and one reverse sweep.
#include <adolc/adolc.h>
#include <malloc.h>

#include <stdexcept>
#include <vector>

#include "tape/timing.hpp"

namespace {

constexpr short kTape = 1;
constexpr unsigned kBufferSize = 1U << 23;

void require_tape_in_memory() {
  std::size_t stats[STAT_SIZE];
  tapestats(kTape, stats);
  if (stats[OP_FILE_ACCESS] || stats[LOC_FILE_ACCESS] || stats[VAL_FILE_ACCESS] ||
      stats[TAY_STACK_SIZE] > kBufferSize) {
    throw std::runtime_error("ADOL-C's tape did not fit in its buffers");
  }
}

template <class Function>
std::vector<double> gradient_of(const Function& f, const std::vector<double>& x) {
  trace_on(kTape, /*keepTaylors=*/1, kBufferSize, kBufferSize, kBufferSize, kBufferSize);
  {
    std::vector<adouble> variables(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) variables[i] <<= x[i];
    double value = 0;
    f(variables) >>= value;
  }
  trace_off();

  double weight = 1;
  std::vector<double> gradient(x.size());
  fos_reverse(kTape, 1, static_cast<int>(x.size()), &weight, gradient.data());
  return gradient;
}

}  // namespace

int main() {
  // ADOL-C frees buffers between recordings. Keeping their pages halves its time.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  return bench::answer_job([](const bench::Json& job) {
    if (job.value("singletons", false)) setStoreManagerType(ADOLC_LOCATION_SINGLETONS);
    const bench::Json answer =
        bench::run_tape_job(job, [](const auto& f, const auto& x) { return gradient_of(f, x); });
    require_tape_in_memory();
    return answer;
  });
}
