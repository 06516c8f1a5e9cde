#include "table/open_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "support/parallel.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

/// Reads stretches of text side by side, each on the guess that it does not begin inside quotes.
/// Where the guess was wrong, the reader of the stretch before reads on instead.
class ParallelReader {
 public:
  using MakeReader = std::function<std::unique_ptr<RowReader>()>;

  ParallelReader(MakeReader make_reader, RowCollector& rows)
      : make_reader_(std::move(make_reader)), rows_(rows) {}

  void read(std::string_view text) {
    Stretch stretch{std::string(text)};
    parse(stretch);
    collect(stretch);
  }

  void read_rest(TextStream& stream, const std::function<void(double)>& on_progress) {
    std::vector<Stretch> stretches(3 * thread_count());
    const auto fetch = [&](std::size_t slot) {
      Stretch& stretch = stretches[slot];
      try {
        stream.next(stretch.text);
      } catch (const InputError&) {
        // A fault in an earlier row is reported first, whatever the threads.
        stretch.read_error = std::current_exception();
      }
      stretch.done = stream.done();
      return stretch.read_error || !stretch.text.empty();
    };
    pipeline(
        stretches.size(), fetch, [&](std::size_t slot) { parse(stretches[slot]); },
        [&](std::size_t slot) {
          collect(stretches[slot]);
          on_progress(stretches[slot].done);
        });
  }

  [[nodiscard]] std::optional<std::size_t> line_of_open_quote() const {
    return in_quotes_ ? std::optional(rows_.lines() + 1 - in_quotes_->open_lines()) : std::nullopt;
  }

 private:
  struct Stretch {
    std::string text;
    std::unique_ptr<RowReader> reader;
    std::optional<RowFault> fault;
    std::exception_ptr read_error;
    double done = 0;
  };

  void parse(Stretch& stretch) const {
    if (stretch.read_error) return;
    if (!stretch.reader) stretch.reader = make_reader_();
    try {
      stretch.fault.reset();
      stretch.reader->feed(stretch.text);
    } catch (RowFault& fault) {
      stretch.fault = std::move(fault);
    }
  }

  void collect(Stretch& stretch) {
    if (stretch.read_error) std::rethrow_exception(stretch.read_error);
    if (in_quotes_) {
      stretch.reader = std::move(in_quotes_);
      parse(stretch);
    }
    if (const auto& fault = stretch.fault)
      throw RowFault{rows_.lines() + fault->line, fault->column, fault->problem};
    rows_.append(stretch.reader->read);
    if (stretch.reader->inside_record()) in_quotes_ = std::move(stretch.reader);
  }

  MakeReader make_reader_;
  RowCollector& rows_;
  std::unique_ptr<RowReader> in_quotes_;
};

}  // namespace

OpenFile::OpenFile(const std::string& path, const Files& settings,
                   std::span<const std::string> wanted)
    : stream_(path, settings.encoding) {
  // The layout needs a fair number of lines, however long they are.
  constexpr std::ptrdiff_t kLeastLines = 8;
  std::string more;
  do {
    stream_.next(more);
    beginning_ += more;
  } while (!more.empty() &&
           std::count(beginning_.begin(), beginning_.end(), stream_.line_end()) < kLeastLines);
  layout_ = detect_layout(beginning_, stream_.line_end(), wanted, name());

  const auto garbled = std::find_if_not(layout_.names.begin(), layout_.names.end(), is_valid_utf8);
  if (garbled != layout_.names.end() && !std::all_of(wanted.begin(), wanted.end(), is_ascii)) {
    throw InputError(
        fmt::format("{} is not UTF-8: its header has {}; name its --encoding, such as windows-1252",
                    name(), quoted_text(*garbled)));
  }
}

std::size_t OpenFile::rows_in(std::size_t bytes) const {
  const auto lines = std::count(beginning_.begin(), beginning_.end(), stream_.line_end());
  return static_cast<std::size_t>(static_cast<double>(bytes) * static_cast<double>(lines) /
                                  static_cast<double>(beginning_.size() + 1));
}

std::optional<std::size_t> OpenFile::read(const Portion& portion,
                                          std::span<const std::size_t> places,
                                          std::span<const ColumnReader::Kind> kinds,
                                          RowCollector& rows,
                                          const std::function<void(double)>& on_progress) {
  const char line_end = stream_.line_end();
  std::string_view text = beginning_;
  for (std::size_t line = 0; line < layout_.lines_before_data; ++line) take_line(text, line_end);
  if (portion.begin == 0) rows.skip_lines(layout_.lines_before_data);

  ParallelReader reader(
      [&] { return std::make_unique<RowReader>(layout_, line_end, places, kinds); }, rows);
  if (portion.is_whole()) {
    reader.read(text);
  } else {
    const std::size_t data_begin = stream_.text_begin() + beginning_.size() - text.size();
    stream_.restrict_to(std::max(portion.begin, data_begin), portion.end);
  }
  if (!stream_.ended()) reader.read_rest(stream_, on_progress);
  return reader.line_of_open_quote();
}

}  // namespace talweg
