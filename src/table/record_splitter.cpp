#include "table/record_splitter.hpp"

#include <algorithm>

#include "table/cells.hpp"
#include "table/text_stream.hpp"

namespace talweg {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The first quote from `from` on that is not doubled.
std::size_t closing_quote(std::string_view text, std::size_t from) {
  std::size_t quote = text.find('"', from);
  while (quote != kNowhere && text.substr(quote).starts_with("\"\""))
    quote = text.find('"', quote + 2);
  return quote;
}

/// The text up to the end of the line that holds the offset.
std::string_view through_line_of(std::string_view text, std::size_t offset, char line_end) {
  std::string_view rest = text.substr(offset);
  return text.substr(0, offset + take_line(rest, line_end).size());
}

}  // namespace

bool Record::is_empty() const {
  return std::all_of(fields.begin(), fields.end(),
                     [](std::string_view field) { return field.empty(); });
}

std::size_t RecordSplitter::skip_blanks(std::string_view line, std::size_t from) const {
  const auto is_blank = [&](char c) { return c == ' ' || (c == '\t' && dialect_.separator != c); };
  while (from < line.size() && is_blank(line[from])) ++from;
  return from;
}

std::size_t RecordSplitter::field_end(std::string_view line, std::size_t from) const {
  const char separator = dialect_.separator;
  const char other = separator == kSpaces ? '\t' : separator;
  while (from < line.size() && line[from] != separator && line[from] != other) ++from;
  return from;
}

std::string_view RecordSplitter::unquoted(std::string_view inside, std::string_view after) {
  if (trimmed_cell(after).empty() && inside.find('"') == kNowhere) return inside;
  std::string& field = rewritten_.emplace_back();
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) field += inside[i];
  return field += after;
}

RecordSplitter::Split RecordSplitter::split(std::string_view text) {
  fields_.clear();
  if (!rewritten_.empty()) rewritten_.clear();
  Split result;
  std::string_view line = through_line_of(text, 0, dialect_.line_end);
  for (std::size_t at = 0; at <= line.size() && fields_.size() <= kMostColumns; ++at) {
    at = skip_blanks(line, at);
    const std::string_view rest = line.substr(at);
    const bool is_remark = !fields_.empty() && rest.starts_with("# ");
    if (dialect_.separator == kSpaces && (rest.empty() || is_remark)) break;

    const std::size_t close = rest.starts_with('"') ? closing_quote(text, at + 1) : kNowhere;
    if (close == kNowhere) {
      result.has_open_quote |= rest.starts_with('"');
      const std::size_t end = field_end(line, at);
      fields_.push_back(trimmed_cell(line.substr(at, end - at)));
      at = end;
      continue;
    }
    const bool closes_later = close >= line.size();
    if (closes_later) line = through_line_of(text, close, dialect_.line_end);
    const std::size_t end = field_end(line, close + 1);
    const std::string_view after = line.substr(close + 1, end - close - 1);
    result.has_stray_closer |= closes_later && !trimmed_cell(after).empty();
    fields_.push_back(trimmed_cell(unquoted(text.substr(at + 1, close - at - 1), after)));
    at = end;
  }
  result.length = line.size();
  return result;
}

std::vector<RecordSplitter::Cell> RecordSplitter::cells_of(std::string_view text) {
  split(text);
  std::vector<Cell> cells;
  for (const std::string_view field : fields_) {
    const Cell other = is_missing(field) ? Cell::missing : Cell::text;
    cells.push_back(resembles_number(field) && !field.ends_with('"') ? Cell::number : other);
  }
  return cells;
}

/// As wide, and with no text under most of the row's numbers.
bool RecordSplitter::are_alike(const std::vector<Cell>& row, const std::vector<Cell>& other) {
  if (row.size() != other.size()) return false;
  int agreement = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i] == Cell::number) agreement += other[i] == Cell::text ? -1 : 1;
  }
  return agreement > 0;
}

/// Two ditto marks, or an opening quote and a later inch mark, would pass for one quoted field.
/// They show themselves in that the record's first and last lines are each a whole row, or in that
/// its first line is a title and the quotes enclose a row.
bool RecordSplitter::joins_separate_lines(std::string_view record) {
  const auto numbers_in = [](const std::vector<Cell>& cells) {
    return std::count(cells.begin(), cells.end(), Cell::number);
  };
  const std::vector<Cell> joined = cells_of(record);
  const std::string_view last_line = record.substr(record.rfind(dialect_.line_end) + 1);
  const std::vector<Cell> last = cells_of(last_line);
  const std::vector<Cell> first = cells_of(take_line(record, dialect_.line_end));
  if (are_alike(first, last) && joined.size() <= first.size()) return true;
  constexpr std::ptrdiff_t kWordsPerNumberInATitle = 4;
  if (std::ssize(first) <= kWordsPerNumberInATitle * numbers_in(first)) return false;
  const std::vector<Cell> last_enclosed = cells_of(last_line.substr(0, last_line.find('"') + 1));
  bool encloses_row = numbers_in(last_enclosed) > 0;
  // A lone number on a line of its own may be part of an address.
  while (record.find(dialect_.line_end) != kNowhere)
    encloses_row |= numbers_in(cells_of(take_line(record, dialect_.line_end))) > 1;
  return encloses_row;
}

std::optional<Record> RecordSplitter::take(std::string_view& text, bool more_follows) {
  std::string_view rest = text;
  Record record{.text = take_line(rest, dialect_.line_end)};
  record.begins_with_hash = record.text.substr(skip_blanks(record.text, 0)).starts_with('#');
  if (split(record.text).has_open_quote && !record.begins_with_hash) {
    const Split joined = split(text);
    if (joined.has_open_quote && !joined.has_stray_closer && more_follows) return std::nullopt;
    const std::string_view whole = text.substr(0, joined.length);
    if (!joined.has_open_quote && !joined.has_stray_closer && !joins_separate_lines(whole)) {
      record.text = whole;
      record.lines += std::count(whole.begin(), whole.end(), dialect_.line_end);
      rest = text.substr(whole.size());
      take_line(rest, dialect_.line_end);
    }
    split(record.text);
  }
  record.fields = fields_;
  text = rest;
  return record;
}

}  // namespace talweg
