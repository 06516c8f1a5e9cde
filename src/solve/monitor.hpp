#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "talweg/options.hpp"

namespace talweg {

/// The user's callback, shared by all the runs of one call. Once it says stop, they all do.
class Monitor {
 public:
  explicit Monitor(std::function<bool(const Progress&)> callback = {})
      : callback_(std::move(callback)) {}

  /// Reports a step, and says whether to go on.
  bool proceed(const Progress& progress) {
    if (callback_ && !stopped_) {
      const std::scoped_lock lock(mutex_);
      if (!stopped_ && !callback_(progress)) stopped_ = true;
    }
    return !stopped_;
  }

  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  std::function<bool(const Progress&)> callback_;
  std::mutex mutex_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace talweg
