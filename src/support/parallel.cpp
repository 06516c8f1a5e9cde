#include "support/parallel.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>

#include "talweg/base.hpp"

namespace talweg {
namespace {

/// A child of fork has none of oneTBB's threads, and may have inherited their locks.
std::atomic<bool> forked = false;

[[maybe_unused]] const int kForkWatch = ::pthread_atfork(nullptr, nullptr, [] { forked = true; });

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  if (threads < 0) throw InputError(fmt::format("--threads must be 1 or more, not {}", threads));
  if (threads == 0 || forked) {
    work();
  } else {
    tbb::task_arena(std::min(threads, tbb::info::default_concurrency())).execute(work);
  }
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1 || forked) {
    for (std::size_t i = 0; i < count; ++i) task(i);
  } else {
    tbb::parallel_for(std::size_t{0}, count, task);
  }
}

void parallel_for_large(std::size_t count, std::size_t rows,
                        const std::function<void(std::size_t)>& task) {
  constexpr std::size_t kLeastRows = 20'000;
  if (rows >= kLeastRows) return parallel_for(count, task);
  for (std::size_t i = 0; i < count; ++i) task(i);
}

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second) {
  if (!forked) return tbb::parallel_invoke(first, second);
  first();
  second();
}

}  // namespace talweg
