#include "table/block.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "support/text.hpp"
#include "table/cells.hpp"
#include "table/summary_labels.hpp"

namespace talweg {
namespace {

Content content_of(std::string_view cell, DateParser& dates) {
  if (is_missing(cell)) return Content::empty;
  if (parse_cell_number(cell)) return Content::numbers;
  return dates.parse(cell) ? Content::dates : Content::text;
}

/// Whether the line has words alone, or begins with a word where the row above has a value.
bool breaks_off(const Line& line, const Line& above) {
  const auto first = std::find_if(line.kinds.begin(), line.kinds.end(),
                                  [](Content kind) { return kind != Content::empty; });
  if (first == line.kinds.end() || *first != Content::text || above.value_count() == 0)
    return false;
  const auto column = static_cast<std::size_t>(first - line.kinds.begin());
  if (resembles_number(line.cells[column])) return false;
  const bool is_narrower = line.after_gap && line.cells.size() < above.cells.size();
  const bool is_under_value =
      is_value(above.kind(column)) && line.cells.size() <= above.cells.size();
  return line.value_count() == 0 || is_under_value || is_narrower;
}

struct Sample {
  std::vector<Line> plain;
  std::vector<Line> hashed;  ///< With values, and no space after the '#'.
};

/// Up to kSampleRows lines that belong together.
Sample sample_lines(LineCursor cursor) {
  constexpr std::size_t kMostLines = 2000;
  Sample sample;
  for (std::size_t read = 0; read < kMostLines && sample.plain.size() < kSampleRows; ++read) {
    std::optional<Line> line = cursor.next();
    if (!line) break;
    if (!line->begins_with_hash) {
      if (!sample.plain.empty() && breaks_off(*line, sample.plain.back())) break;
      sample.plain.push_back(std::move(*line));
    } else if (line->value_count() > 0 && line->cells[0] != "#" &&
               !line->cells[0].starts_with("# ") && sample.hashed.size() <= kSampleRows) {
      sample.hashed.push_back(std::move(*line));
    }
  }
  return sample;
}

}  // namespace

std::size_t Line::value_count() const {
  return std::count_if(kinds.begin(), kinds.end(), is_value);
}

std::optional<Line> LineCursor::next() {
  while (offset_ < text_.size()) {
    std::string_view rest = text_.substr(offset_);
    const Record record = splitter_.take(rest).value_or(Record());
    Line line{.begin = offset_,
              .end = text_.size() - rest.size(),
              .begins_with_hash = record.begins_with_hash,
              .begins_with_quote = record.text.starts_with('"'),
              .after_gap = after_gap_};
    offset_ = line.end;
    after_gap_ = record.is_empty() || record.begins_with_hash;
    if (record.is_empty()) continue;
    for (const std::string_view field : record.fields) {
      line.cells.emplace_back(field);
      line.kinds.push_back(content_of(field, dates_));
    }
    return line;
  }
  return std::nullopt;
}

Block::Block(std::string_view text, std::size_t offset, Dialect dialect) {
  Sample sample = sample_lines({text, offset, dialect});
  rows_ = std::move(sample.plain);
  const auto row = std::find_if(rows_.begin(), rows_.end(),
                                [](const Line& line) { return line.value_count() > 0; });
  // Where every row begins with '#', that is part of its id. Where most do, it may be.
  if (sample.hashed.size() > rows_.size() && row == rows_.end()) {
    hash_lines_ = HashLines::rows;
    rows_ = std::move(sample.hashed);
  } else if (sample.hashed.size() > rows_.size() && row->kinds[0] == Content::text) {
    hash_lines_ = HashLines::unclear;
  }
  measure(rows_);
}

void Block::measure(std::span<const Line> rows) {
  std::map<std::size_t, std::size_t> rows_of_width;
  std::vector<std::array<std::size_t, 4>> votes;
  for (const Line& row : rows) {
    ++rows_of_width[row.cells.size()];
    votes.resize(std::max(votes.size(), row.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (row.kinds[column] != Content::empty)
        ++votes[column].at(static_cast<std::size_t>(row.kinds[column]));
    }
  }
  std::size_t most = 0;
  width_ = 0;
  for (const auto& [width, count] : rows_of_width) {
    if (count >= most) std::tie(width_, most) = std::pair(width, count);
  }
  contents_.clear();
  for (const auto& column : votes) {
    contents_.push_back(
        static_cast<Content>(std::max_element(column.begin(), column.end()) - column.begin()));
  }
}

bool Block::is_units(const Line& line) const {
  std::size_t words = 0;
  bool has_label = false;
  for (std::size_t column = 0; column < line.cells.size(); ++column) {
    const std::string& cell = line.cells[column];
    if (holds_values(column) && (is_value(line.kinds[column]) || resembles_number(cell)))
      return false;
    if (line.kinds[column] != Content::text) continue;
    if (holds_values(column)) ++words;
    has_label |= column < contents_.size() && contents_[column] == Content::text &&
                 cell.find_first_of("[(-") != 0;
  }
  // A label and one word, as in "S1,high", are a row with a bad value.
  return words > (has_label ? 1 : 0) || line.cells.size() < filled_width();
}

std::optional<std::size_t> Block::skip_units() {
  const auto has_values = [](const Line& line) { return line.value_count() > 0; };
  const auto first_values = std::find_if(rows_.begin(), rows_.end(), has_values);
  if (first_values == rows_.end()) return std::nullopt;
  // The first line with numbers may be units too, with settings beside them.
  const bool has_two_more = rows_.end() - first_values > 2;
  measure({first_values + (has_two_more ? 1 : 0), rows_.end()});
  std::size_t units = 0;
  while (units < std::min(kMostUnitLines, rows_.size() - 1) && is_units(rows_[units])) ++units;
  const auto end = units > 0 ? std::optional(rows_[units - 1].end) : std::nullopt;
  rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(units));
  measure(rows_);
  return end;
}

std::size_t Block::filled_width() const {
  std::size_t width = width_;
  while (width > 1 && contents_[width - 1] == Content::empty) --width;
  return width;
}

double Block::value_share() const {
  double total = 0;
  for (const Line& row : rows_) {
    const auto values = static_cast<double>(row.value_count());
    double words = 0;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string& cell = row.cells[column];
      // The wrong separator leaves the halves of two numbers in one cell: "5 ok 2".
      if (row.kinds[column] == Content::text)
        words += is_decimal_digit(cell.front()) && is_decimal_digit(cell.back()) ? 2 : 1;
    }
    if (row.cells.size() == width_ && values > 0) total += values / (values + words);
  }
  return total / static_cast<double>(std::max<std::size_t>(rows_.size(), 1));
}

