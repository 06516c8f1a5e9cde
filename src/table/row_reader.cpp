#include "table/row_reader.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/text.hpp"
#include "table/text_stream.hpp"

namespace talweg {

namespace {

/// Not a power of two, at which the fields of a row would crowd the same lines of the cache.
constexpr std::size_t kBatchRows = 56;

}  // namespace

std::size_t line_of_row(const Store<LineRun>& runs, std::size_t row) {
  const auto later = runs.find([row](const LineRun& run) { return run.row > row; });
  const LineRun run = runs[later.value_or(runs.size()) - 1];
  return run.line + row - run.row;
}

RowsRead::RowsRead(std::span<const ColumnReader::Kind> kinds) {
  for (const ColumnReader::Kind kind : kinds) columns.emplace_back(kind);
}

bool RowsRead::begins_run(const LineRun& next) {
  if (last_run_ && next.line - last_run_->line == next.row - last_run_->row) return false;
  last_run_ = next;
  return true;
}

void RowsRead::count_rows(std::size_t first_line, std::size_t count) {
  const LineRun run{rows, first_line};
  rows += count;
  if (begins_run(run)) runs.push_back(run);
}

void RowsRead::append(RowsRead& later) {
  for (std::size_t j = 0; j < columns.size(); ++j) columns[j].append(later.columns[j], lines);
  std::vector<LineRun> added;
  for (const LineRun& run : later.runs.in_memory()) {
    const LineRun moved{rows + run.row, lines + run.line};
    if (begins_run(moved)) added.push_back(moved);
  }
  runs.append(added);
  later.runs.resize(0);
  later.last_run_.reset();
  rows += std::exchange(later.rows, 0);
  lines += std::exchange(later.lines, 0);
}

std::size_t RowsRead::bytes_in_memory() const {
  std::size_t bytes = runs.bytes_in_memory();
  for (const ColumnReader& column : columns) bytes += column.bytes_in_memory();
  return bytes;
}

void RowsRead::move_to(const std::shared_ptr<ScratchFile>& file) {
  runs.move_to(file);
  for (ColumnReader& column : columns) column.move_to(file);
}

RowReader::RowReader(const Layout& layout, char line_end, std::span<const std::size_t> places,
                     std::span<const ColumnReader::Kind> kinds)
    : read(kinds),
      layout_(layout),
      line_end_(line_end),
      places_(places),
      splitter_(layout.separator) {
  const auto all_are = [](const auto& range, auto value) {
    return std::count(range.begin(), range.end(), value) == std::ssize(range);
  };
  // Where most columns are unused, it is quicker not to parse them.
  if (all_are(kinds, ColumnReader::Kind::numbers) && all_are(layout.contents, Content::numbers) &&
      layout.names.size() <= 2 * places.size()) {
    batch_.resize(layout.names.size() * kBatchRows);
    point_is_news_.resize(layout.names.size());
  }
}

[[gnu::flatten]] const char* RowReader::parse_plain_row(const char* at, const char* end,
                                                        std::size_t row) {
  const std::size_t width = point_is_news_.size();
  for (std::size_t field = 0; field < width; ++field) {
    double& value = batch_[field * kBatchRows + row];
    auto [stop, error] = fast_float::from_chars(at, end, value);
    if (error != std::errc() || !std::isfinite(value) || stop == end) return nullptr;
    if (point_is_news_[field] != 0 && std::find(at, stop, '.') != stop) return nullptr;
    const bool last = field + 1 == width;
    if (last && *stop == '\r' && line_end_ == '\n' && stop + 1 != end) ++stop;
    if (*stop != (last ? line_end_ : layout_.separator)) return nullptr;
    at = stop + 1;
  }
  return at;
}

bool RowReader::take_plain_rows(std::string_view& text) {
  for (std::size_t j = 0; j < places_.size(); ++j)
    point_is_news_[places_[j]] = read.columns[j].knows_point() ? 0 : 1;
  const char* at = text.data();
  const char* const end = at + text.size();
  std::size_t rows = 0;
  for (; rows < kBatchRows; ++rows) {
    const char* next = parse_plain_row(at, end, rows);
    if (next == nullptr) break;
    at = next;
  }
  if (rows == 0) return false;
  text = {at, end};
  for (std::size_t j = 0; j < places_.size(); ++j)
    read.columns[j].add_plain({&batch_[places_[j] * kBatchRows], rows});
  read.count_rows(read.lines + 1, rows);
  read.lines += rows;
  return true;
}

void RowReader::feed(std::string_view text) {
  while (!text.empty()) {
    if (!batch_.empty() && open_lines_ == 0 && take_plain_rows(text)) continue;
    const std::string_view line = take_line(text, line_end_);
    ++read.lines;
    const bool hashed = open_lines_ == 0 && !hash_line(line).empty();
    if (splitter_.feed(line)) {
      open_lines_ = 0;
      if (!hashed || layout_.is_row_despite_hash(splitter_.fields()))
        add_row(splitter_.fields(), read.lines);
    } else if (hashed) {
      splitter_.reset();
    } else if (++open_lines_; splitter_.pending_bytes() > kLongestLine) {
      throw RowFault{read.lines + 1 - open_lines_,
                     {},
                     fmt::format("a quote opens here, and is not closed within the limit of {} MiB",
                                 kLongestLine >> 20)};
    }
  }
}

void RowReader::add_row(Fields fields, std::size_t line) {
  const auto is_filled = [](std::string_view field) { return !field.empty(); };
  const auto first = std::find_if(fields.begin(), fields.end(), is_filled);
  if (first == fields.end()) return;

  const std::size_t width = layout_.names.size();
  const auto column = static_cast<std::size_t>(first - fields.begin());
  const bool among_values = column < width && layout_.contents[column] != Content::text;
  const bool may_be_summary = among_values || (column == 0 && !layout_.has_summaries_as_labels);
  if (first->front() > '9' && is_total_label(*first, may_be_summary)) {
    throw RowFault{
        line, column < width ? std::optional(column) : std::nullopt,
        fmt::format(
            "{} marks a row of totals, which is not data; delete the row, or put # before it",
            quoted_text(*first))};
  }
  // A separator at the end of the header, or of a row, makes no column.
  const bool too_short =
      fields.size() < width && !(fields.size() + 1 == width && layout_.names.back().empty());
  if (too_short ||
      (fields.size() > width &&
       std::any_of(fields.begin() + static_cast<std::ptrdiff_t>(width), fields.end(), is_filled))) {
    std::string text;
    for (const std::string_view field : fields.first(std::min<std::size_t>(fields.size(), 100)))
      text += std::string(field) + layout_.separator;
    text.pop_back();
    throw RowFault{
        line,
        {},
        fmt::format("the row {} has {} field{}, but the table has {} columns", quoted_text(text),
                    fields.size(), fields.size() == 1 ? "" : "s", width)};
  }

  for (std::size_t j = 0; j < places_.size(); ++j) {
    try {
      read.columns[j].add(places_[j] < fields.size() ? fields[places_[j]] : "", line);
    } catch (CellFault& fault) {
      throw RowFault{line, places_[j], std::move(fault.problem)};
    }
  }
  read.count_rows(line, 1);
}

}  // namespace talweg
