#include "table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "support/text.hpp"
#include "table/cells.hpp"
#include "table/dates.hpp"
#include "table/text_stream.hpp"
#include "talweg/base.hpp"

namespace talweg {
namespace {

struct Record {
  std::vector<std::string> fields;
  std::vector<Content> kinds;
  std::size_t last_line = 0;
  bool commented = false;
  bool starts_quoted = false;

  [[nodiscard]] std::size_t count(Content kind) const {
    return std::count(kinds.begin(), kinds.end(), kind);
  }
  [[nodiscard]] std::size_t values() const {
    return count(Content::numbers) + count(Content::dates);
  }
  [[nodiscard]] Content kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : Content::empty;
  }
};

/// The first records of a file as one separator splits them, and how much like a table they look.
class Reading {
 public:
  Reading(std::string_view text, char line_end, char separator, const std::set<std::string>& wanted)
      : separator_(separator) {
    split(text, line_end);
    measure();
    find_header(wanted);
  }

  /// The share of cells that are values in rows of the usual width, with more for a header.
  [[nodiscard]] double score() const {
    double total = 0;
    double rows = 0;
    for (const Record& record : data()) {
      if (record.commented) continue;
      rows += 1;
      const std::size_t filled = record.values() + record.count(Content::text);
      if (record.fields.size() == width_ && filled > 0)
        total += static_cast<double>(record.values()) / static_cast<double>(filled);
    }
    const double header =
        header_ ? (names_matched_ > 0 ? 1 + static_cast<double>(names_matched_) : 0.5) : 0;
    return total / std::max(rows, 1.0) + (header_ && !header_fits() ? header / 2 : header);
  }

  /// All values, under a header with several of the user's names: no other separator can do better.
  [[nodiscard]] bool is_perfect() const {
    return names_matched_ > 1 && score() >= 2 + static_cast<double>(names_matched_);
  }

  [[nodiscard]] bool is_empty() const { return records_.empty(); }

  [[nodiscard]] Layout layout(const std::set<std::string>& wanted) const {
    Layout layout{.separator = separator_, .contents = contents_};
    if (header_) {
      layout.names = header_names();
      layout.lines_before_data = records_[first_row_ - 1].last_line;
      if (first_row_ > *header_ + 1)
        layout.notes.push_back(
            fmt::format("line {} was taken as units, and left out", layout.lines_before_data));
    } else {
      layout.names = default_names(wanted);
      layout.lines_before_data = first_row_ > 0 ? records_[first_row_ - 1].last_line : 0;
    }
    layout.contents.resize(layout.names.size(), Content::empty);
    layout.suggests_decimal_commas = suggests_decimal_commas();
    layout.has_summaries_as_labels = has_summaries_as_labels();
    return layout;
  }

 private:
  [[nodiscard]] std::span<const Record> data() const {
    return std::span(records_).subspan(first_row_);
  }

  void split(std::string_view text, char line_end) {
    constexpr std::size_t kEnoughRows = 60;
    constexpr std::size_t kMostRecords = 2000;
    RecordSplitter splitter(separator_);
    DateParser dates;
    std::size_t rows = 0;
    bool commented = false;
    for (std::size_t number = 1;
         !text.empty() && rows < kEnoughRows && records_.size() < kMostRecords; ++number) {
      std::string_view line = take_line(text, line_end);
      if (!splitter.inside_record()) {
        commented = !hash_line(line).empty();
        if (commented) line.remove_prefix(std::min(line.find_first_not_of("# \t"), line.size()));
      }
      if (!splitter.feed(line)) {
        if (commented) splitter.reset();
        continue;
      }
      Record record{
          .last_line = number, .commented = commented, .starts_quoted = line.starts_with('"')};
      for (const std::string_view field : splitter.fields()) {
        record.fields.emplace_back(field);
        record.kinds.push_back(classify(field, dates));
      }
      if (std::all_of(record.fields.begin(), record.fields.end(), std::mem_fn(&std::string::empty)))
        continue;
      // Rows of one table follow each other at one width; lines of an instrument's settings vary.
      const bool continues = !records_.empty() && records_.back().kinds == record.kinds;
      rows += !commented && record.values() > 0 && continues && record.kinds[0] != Content::text
                  ? 1
                  : 0;
      records_.push_back(std::move(record));
    }
  }

  static Content classify(std::string_view field, DateParser& dates) {
    if (is_missing(field)) return Content::empty;
    if (parse_cell_number(field)) return Content::numbers;
    return dates.parse(field) ? Content::dates : Content::text;
  }

  /// The usual width and each column's content, from the later records, since a preamble is first.
  void measure() {
    std::map<std::size_t, double> weight_of_width;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      const Record& record = records_[i];
      const double weight = (record.values() > 0 ? 1 : 0.01) * (record.commented ? 1e-6 : 1);
      const std::size_t lateness = i + records_.size() / 4 + 1;
      weight_of_width[record.fields.size()] += weight * static_cast<double>(lateness);
    }
    for (const auto& [width, weight] : weight_of_width) {
      if (width_ == 0 || weight > weight_of_width[width_]) width_ = width;
    }
    find_contents(0);
  }

