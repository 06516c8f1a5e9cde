// The rows of a sparse Jacobian, each from a reverse sweep over just the entries that it depends
// on.
#pragma once

#include <utility>

#include "talweg/detail/callable.hpp"
#include "talweg/detail/tape.hpp"

namespace talweg::detail {

class SparseSweep {
 public:
  explicit SparseSweep(const Tape::Recording& recording) : recording_(recording) {
    // Every sweep leaves them zero.
    if (marks_.size() < Tape::Recording::slot_count()) {
      marks_.resize(Tape::Recording::slot_count());
      adjoints_.resize(Tape::Recording::slot_count());
    }
  }

  /// A slope that is zero only here is listed too, so that the pattern seldom changes.
  void add_row(Slot result, SparseJacobian& jacobian) {
    find_slots(result);
    adjoints_[result] = recording_.varies(result) ? 1 : 0;
    for (const Slot slot : found_) {
      const double adjoint = std::exchange(adjoints_[slot], 0);
      marks_[slot] = 0;
      if (is_variable(slot)) {
        jacobian.columns.push_back(static_cast<std::int32_t>(recording_.variable_of(slot)));
        jacobian.slopes.push_back(adjoint);
      } else if (adjoint != 0) {
        recording_.for_each_operand(slot, [&](Slot operand, double partial) {
          if (partial != 0 && recording_.varies(operand)) adjoints_[operand] += adjoint * partial;
        });
      }
    }
    jacobian.starts.push_back(jacobian.columns.size());
  }

 private:
  [[nodiscard]] bool is_variable(Slot slot) const {
    return recording_.variable_of(slot) < recording_.variable_count();
  }

  /// Each comes before its operands.
  void find_slots(Slot result) {
    found_.clear();
    const auto add = [this](Slot slot, double /*partial*/) {
      if (recording_.varies(slot) && std::exchange(marks_[slot], 1) == 0) found_.push_back(slot);
    };
    add(result, 1);
    for (std::size_t next = 0; next < found_.size();) {
      const Slot slot = found_[next++];
      if (!is_variable(slot)) recording_.for_each_operand(slot, add);
    }
    std::sort(found_.begin(), found_.end(), std::greater());
  }

  template <class T>
  static std::vector<T>& of_thread() {
    thread_local std::vector<T> cells;
    return cells;
  }

  const Tape::Recording& recording_;
  std::vector<std::uint8_t>& marks_ = of_thread<std::uint8_t>();
  std::vector<double>& adjoints_ = of_thread<double>();
  std::vector<Slot> found_;
};

}  // namespace talweg::detail
