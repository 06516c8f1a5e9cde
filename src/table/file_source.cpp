// Columns read from delimited text files.
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "support/parallel.hpp"
#include "support/text.hpp"
#include "table/row_reader.hpp"
#include "table/text_stream.hpp"

namespace talweg {
namespace {

/// One file, opened as far as its header.
struct OpenFile {
  OpenFile(const std::string& path, const Files& settings, std::span<const std::string> wanted)
      : stream(path, settings.encoding) {
    // The layout needs a fair number of lines, however long they are.
    constexpr std::ptrdiff_t kLeastLines = 8;
    for (std::string_view more = stream.next(); !more.empty(); more = stream.next()) {
      beginning += more;
      if (std::count(beginning.begin(), beginning.end(), stream.line_end()) >= kLeastLines) break;
    }
    layout = detect_layout(beginning, stream.line_end(), wanted, stream.name());

    const auto is_ascii = [](const std::string& name) {
      return std::all_of(name.begin(), name.end(), [](char c) { return c > 0; });
    };
    const auto garbled = std::find_if_not(layout.names.begin(), layout.names.end(), is_valid_utf8);
    if (garbled != layout.names.end() && !std::all_of(wanted.begin(), wanted.end(), is_ascii)) {
      throw InputError(fmt::format(
          "{} is not UTF-8: its header has {}; name its --encoding, such as windows-1252",
          stream.name(), quoted_text(*garbled)));
    }
  }

  TextStream stream;
  std::string beginning;
  Layout layout;
};

/// Lines are counted on through all the files; this turns such a count into a file and its line.
struct LineIndex {
  std::vector<std::pair<std::size_t, std::string>> files;  ///< The lines before each, and its name.

  [[nodiscard]] std::string place(std::size_t line) const {
    const auto after = std::partition_point(files.begin() + 1, files.end(),
                                            [line](const auto& file) { return file.first < line; });
    return fmt::format("{}, line {}", std::prev(after)->second, line - std::prev(after)->first);
  }
};

ColumnReader::Kind reader_kind(ColumnRequest::Kind request, Content content) {
  using Request = ColumnRequest::Kind;
  using Kind = ColumnReader::Kind;
  if (request == Request::labels ||
      (request == Request::numbers_or_labels && content == Content::text))
    return Kind::labels;
  if (request == Request::numbers_if_possible &&
      (content == Content::text || content == Content::dates))
    return Kind::ignored;
  return content == Content::dates ? Kind::dates : Kind::numbers;
}

class FileSource final : public Source {
 public:
  FileSource(Files files, std::span<const std::string> wanted)
      : files_(std::move(files)), wanted_(wanted.begin(), wanted.end()) {
    if (files_.paths.empty()) throw InputError("no data file is given");
    first_ = std::make_unique<OpenFile>(files_.paths.front(), files_, wanted_);
  }

  [[nodiscard]] std::string description() const override { return first_->stream.name(); }
  [[nodiscard]] const std::vector<std::string>& header() const override {
    return first_->layout.names;
  }

  Table load(std::span<const ColumnRequest> requests) override {
    for (const ColumnRequest& request : requests) {
      kinds_.push_back(reader_kind(request.kind, first_->layout.contents[request.index]));
      all_.columns.emplace_back(kinds_.back());
    }
    Table table{.notes = first_->layout.notes};
    read_file_rows(*first_, places_in(*first_, requests));
    for (const std::string& path : std::span(files_.paths).subspan(1)) {
      OpenFile file(path, files_, wanted_);
      read_file_rows(file, places_in(file, requests));
    }

    table.row_count = all_.rows;
    for (std::size_t j = 0; j < requests.size(); ++j) {
      try {
        table.columns.push_back(
            all_.columns[j].finish(files_, first_->layout.suggests_decimal_commas));
      } catch (const CellFault& fault) {
        refuse({fault.line, requests[j].index, fault.problem}, first_->layout);
      }
    }
    table.place = [index = std::move(index_), runs = std::move(all_.runs)](std::size_t row) {
      const LineRun& run = *std::prev(std::partition_point(
          runs.begin(), runs.end(), [row](const LineRun& next) { return next.row <= row; }));
      return index.place(run.line + row - run.row);
    };
    return table;
  }

 private:
  [[noreturn]] void refuse(const RowFault& fault, const Layout& layout) const {
    std::string column;
    if (fault.column) {
      const std::string& name = layout.names[*fault.column];
      column = fmt::format(", column {}",
                           name.empty() ? std::to_string(*fault.column + 1) : quoted_text(name));
    }
    throw InputError(fmt::format("{}{}: {}", index_.place(fault.line), column, fault.problem));
  }