  void find_contents(std::size_t first) {
    std::vector<std::array<double, 4>> all_votes(width_);
    for (const Record& record : std::span(records_).subspan(first)) {
      const bool counts = !record.commented &&
                          (first > 0 || (record.values() > 0 && record.fields.size() == width_));
      for (std::size_t column = 0; counts && column < std::min(width_, record.kinds.size());
           ++column) {
        if (record.kind(column) != Content::empty)
          ++all_votes[column].at(static_cast<std::size_t>(record.kind(column)));
      }
    }
    contents_.assign(width_, Content::empty);
    for (std::size_t column = 0; column < width_; ++column) {
      const auto& votes = all_votes[column];
      contents_[column] =
          static_cast<Content>(std::max_element(votes.begin(), votes.end()) - votes.begin());
    }
  }

  [[nodiscard]] bool holds_values(std::size_t column) const {
    return contents_[column] == Content::numbers || contents_[column] == Content::dates;
  }

  /// How many cells of this kind the record has in the columns that hold values.
  [[nodiscard]] std::size_t among_values(const Record& record, Content kind) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < width_; ++column)
      count += holds_values(column) && record.kind(column) == kind ? 1 : 0;
    return count;
  }

  [[nodiscard]] bool is_data(const Record& record) const {
    return !record.commented && record.fields.size() >= width_ &&
           among_values(record, Content::text) == 0 &&
           among_values(record, Content::numbers) + among_values(record, Content::dates) > 0;
  }

  [[nodiscard]] bool is_words(const Record& record) const {
    return among_values(record, Content::text) > 0 &&
           among_values(record, Content::numbers) + among_values(record, Content::dates) == 0;
  }

  /// Units have words under the values and little under text; "<0.1" or "inf" is a bad value
  /// instead.
  [[nodiscard]] bool is_units(const Record& record) const {
    if (record.commented || !is_words(record)) return false;
    for (std::size_t column = 0; column < std::min(width_, record.fields.size()); ++column) {
      const std::string field = case_folded(record.fields[column]);
      const bool bad_value = field.starts_with('<') || field.starts_with('>') || field == "inf" ||
                             field == "-inf" || field.starts_with('#');
      const bool label =
          contents_[column] == Content::text && field.find_first_of("[(-") != 0 && !field.empty();
      if (bad_value || (label && among_values(record, Content::text) < 2) ||
          is_total_label(field, true))
        return false;
    }
    return true;
  }

  [[nodiscard]] bool header_fits() const { return header_names().size() == width_; }

  void find_header(const std::set<std::string>& wanted) {
    const auto position = [&](auto iterator) {
      return static_cast<std::size_t>(iterator - records_.begin());
    };
    const std::size_t first_data = position(std::find_if(
        records_.begin(), records_.end(), [&](const Record& r) { return is_data(r); }));
    // The row that holds most of the user's names. Of equals, the last before the data wins.
    for (std::size_t i = 0; i < records_.size(); ++i) {
      const Record& record = records_[i];
      std::set<std::string> matched;
      for (const std::string& field : record.fields) {
        if (wanted.contains(case_folded(field))) matched.insert(case_folded(field));
      }
      const bool replaces =
          i < first_data && (!record.commented || !header_ || records_[*header_].commented);
      const bool plausible = record.commented ? record.fields.size() == width_ && i < first_data
                                              : !is_data(record) || (i == 0 && matched.size() > 1);
      if (plausible && (matched.size() > names_matched_ ||
                        (!matched.empty() && matched.size() == names_matched_ && replaces))) {
        header_ = i;
        names_matched_ = matched.size();
      }
    }
    // Failing that, a full row of words just above the data, or above a row of units.
    for (std::size_t i = first_data; names_matched_ == 0 && i > 0 && first_data - i < 2; --i) {
      const Record& record = records_[i - 1];
      const bool full =
          record.fields.size() + 1 >= width_ &&
          record.fields.size() >= std::min<std::size_t>(width_, 2) &&
          among_values(record, Content::empty) <= (record.fields.size() < width_ ? 1 : 0);
      if (record.commented || !full ||
          record.fields.size() > width_ + (record.fields.back().empty() ? 1 : 0) ||
          record.values() > 0)
        break;
      header_ = i - 1;
    }

    if (!header_) {
      first_row_ = position(std::find_if(records_.begin(), records_.end(), [&](const Record& r) {
        return !r.commented && (is_data(r) || (r.values() > 0 && r.kind(0) != Content::text));
      }));
      return;
    }
    first_row_ = *header_ + 1;
    if (first_row_ + 1 < records_.size() && is_units(records_[first_row_])) ++first_row_;
    find_contents(first_row_);
  }

  /// R leaves the column of row names out of the header; those are text, or quoted. Bare numbers
  /// may as well be data, with the name of the last column missing.
  [[nodiscard]] bool has_row_names() const {
    const auto is_named = [](const Record& record) {
      return record.commented || record.kind(0) == Content::text ||
             (record.starts_quoted &&
              record.fields[0].find_first_not_of("0123456789") == std::string::npos);
    };
    return std::all_of(data().begin(), data().end(), is_named);
  }

  /// "Average" may be a grade. It is a summary if only other statistics come after it.
  [[nodiscard]] bool has_summaries_as_labels() const {
    std::set<std::string> seen;
    for (const Record& record : data()) {
      if (record.commented) continue;
      const std::string& label = record.fields[0];
      if (!seen.empty() && (!is_statistic_label(label) || seen.contains(label))) return true;
      if (is_total_label(label, true)) {
        if (&record == &data().front()) return true;
        seen.insert(label);
      }
    }
    return false;
  }

  /// Semicolons between the fields are a sign of them, unless a decimal point shows.
  [[nodiscard]] bool suggests_decimal_commas() const {
    bool has_points = false;
    for (const Record& record : data()) {
      for (const std::string& field : record.fields) {
        const auto number = record.commented ? std::nullopt : parse_cell_number(field);
        if (number && number->evidence == CellNumber::Evidence::comma) return true;
        has_points |= number && number->evidence == CellNumber::Evidence::point;
      }
    }
    return separator_ == ';' && width_ > 1 && !has_points;
  }

  [[nodiscard]] std::vector<std::string> header_names() const {
    std::vector<std::string> names = records_[*header_].fields;
    while (names.size() > 1 && names.back().empty() && names.size() > width_) names.pop_back();
    const bool trailing_separator = width_ > 0 && contents_.back() == Content::empty;
    if (names.size() + 1 == width_ && !trailing_separator && has_row_names())
      names.insert(names.begin(), "");
    if (names.size() + 1 == width_ && trailing_separator) names.emplace_back();
    for (std::string& name : names) name = normalized(name);
    return names;
  }

  [[nodiscard]] std::vector<std::string> default_names(const std::set<std::string>& wanted) const {
    std::vector<std::string> names(width_);
    const std::size_t filled =
        width_ > 0 && contents_.back() == Content::empty ? width_ - 1 : width_;
    for (std::size_t column = 0; column < width_; ++column) {
      const std::string alias = column == 0 ? "x" : "y";
      names[column] = filled == 2 && column < 2 && wanted.contains(alias)
                          ? alias
                          : fmt::format("c{}", column + 1);
    }
    return names;
  }

  char separator_;
  std::vector<Record> records_;
  std::size_t width_ = 0;
  std::vector<Content> contents_;
  std::optional<std::size_t> header_;
  std::size_t names_matched_ = 0;
  std::size_t first_row_ = 0;
};

