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

/// Runs both tasks, in parallel when a thread is free.
void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace talweg
