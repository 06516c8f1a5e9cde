// The record of a function's operations, from which its derivatives follow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <vector>

namespace talweg::detail {

/// The place of a value on the tape; 0 stands for any constant.
using Slot = std::uint32_t;

/// One operation: its two operands, and its partial derivative by each.
struct TapeEntry {
  Slot a;
  Slot b;
  double by_a;
  double by_b;
};

/// Each thread has its own, and keeps the memory for its next recording.
class Tape {
 public:
  [[gnu::always_inline]] static Slot push(const TapeEntry& entry) {
    Cursor& at = cursor();
    if (at.size == at.capacity) grow();
    at.entries[at.size] = entry;
    return static_cast<Slot>(at.size++);
  }

  /// The part of the tape that one call of a function fills. Recordings may nest.
  class Recording {
   public:
    /// The variables take the first slots.
    explicit Recording(std::size_t variables) : variables_(variables) {
      if (cursor().size == 0) push({});
      first_ = cursor().size;
      while (cursor().capacity < first_ + variables) grow();
      cursor().size += variables;
    }
    ~Recording() { cursor().size = first_; }
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    [[nodiscard]] Slot slot_of(std::size_t variable) const {
      return static_cast<Slot>(first_ + variable);
    }

    /// The derivatives of one result by every variable.
    [[nodiscard]] std::span<const double> sweep_back(Slot result) const {
      const TapeEntry* entries = cursor().entries;
      double* adjoints = cleared_derivatives();
      adjoints[result] = 1;
      for (std::size_t i = result; i >= first_ + variables_; --i) {
        const TapeEntry& entry = entries[i];
        const double adjoint = adjoints[i];
        if (adjoint == 0) continue;
        if (entry.by_a != 0) adjoints[entry.a] += adjoint * entry.by_a;
        if (entry.by_b != 0) adjoints[entry.b] += adjoint * entry.by_b;
      }
      return {adjoints + first_, variables_};
    }

    /// The derivatives of every slot by one variable.
    [[nodiscard]] const double* sweep_forward(std::size_t variable) const {
      const auto chain = [](double a, double b) { return a == 0 || b == 0 ? 0 : a * b; };
      const TapeEntry* entries = cursor().entries;
      double* tangents = cleared_derivatives();
      tangents[slot_of(variable)] = 1;
      for (std::size_t i = first_ + variables_; i < cursor().size; ++i) {
        const TapeEntry& entry = entries[i];
        tangents[i] = chain(entry.by_a, tangents[entry.a]) + chain(entry.by_b, tangents[entry.b]);
      }
      return tangents;
    }

   private:
    std::size_t first_ = 0;
    std::size_t variables_;
  };

 private:
  /// Plain data, so that reaching it needs no check for initialisation.
  struct Cursor {
    TapeEntry* entries;
    std::size_t size;
    std::size_t capacity;
  };

  static Cursor& cursor() {
    static constinit thread_local Cursor at{};
    return at;
  }

  [[gnu::noinline]] static void grow() {
    constexpr std::size_t kMostEntries = std::numeric_limits<Slot>::max();
    thread_local std::vector<TapeEntry> storage;
    if (storage.size() == kMostEntries)
      throw std::length_error("talweg: the function has more than 2^32 operations");
    storage.resize(std::min(kMostEntries, 2 * storage.size() + 1024));
    cursor().entries = storage.data();
    cursor().capacity = storage.size();
  }

  static double* cleared_derivatives() {
    thread_local std::vector<double> derivatives;
    derivatives.assign(cursor().size, 0);
    return derivatives.data();
  }
};

}  // namespace talweg::detail
