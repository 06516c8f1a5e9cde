// A list of plain values that may be too long for memory.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "support/scratch_file.hpp"

namespace talweg {

/// The values are in memory, ours or a caller's, or in a scratch file. Code that visits them a
/// window at a time works the same on all three.
template <class T>
class Store {
 public:
  static constexpr std::size_t kWindow = 32'768;

  Store() = default;
  explicit Store(std::vector<T> values) : owned_(std::move(values)) {}

  /// The first change makes a copy.
  static Store borrowing(std::span<const T> values) {
    Store store;
    store.borrowed_ = values;
    return store;
  }

  [[nodiscard]] std::size_t size() const { return file_ ? size_in_file_ : in_memory().size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::size_t bytes_in_memory() const { return owned_.size() * sizeof(T); }

  /// All the values, unless they are in a file.
  [[nodiscard]] std::span<const T> in_memory() const {
    return borrowed_.empty() ? std::span<const T>(owned_) : borrowed_;
  }
  /// Null while the values are in memory.
  [[nodiscard]] const std::shared_ptr<ScratchFile>& file() const { return file_; }

  /// Keeps the values in `file` from now on. Null changes nothing.
  void move_to(const std::shared_ptr<ScratchFile>& file) {
    if (file_ || !file) return;
    const Store former = std::exchange(*this, {});
    file_ = file;
    append(former.in_memory());
  }

  void reserve(std::size_t count) {
    if (!file_) own().reserve(count);
  }

  void push_back(const T& value) { file_ ? append({&value, 1}) : own().push_back(value); }

  void append(std::span<const T> values) {
    if (file_) return write(size_in_file_, values);
    own().insert(owned_.end(), values.begin(), values.end());
  }

  /// New values are T{}.
  void resize(std::size_t count) {
    if (!file_) return own().resize(count);
    while (size_in_file_ < count) append(std::vector<T>(std::min(kWindow, count - size_in_file_)));
    size_in_file_ = count;
  }

  /// Replaces the values from `first` on, which must not go past the end of a store in memory.
  void write(std::size_t first, std::span<const T> values) {
    if (!file_) {
      std::copy(values.begin(), values.end(), own().data() + first);
      return;
    }
    size_in_file_ = std::max(size_in_file_, first + values.size());
    while (pages_.size() * kPerPage < size_in_file_) pages_.push_back(file_->add_page());
    for_each_page(first, values, [this](std::size_t offset, std::span<const T> part) {
      file_->write(offset, std::as_bytes(part));
    });
  }

  /// Fills `values` with those from `first` on.
  void read(std::size_t first, std::span<T> values) const {
    if (!file_) {
      std::copy_n(in_memory().data() + first, values.size(), values.data());
      return;
    }
    for_each_page(first, values, [this](std::size_t offset, std::span<T> part) {
      file_->read(offset, std::as_writable_bytes(part));
    });
  }

  [[nodiscard]] T operator[](std::size_t index) const {
    T value{};
    read(index, {&value, 1});
    return value;
  }

  /// The kWindow values from `first` on, or the rest. It points into `buffer` if they were read.
  [[nodiscard]] std::span<const T> window(std::size_t first, std::vector<T>& buffer) const {
    const std::size_t count = std::min(kWindow, size() - first);
    if (!file_) return in_memory().subspan(first, count);
    buffer.resize(count);
    read(first, buffer);
    return buffer;
  }

  /// Calls `visit(values, first)` on one window after another.
  template <class Visit>
  void for_each_window(const Visit& visit) const {
    std::vector<T> buffer;
    for (std::size_t first = 0; first < size(); first += kWindow)
      visit(window(first, buffer), first);
  }

  /// The index of the first value of which `holds` is true.
  template <class Predicate>
  [[nodiscard]] std::optional<std::size_t> find(const Predicate& holds) const {
    std::vector<T> buffer;
    for (std::size_t first = 0; first < size(); first += kWindow) {
      const std::span<const T> values = window(first, buffer);
      const auto found = std::find_if(values.begin(), values.end(), holds);
      if (found != values.end()) return first + (found - values.begin());
    }
    return std::nullopt;
  }

  /// As for_each_window, and keeps the changes that `edit` makes.
  template <class Edit>
  void edit_each_window(const Edit& edit) {
    std::vector<T> copy;
    for (std::size_t first = 0; first < size(); first += kWindow) {
      copy.resize(std::min(kWindow, size() - first));
      read(first, copy);
      edit(std::span(copy), first);
      write(first, copy);
    }
  }

  /// Replaces each value by `change(value)`.
  template <class Change>
  void transform(const Change& change) {
    edit_each_window([&](std::span<T> values, std::size_t /*first*/) {
      std::transform(values.begin(), values.end(), values.begin(), change);
    });
  }

 private:
  static constexpr std::size_t kPerPage = ScratchFile::kPageBytes / sizeof(T);

  std::vector<T>& own() {
    if (!borrowed_.empty()) [[unlikely]] {
      owned_.assign(borrowed_.begin(), borrowed_.end());
      borrowed_ = {};
    }
    return owned_;
  }

  /// Calls `transfer(offset in the file, part)` for the part of `values` on each page.
  template <class Span, class Transfer>
  void for_each_page(std::size_t first, Span values, const Transfer& transfer) const {
    while (!values.empty()) {
      const std::size_t count = std::min(values.size(), kPerPage - first % kPerPage);
      transfer(pages_[first / kPerPage] + first % kPerPage * sizeof(T), values.first(count));
      first += count;
      values = values.subspan(count);
    }
  }

  std::vector<T> owned_;
  std::span<const T> borrowed_;
  std::shared_ptr<ScratchFile> file_;
  std::vector<std::size_t> pages_;
  std::size_t size_in_file_ = 0;
};

}  // namespace talweg
