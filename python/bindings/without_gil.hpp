// Runs the library's work without the GIL, and lets Python's signal handlers end it.
#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "convert.hpp"
#include "talweg/options.hpp"

namespace talweg::python {

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Whether whole runs go to several threads, so that one may be left waiting for a long one.
/// `in_parts` is for groups, series and profiles.
inline bool runs_side_by_side(const Options& options, bool calls_python, bool in_parts = false) {
  const Comparison& compare = options.compare;
  const bool compares = !compare.methods.empty() || !compare.rates.empty() || compare.scan_rates;
  const bool has_threads = options.threads == 0 ? !calls_python : options.threads > 1;
  return has_threads && (in_parts || compares || options.global);
}

/// Sets the heartbeat of `options`, which `work` must use. Only the calling thread can see a
/// signal, so under `side_by_side` it leaves the work to another thread, and only watches.
template <class Work>
auto interruptibly(Options& options, bool side_by_side, const Work& work) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL more often would slow both the solver and Python's other threads.
  constexpr std::chrono::milliseconds kInterval(50);
  const std::thread::id caller = std::this_thread::get_id();
  Clock::time_point next = Clock::now() + kInterval;
  std::exception_ptr raised;
  std::atomic<bool> has_raised = false;
  options.heartbeat = [&](const Activity& /*activity*/) {
    if (std::this_thread::get_id() == caller && !has_raised && Clock::now() >= next) {
      next = Clock::now() + kInterval;
      const nb::gil_scoped_acquire held;
      if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nb::python_error());
      has_raised = raised != nullptr;
    }
    if (has_raised) std::rethrow_exception(raised);
    return true;
  };

  const nb::gil_scoped_release released;
  try {
    if (!side_by_side) return work();
    // If no thread can be started, `get` does the work. The destructor waits for it to end.
    auto answer = std::async(std::launch::async | std::launch::deferred, std::cref(work));
    while (answer.wait_for(kInterval) == std::future_status::timeout) options.heartbeat({});
    return answer.get();
  } catch (const InputError& error) {
    throw InputError(error.message(options.option_namer));
  }
}

}  // namespace talweg::python
