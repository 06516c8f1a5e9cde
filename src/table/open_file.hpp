// One file, opened as far as its header, and then its rows.
#pragma once

#include <functional>

#include "table/portions.hpp"
#include "table/row_collector.hpp"
#include "table/row_reader.hpp"
#include "table/text_stream.hpp"

namespace talweg {

class OpenFile {
 public:
  /// `wanted` are the names that help to find the header. Throws InputError.
  OpenFile(const std::string& path, const Files& settings, const WantedNames& wanted);

  [[nodiscard]] const std::string& name() const { return stream_.name(); }
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// Whether a reader can begin in the middle: it is neither compressed nor in another encoding.
  [[nodiscard]] bool is_divisible() const { return stream_.is_divisible(); }
  /// A hash of the file's beginning.
  [[nodiscard]] std::size_t fingerprint() const { return std::hash<std::string>()(beginning_); }
  /// About how many rows there are in this many bytes of such files.
  [[nodiscard]] std::size_t rows_in(std::size_t bytes) const;

  /// Adds the portion's rows to `rows`, and may be called once. `places` and `kinds` are as for
  /// RowReader, and `on_progress` is told the share of the file that has been read. Throws a
  /// RowFault, whose line is counted as `rows` counts them. Returns false if the next portion
  /// cannot be read by itself: this one ends inside quotes, say, or below the table.
  bool read(const Portion& portion, std::span<const std::size_t> places,
            std::span<const ColumnReader::Kind> kinds, RowCollector& rows,
            const std::function<void(double)>& on_progress);

 private:
  /// Reads on until the beginning has a table with the wanted columns and a few rows of it.
  std::optional<Layout> find_layout();
  /// The lines before the first row.
  [[nodiscard]] RowsRead head(std::span<const ColumnReader::Kind> kinds) const;

  const WantedNames& wanted_;
  TextStream stream_;
  std::string beginning_;
  Layout layout_;
};

}  // namespace talweg
