// Times talweg::gradient.
#include "talweg/functions.hpp"
#include "tape/timing.hpp"

int main() {
  return bench::answer_job([](const bench::Json& job) {
    return bench::run_tape_job(job,
                               [](const auto& f, const auto& x) { return talweg::gradient(f, x); });
  });
}