bool Block::has_row_names() const {
  return std::all_of(rows_.begin(), rows_.end(), [](const Line& row) {
    const std::string& name = row.cells[0];
    return row.kinds[0] == Content::text ||
           (row.begins_with_quote && std::all_of(name.begin(), name.end(), is_decimal_digit));
  });
}

/// Rows may leave out columns of remarks at the end if two of them do. One alone was cut short.
std::size_t Block::least_fields() const {
  std::vector<std::size_t> widths;
  for (const Line& row : rows_) widths.push_back(row.cells.size());
  if (widths.empty()) return 0;
  std::sort(widths.begin(), widths.end());
  std::size_t least = widths[std::min<std::size_t>(1, widths.size() - 1)];
  for (std::size_t column = least; column < contents_.size(); ++column) {
    if (holds_values(column)) least = column + 1;
  }
  return least;
}

/// Semicolons between the fields are a sign of decimal commas, unless a decimal point shows.
char Block::decimal_mark(char separator) const {
  bool has_points = false;
  for (const Line& row : rows_) {
    for (const std::string& cell : row.cells) {
      const auto number = parse_cell_number(cell);
      if (number && number->evidence == CellNumber::Evidence::comma) return ',';
      has_points |= number && number->evidence == CellNumber::Evidence::point;
    }
  }
  if (has_points) return '.';
  return separator == ';' && width_ > 1 ? ',' : 0;
}

/// A word is an ordinary label if it comes too soon to summarise anything, and recurs or is
/// doubtful anyway; or if it is doubtful and recurs, as the direction "N" does. "A Total" is a
/// summary if "A" is a label too.
std::map<std::string, int> Block::summary_evidence() const {
  constexpr std::size_t kLeastSummarised = 2;
  struct Seen {
    std::size_t first_row;
    std::size_t last_row;
  };
  std::map<std::string, int> evidence;
  std::map<std::string, Seen> seen;
  std::set<std::string> other_labels;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (std::size_t column = 0; column < rows_[row].cells.size(); ++column) {
      const std::string& cell = rows_[row].cells[column];
      const auto label =
          rows_[row].kinds[column] == Content::text ? summary_label(cell) : std::nullopt;
      if (!label) {
        if (column == 0 || rows_[row].kinds[column] == Content::text)
          other_labels.insert(case_folded(cell));
        continue;
      }
      Seen& where = seen.try_emplace(label->word, Seen{row, row}).first->second;
      const bool recurs = where.first_row < row;
      const bool is_doubtful = label->evidence < kSurelySummary;
      const bool is_early = where.first_row < kLeastSummarised;
      const bool is_close = row <= where.last_row + kLeastSummarised;
      where.last_row = row;
      if (!label->subject.empty() && other_labels.contains(label->subject)) {
        evidence[label->word] = kSurelySummary;
      } else if ((is_early && (recurs || is_doubtful)) ||
                 (recurs && (label->evidence == kPossiblySummary || (is_doubtful && is_close)))) {
        evidence.emplace(label->word, 0);
      }
    }
  }
  return evidence;
}

void Block::describe(Layout& layout) const {
  layout.contents = contents_;
  layout.contents.resize(layout.names.size(), Content::empty);
  // A separator at the end of the header makes no column.
  std::size_t named = layout.names.size();
  while (named > 1 && layout.names[named - 1].empty() &&
         layout.contents[named - 1] == Content::empty)
    --named;
  // Where spaces separate, a short row does not show which cell it lacks.
  layout.least_fields =
      layout.dialect.separator == kSpaces ? named : std::min(named, least_fields());
  layout.decimal_mark = decimal_mark(layout.dialect.separator);
  layout.hash_lines = hash_lines_;
  layout.summary_evidence = summary_evidence();
}

}  // namespace talweg
