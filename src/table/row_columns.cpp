#include "table/row_columns.hpp"

#include <algorithm>
#include <utility>

#include "support/diagnostics.hpp"
#include "support/messages.hpp"
#include "talweg/team.hpp"

namespace talweg {
namespace {

constexpr std::string_view kRowNumber = "$0";
constexpr std::string_view kFileName = "$file";

/// `value(file, row)` gives each cell, where the row counts from this rank's first of that file.
template <class Value>
NumberColumn column_from(const Table& table, const Value& value) {
  NumberColumn column{.is_complete = true};
  column.values.move_to(table.columns.front().values.file());
  column.values.resize(table.row_count);
  auto span = table.files.begin();
  std::size_t begin = 0;
  column.values.edit_each_window([&](std::span<double> window, std::size_t first) {
    for (std::size_t i = 0; i < window.size(); ++i) {
      while (first + i >= span->end) begin = span++->end;
      window[i] = value(span->file, first + i - begin);
    }
  });
  return column;
}

class WithRowColumns final : public Source {
 public:
  WithRowColumns(std::unique_ptr<Source> source, std::vector<std::string> paths)
      : source_(std::move(source)), paths_(std::move(paths)), header_(source_->header()) {
    header_.emplace_back(kRowNumber);
    if (!paths_.empty()) header_.emplace_back(kFileName);
  }

  [[nodiscard]] std::string description() const override { return source_->description(); }
  [[nodiscard]] const std::vector<std::string>& header() const override { return header_; }

  Table load(std::span<const ColumnRequest> requests) override {
    const std::size_t own = source_->header().size();
    std::vector<ColumnRequest> real;
    std::ranges::copy_if(requests, std::back_inserter(real),
                         [own](const ColumnRequest& request) { return request.index < own; });
    refuse_if(real.empty(), "the model needs a column of {} besides $0 and $file", description());
    source_->settings = settings;
    Table table = source_->load(real);
    for (std::size_t j = 0; j < requests.size(); ++j) {
      if (requests[j].index < own) continue;
      NumberColumn column = requests[j].index == own ? row_numbers(table, requests[j].kind)
                                                     : file_names(table, requests[j].kind);
      table.columns.insert(table.columns.begin() + static_cast<std::ptrdiff_t>(j),
                           std::move(column));
    }
    return table;
  }

 private:
  /// They begin again in each file.
  [[nodiscard]] NumberColumn row_numbers(const Table& table, ColumnRequest::Kind kind) const {
    std::vector<std::size_t> own_rows(std::max<std::size_t>(paths_.size(), 1));
    std::size_t begin = 0;
    for (const FileSpan& span : table.files)
      own_rows[span.file] += span.end - std::exchange(begin, span.end);
    const std::vector<Message> ranks = share(table.team, {.counts = own_rows});
    std::vector<std::size_t> before(own_rows.size());
    for (const Message& lower :
         std::span(ranks).first(table.team != nullptr ? table.team->rank() : 0))
      std::ranges::transform(before, lower.counts, before.begin(), std::plus());
    NumberColumn column = column_from(table, [&](std::size_t file, std::size_t row) {
      return static_cast<double>(before[file] + row);
    });
    if (kind != ColumnRequest::Kind::labels) return column;
    std::vector<std::size_t> totals(own_rows.size());
    for (const Message& rank : ranks)
      std::ranges::transform(totals, rank.counts, totals.begin(), std::plus());
    const std::size_t most = std::ranges::max(totals);
    for (std::size_t row = 0; row < most; ++row) column.labels.push_back(std::to_string(row));
    return column;
  }

  [[nodiscard]] NumberColumn file_names(const Table& table, ColumnRequest::Kind kind) const {
    refuse_if(kind == ColumnRequest::Kind::numbers,
              "$file holds text; compare it, as in $file == \"a.csv\", or give it to {}",
              Option::by);
    LabelCoder coder;
    std::vector<std::string> labels;
    std::vector<double> codes;
    for (const std::string& path : paths_) codes.push_back(coder.code(path, labels));
    NumberColumn column =
        column_from(table, [&](std::size_t file, std::size_t /*row*/) { return codes[file]; });
    column.labels = std::move(labels);
    return column;
  }

  std::unique_ptr<Source> source_;
  std::vector<std::string> paths_;
  std::vector<std::string> header_;
};

}  // namespace

bool is_by_place(std::string_view name) {
  return name == kFileName || (name.size() > 1 && name[0] == '$' &&
                               name.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

std::unique_ptr<Source> with_row_columns(std::unique_ptr<Source> source, const Wanted& wanted,
                                         std::vector<std::string> paths) {
  if (std::ranges::none_of(wanted.keys, is_row_column) &&
      std::ranges::none_of(wanted.others, is_row_column))
    return source;
  return std::make_unique<WithRowColumns>(std::move(source), std::move(paths));
}

}  // namespace talweg
