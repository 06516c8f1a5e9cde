#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "talweg/options.hpp"

namespace talweg {

/// The user's callbacks, shared by all the runs of one call. Once one says stop, they all do.
class Monitor {
 public:
  Monitor() = default;
  /// The first `silent_steps` of a run have no heartbeat.
  explicit Monitor(const Options& options, std::int64_t silent_steps = 0)
      : callback_(options.callback), heartbeat_(options.heartbeat), silent_steps_(silent_steps) {}

  /// Each says whether to go on.
  bool after_step(const Progress& progress, double done) {
    if (!ask(callback_, progress)) return false;
    return progress.iteration <= silent_steps_ ||
           ask(heartbeat_,
               {Activity::Phase::iterating, done, progress.objective, progress.iteration});
  }
  bool between_runs() { return ask(heartbeat_, {Activity::Phase::iterating}); }
  bool while_searching(double best_objective) {
    return ask(heartbeat_, {.phase = Activity::Phase::searching, .objective = best_objective});
  }

  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  template <class Report>
  bool ask(const std::function<bool(const Report&)>& listener, const Report& report) {
    if (listener && !stopped_) {
      const std::scoped_lock lock(mutex_);
      if (!stopped_ && !listener(report)) stopped_ = true;
    }
    return !stopped_;
  }

  std::function<bool(const Progress&)> callback_;
  std::function<bool(const Activity&)> heartbeat_;
  std::int64_t silent_steps_ = 0;
  std::mutex mutex_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace talweg
