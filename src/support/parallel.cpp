#include "support/parallel.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/parallel_pipeline.h>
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

std::size_t thread_count() { return forked ? 1 : tbb::this_task_arena::max_concurrency(); }

void pipeline(std::size_t slots, const std::function<bool(std::size_t)>& fetch,
              const std::function<void(std::size_t)>& work,
              const std::function<void(std::size_t)>& finish) {
  if (thread_count() == 1) {
    while (fetch(0)) {
      work(0);
      finish(0);
    }
    return;
  }
  std::size_t fetched = 0;
  const auto first = [&](tbb::flow_control& control) {
    const std::size_t slot = fetched++ % slots;
    if (!fetch(slot)) control.stop();
    return slot;
  };
  const auto second = [&](std::size_t slot) {
    work(slot);
    return slot;
  };
  using Mode = tbb::filter_mode;
  tbb::parallel_pipeline(slots,
                         tbb::make_filter<void, std::size_t>(Mode::serial_in_order, first) &
                             tbb::make_filter<std::size_t, std::size_t>(Mode::parallel, second) &
                             tbb::make_filter<std::size_t, void>(Mode::serial_in_order, finish));
}

void run_isolated(const std::function<void()>& work) {
  forked ? work() : tbb::this_task_arena::isolate(work);
}

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second) {
  if (!forked) return tbb::parallel_invoke(first, second);
  first();
  second();
}

}  // namespace talweg
