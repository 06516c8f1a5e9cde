// The library's use of threads, kept in one place so that little else includes oneTBB.
#pragma once

#include <cstddef>
#include <functional>

namespace talweg {

/// Runs `work` with at most `threads` threads; 0 means every core.
void with_threads(int threads, const std::function<void()>& work);

/// Calls `task(i)` for each i below `count`, in parallel.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// As parallel_for, but without waking a thread if the tasks, of `rows` rows each, are short.
void parallel_for_large(std::size_t count, std::size_t rows,
                        const std::function<void(std::size_t)>& task);

/// How many threads the parallel calls here may use: one, if the system gives no more.
std::size_t thread_count();

/// Works through items in three stages. `fetch` makes the next or says that there is none, and
/// `finish` takes them in the same order, each on one thread at a time; `work` runs on many at
/// once. An item is known by its slot, below `slots`, which no other has meanwhile.
void pipeline(std::size_t slots, const std::function<bool(std::size_t)>& fetch,
              const std::function<void(std::size_t)>& work,
              const std::function<void(std::size_t)>& finish);

/// While `work` waits for its own parallel tasks, this thread takes up no others, so that it may
/// hold a lock.
void run_isolated(const std::function<void()>& work);

/// Runs both tasks, in parallel when a thread is free.
void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace talweg