/// In order of preference, among readings that are equally good.
std::string separators_to_try(std::string_view text, char line_end) {
  std::string_view rest = text;
  std::string_view first = take_line(rest, line_end);
  if (first.starts_with('"')) first.remove_prefix(1);
  if (first.size() > 4 && case_folded(first.substr(0, 4)) == "sep=") return {first[4]};
  std::string separators;
  for (const char separator : {'\t', ';', '|', ','}) {
    if (text.find(separator) != std::string_view::npos) separators += separator;
  }
  if (text.find_first_of(" \t") != std::string_view::npos) separators += kSpaces;
  // A single column may hold decimal commas.
  if (separators.find(';') == std::string::npos) separators += ';';
  return separators;
}

}  // namespace

std::string_view hash_line(std::string_view line) {
  while (line.starts_with(' ') || line.starts_with('\t')) line.remove_prefix(1);
  return line.starts_with('#') ? line : std::string_view();
}

bool Layout::is_row_despite_hash(Fields fields) const {
  if (fields.size() != names.size() || fields[0].starts_with("# ") || fields[0] == "#")
    return false;
  const bool spreadsheet_error =
      is_missing(fields[0]) || fields[0].ends_with('!') || fields[0] == "#NAME?";
  return spreadsheet_error || contents[0] == Content::text || contents[0] == Content::empty;
}

Layout detect_layout(std::string_view text, char line_end, std::span<const std::string> wanted,
                     const std::string& file) {
  std::set<std::string> folded;
  for (const std::string& name : wanted) {
    if (!name.empty()) folded.insert(case_folded(name));
  }
  std::optional<Reading> best;
  for (const char separator : separators_to_try(text, line_end)) {
    Reading reading(text, line_end, separator, folded);
    if (!best || reading.score() > best->score() + 1e-9) best = std::move(reading);
    if (best->is_perfect()) break;
  }
  if (best->is_empty()) throw InputError(fmt::format("{} is empty", file));
  Layout layout = best->layout(folded);
  if (layout.names.size() > kMostColumns)
    throw InputError(fmt::format("{} has more columns than the limit of {}", file, kMostColumns));
  return layout;
}

}  // namespace talweg
