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

/// One matrix product. Its results take consecutive slots, column by column, and those slots have
/// no TapeEntry of their own.
struct ProductEntry {
  /// A matrix whose copy is in the ProductStore, column by column.
  struct Operand {
    std::ptrdiff_t rows;
    std::ptrdiff_t columns;
    std::size_t values_offset;
    std::size_t slots_offset;
    bool varies;  ///< If not, it has no slots.
  };
  using Step = void (*)(const ProductEntry& product, double* derivatives);

  Operand left;
  Operand right;
  Slot first_result;
  Step step_back;
  Step step_forward;

  [[nodiscard]] std::size_t end_of_results() const {
    return first_result + static_cast<std::size_t>(left.rows * right.columns);
  }
};

/// The products on a tape, in the order of their slots, and their operands.
struct ProductStore {
  std::vector<ProductEntry> entries;
  std::vector<double> values;
  std::vector<Slot> slots;

  /// Calls `visit(slot, the other factor)` for each factor in one coefficient of a product.
  template <class Visit>
  void for_each_factor(const ProductEntry& product, std::size_t result, const Visit& visit) const {
    const ProductEntry::Operand& left = product.left;
    const ProductEntry::Operand& right = product.right;
    const auto rows = static_cast<std::size_t>(left.rows);
    const auto inner = static_cast<std::size_t>(left.columns);
    for (std::size_t k = 0; k < inner; ++k) {
      const std::size_t in_left = k * rows + result % rows;
      const std::size_t in_right = result / rows * inner + k;
      if (left.varies)
        visit(slots[left.slots_offset + in_left], values[right.values_offset + in_right]);
      if (right.varies)
        visit(slots[right.slots_offset + in_right], values[left.values_offset + in_left]);
    }
  }

  /// Drops all but the first `count` products.
  void truncate(std::size_t count) {
    if (count == entries.size()) return;
    values.resize(entries[count].left.values_offset);
    slots.resize(entries[count].left.slots_offset);
    entries.resize(count);
  }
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

  /// Takes `count` consecutive slots whose entries are never read, and returns the first.
  static Slot take_slots(std::size_t count) {
    const std::size_t first = cursor().size;
    while (cursor().capacity < first + count) grow();
    cursor().size += count;
    return static_cast<Slot>(first);
  }

  static ProductStore& products() {
    thread_local ProductStore store;
    return store;
  }

  /// The part of the tape that one call of a function fills. Recordings may nest.
  class Recording {
   public:
    /// The variables take the first slots.
    explicit Recording(std::size_t variables)
        : variables_(variables), first_product_(products().entries.size()) {
      if (cursor().size == 0) push({});
      first_ = take_slots(variables);
    }
    ~Recording() {
      cursor().size = first_;
      products().truncate(first_product_);
    }
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    [[nodiscard]] Slot slot_of(std::size_t variable) const {
      return static_cast<Slot>(first_ + variable);
    }

    /// The derivatives of one result by every variable.
    [[nodiscard]] std::span<const double> sweep_back(Slot result) const {
      double* adjoints = cleared_derivatives();
      adjoints[result] = 1;
      std::size_t end = std::size_t{result} + 1;
      const std::span<const ProductEntry> recorded = own_products();
      for (std::size_t i = recorded.size(); i > 0; --i) {
        const ProductEntry& product = recorded[i - 1];
        if (product.first_result > result) continue;
        sweep_scalars_back(product.end_of_results(), end, adjoints);
        product.step_back(product, adjoints);
        end = product.first_result;
      }
      sweep_scalars_back(first_ + variables_, end, adjoints);
      return {adjoints + first_, variables_};
    }

    /// The derivatives of every slot by one variable.
    [[nodiscard]] const double* sweep_forward(std::size_t variable) const {
      double* tangents = cleared_derivatives();
      tangents[slot_of(variable)] = 1;
      std::size_t begin = first_ + variables_;
      for (const ProductEntry& product : own_products()) {
        sweep_scalars_forward(begin, product.first_result, tangents);
        product.step_forward(product, tangents);
        begin = product.end_of_results();
      }
      sweep_scalars_forward(begin, cursor().size, tangents);
      return tangents;
    }

    /// The variable whose slot this is, or else their number or more.
    [[nodiscard]] std::size_t variable_of(Slot slot) const { return slot - first_; }
    [[nodiscard]] std::size_t variable_count() const { return variables_; }
    [[nodiscard]] static std::size_t slot_count() { return cursor().size; }
    [[nodiscard]] bool varies(Slot slot) const { return slot >= first_; }

    /// Calls `visit(operand, partial derivative)` for the operands of a slot that is no variable's.
    template <class Visit>
    void for_each_operand(Slot slot, const Visit& visit) const {
      const std::span<const ProductEntry> recorded = own_products();
      const auto product = std::partition_point(
          recorded.begin(), recorded.end(),
          [slot](const ProductEntry& earlier) { return earlier.end_of_results() <= slot; });
      if (product != recorded.end() && product->first_result <= slot)
        return products().for_each_factor(*product, slot - product->first_result, visit);
      const TapeEntry& entry = cursor().entries[slot];
      visit(entry.a, entry.by_a);
      visit(entry.b, entry.by_b);
    }

   private:
    [[nodiscard]] std::span<const ProductEntry> own_products() const {
      return std::span(products().entries).subspan(first_product_);
    }

    std::size_t first_ = 0;
    std::size_t variables_;
    std::size_t first_product_;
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

  static void sweep_scalars_back(std::size_t begin, std::size_t end, double* adjoints) {
    const TapeEntry* entries = cursor().entries;
    for (std::size_t i = end - 1; i >= begin; --i) {
      const TapeEntry& entry = entries[i];
      const double adjoint = adjoints[i];
      if (adjoint == 0) continue;
      if (entry.by_a != 0) adjoints[entry.a] += adjoint * entry.by_a;
      if (entry.by_b != 0) adjoints[entry.b] += adjoint * entry.by_b;
    }
  }

  static void sweep_scalars_forward(std::size_t begin, std::size_t end, double* tangents) {
    const auto chain = [](double a, double b) { return a == 0 || b == 0 ? 0 : a * b; };
    const TapeEntry* entries = cursor().entries;
    for (std::size_t i = begin; i < end; ++i) {
      const TapeEntry& entry = entries[i];
      tangents[i] = chain(entry.by_a, tangents[entry.a]) + chain(entry.by_b, tangents[entry.b]);
    }
  }

  static double* cleared_derivatives() {
    thread_local std::vector<double> derivatives;
    derivatives.assign(cursor().size, 0);
    return derivatives.data();
  }
};

}  // namespace talweg::detail