  /// Later files may have the same columns in another order.
  std::vector<std::size_t> places_in(const OpenFile& file,
                                     std::span<const ColumnRequest> requests) const {
    std::vector<std::size_t> places;
    for (const ColumnRequest& request : requests) places.push_back(request.index);
    if (file.layout.names == header()) return places;
    std::multimap<std::string, std::size_t> by_name;
    for (std::size_t i = 0; i < file.layout.names.size(); ++i)
      by_name.emplace(case_folded(file.layout.names[i]), i);
    for (std::size_t& place : places) {
      const std::string name = case_folded(header()[place]);
      if (by_name.count(name) != 1) {
        throw InputError(fmt::format("{} must have one column {}, as {} does; it has {}",
                                     file.stream.name(), quoted_text(header()[place]),
                                     description(), listed(file.layout.names)));
      }
      place = by_name.find(name)->second;
    }
    return places;
  }

  void read_file_rows(OpenFile& file, const std::vector<std::size_t>& places) {
    const char line_end = file.stream.line_end();
    index_.files.emplace_back(all_.lines, file.stream.name());
    std::string_view text = file.beginning;
    for (std::size_t line = 0; line < file.layout.lines_before_data; ++line)
      take_line(text, line_end);
    all_.lines += file.layout.lines_before_data;

    std::deque<RowReader> readers;
    readers.emplace_back(file.layout, line_end, places, kinds_);
    const std::size_t rows_before = all_.rows;
    read_stretch(file, text, places, readers);
    reserve_for(file, all_.rows - rows_before);
    for (text = file.stream.next(); !text.empty(); text = file.stream.next()) {
      read_stretch(file, text, places, readers);
      const auto files_done = static_cast<double>(index_.files.size() - 1);
      if (on_progress)
        on_progress((files_done + file.stream.done()) / static_cast<double>(files_.paths.size()));
    }
    if (readers[0].inside_record())
      refuse(
          {all_.lines + 1 - readers[0].open_lines(), {}, "a quote opens here and is never closed"},
          file.layout);
  }

  /// Growing by doubling would hold the columns twice; pages that are reserved and unused are free.
  void reserve_for(const OpenFile& file, std::size_t rows_in_beginning) {
    if (file.stream.size_hint() <= file.beginning.size() || &file != first_.get()) return;
    const double stretches =
        static_cast<double>(file.stream.size_hint()) / static_cast<double>(file.beginning.size());
    for (ColumnReader& column : all_.columns)
      column.reserve(
          static_cast<std::size_t>(1.1 * stretches * static_cast<double>(rows_in_beginning)));
  }

  /// Only where there are no quotes is every line end sure to be the end of a record.
  void read_stretch(const OpenFile& file, std::string_view text,
                    const std::vector<std::size_t>& places, std::deque<RowReader>& readers) {
    constexpr std::size_t kPieceBytes = std::size_t{128} << 10;
    const char line_end = file.stream.line_end();
    const bool divisible = !readers[0].inside_record() && text.find('"') == std::string_view::npos;
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
      const std::size_t end = divisible ? text.find(line_end, kPieceBytes) : std::string_view::npos;
      pieces.push_back(text.substr(0, end == std::string_view::npos ? end : end + 1));
      text.remove_prefix(pieces.back().size());
      if (readers.size() < pieces.size())
        readers.emplace_back(file.layout, line_end, places, kinds_);
    }

    std::vector<std::optional<RowFault>> faults(pieces.size());
    parallel_for(pieces.size(), [&](std::size_t i) {
      try {
        readers[i].feed(pieces[i]);
      } catch (RowFault& fault) {
        faults[i] = std::move(fault);
      }
    });
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (faults[i])
        refuse({all_.lines + faults[i]->line, faults[i]->column, faults[i]->problem}, file.layout);
      all_.append(readers[i].read);
    }
  }

  Files files_;
  std::vector<std::string> wanted_;
  std::unique_ptr<OpenFile> first_;
  std::vector<ColumnReader::Kind> kinds_;
  RowsRead all_;
  LineIndex index_;
};

}  // namespace

std::unique_ptr<Source> open_source(const Files& files, std::span<const std::string> wanted) {
  return std::make_unique<FileSource>(files, wanted);
}

}  // namespace talweg
