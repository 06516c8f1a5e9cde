#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace talweg {

/// A value made on first use, by whichever thread asks first.
template <class T>
class Lazy {
 public:
  /// `mutex` guards whatever `make` changes.
  template <class Make>
  const T& get(std::mutex& mutex, const Make& make) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex);
      if (!value_) value_ = make();
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::atomic<bool> ready_ = false;
  mutable std::optional<T> value_;
};

}  // namespace talweg
