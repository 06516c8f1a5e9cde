// Columns read from CSV files.
#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/text.hpp"
#include "table/record_reader.hpp"
#include "table/table.hpp"
#include "talweg/base.hpp"

namespace talweg {
namespace {

/// A finite number, NaN for a missing cell, or nothing for text.
std::optional<double> parse_cell(std::string_view text) {
  if (text.empty() || text == "NA") return std::numeric_limits<double>::quiet_NaN();
  if (text.front() == '+') text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || std::isinf(value))
    return std::nullopt;
  return value;
}

/// The first row of a run of rows on consecutive lines.
struct LineRun {
  std::size_t row;
  std::size_t line;
  std::string file;
};

class FileSource final : public Source {
 public:
  explicit FileSource(Files files) : files_(std::move(files)) {
    if (files_.paths.empty()) throw InputError("no data file is given");
    header_ = open(files_.paths.front());
    description_ = reader_->name();
  }

  [[nodiscard]] std::string description() const override { return description_; }
  [[nodiscard]] const std::vector<std::string>& header() const override { return header_; }

  Table load(std::span<const ColumnRequest> requests) override {
    Table table{.columns = std::vector<NumberColumn>(requests.size())};
    coders_.resize(requests.size());
    std::vector<LineRun> runs;
    for (std::size_t file = 0; file < files_.paths.size(); ++file) {
      if (file > 0 && open(files_.paths[file]) != header_) {
        throw InputError(
            fmt::format("{} has other columns than {}", reader_->name(), description_));
      }
      for (std::size_t expected_line = 0; reader_->next(); expected_line = reader_->line() + 1) {
        if (reader_->line() != expected_line) {
          runs.push_back({table.row_count, reader_->line(), reader_->name()});
        }
        add_row(requests, table);
      }
    }
    table.place = [runs = std::move(runs)](std::size_t row) {
      const LineRun& run = *std::prev(std::partition_point(
          runs.begin(), runs.end(), [row](const LineRun& next) { return next.row <= row; }));
      return fmt::format("{}, line {}", run.file, run.line + row - run.row);
    };
    return table;
  }

 private:
  std::vector<std::string> open(const std::string& path) {
    reader_ = std::make_unique<RecordReader>(path);
    if (!reader_->next()) throw InputError(fmt::format("{} is empty", reader_->name()));
    std::vector<std::string> names = reader_->fields();
    for (std::string& name : names) name = normalized(name);
    return names;
  }

  void add_row(std::span<const ColumnRequest> requests, Table& table) {
    const std::vector<std::string>& fields = reader_->fields();
    if (fields.size() != header_.size()) {
      throw InputError(fmt::format("{}, line {}: there are {} fields, but the header has {}",
                                   reader_->name(), reader_->line(), fields.size(),
                                   header_.size()));
    }
    for (std::size_t j = 0; j < requests.size(); ++j) {
      NumberColumn& column = table.columns[j];
      if (column.holds_text) continue;
      const std::string& text = fields[requests[j].index];
      if (requests[j].kind == ColumnRequest::Kind::labels) {
        coders_[j].append(text, column);
      } else if (const auto value = parse_cell(text)) {
        column.owned.push_back(*value);
      } else if (requests[j].kind == ColumnRequest::Kind::numbers_if_possible) {
        column = {.holds_text = true};
      } else {
        throw InputError(fmt::format("{}, line {}, column {}: {} is not a finite number",
                                     reader_->name(), reader_->line(),
                                     quoted_text(header_[requests[j].index]), quoted_text(text)));
      }
    }
    ++table.row_count;
  }

  Files files_;
  std::unique_ptr<RecordReader> reader_;
  std::vector<LabelCoder> coders_;
  std::string description_;
  std::vector<std::string> header_;
};

}  // namespace

std::unique_ptr<Source> open_source(const Files& files) {
  return std::make_unique<FileSource>(files);
}

}  // namespace talweg
