#include "table/row_pattern.hpp"

#include <algorithm>

#include "table/cells.hpp"

namespace talweg {
namespace {

bool is_filled(std::string_view field) { return !field.empty(); }

bool has_digit(std::string_view cell) {
  return std::any_of(cell.begin(), cell.end(), is_decimal_digit);
}
bool has_letter(std::string_view cell) { return std::any_of(cell.begin(), cell.end(), is_letter); }

/// As #ff8800.
bool is_colour(std::string_view id) {
  return id.size() == 7 &&
         id.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
}

}  // namespace

bool is_comment(const Record& record, const Layout& layout) {
  if (!record.begins_with_hash) return false;
  const std::string_view id = record.fields[0];
  if (record.fields.size() < layout.least_fields || id == "#" || id.starts_with("# ")) return true;
  const bool is_numbered = id.size() > 1 && is_decimal_digit(id[1]);
  return !(layout.hash_lines == HashLines::rows || is_spreadsheet_error(id) ||
           ((is_numbered || is_colour(id)) && !layout.holds_values(0)));
}

RowPattern::RowPattern(const Layout& layout, std::span<const std::size_t> used)
    : layout_(layout),
      used_(layout.names.size()),
      has_values_(std::any_of(layout.contents.begin(), layout.contents.end(), is_value)) {
  for (const std::size_t column : used) used_[column] = true;
  const auto [lowest, highest] = std::minmax_element(used.begin(), used.end());
  auto& [first, end] = own_columns_;
  first = used.empty() ? 0 : *lowest;
  end = used.empty() ? layout.names.size() : *highest + 1;
  const auto is_blank = [&](std::size_t column) {
    return layout.contents[column] == Content::empty &&
           (layout.names[column].empty() || !layout.has_header());
  };
  while (first > 0 && !(first > 1 && is_blank(first - 1))) --first;
  while (end < layout.names.size() && !is_blank(end)) ++end;
}

bool RowPattern::has_right_width(Fields fields) const {
  const Fields beyond = fields.subspan(std::min(fields.size(), layout_.names.size()));
  return fields.size() >= layout_.least_fields &&
         std::none_of(beyond.begin(), beyond.end(), is_filled);
}

bool RowPattern::resembles_value(Fields fields, std::size_t column) {
  const std::string_view cell = fields[column];
  if (!cell.empty() && is_decimal_digit(cell.front()) && is_decimal_digit(cell.back())) return true;
  const bool among_dates =
      column < layout_.contents.size() && layout_.contents[column] == Content::dates;
  return resembles_number(cell) || (among_dates && dates_.parse(cell));
}

bool RowPattern::may_be_padded_setting(Fields fields) const {
  return fields.size() > 2 && layout_.holds_values(2) && !layout_.holds_values(0) &&
         is_filled(fields[0]) && std::none_of(fields.begin() + 2, fields.end(), is_filled);
}

bool RowPattern::is_sound_row(Fields fields) {
  if (!has_right_width(fields) || may_be_padded_setting(fields)) return false;
  bool has_value = false;
  bool has_stray_text = false;
  bool lacks_used_value = false;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (!layout_.holds_values(column)) continue;
    const bool value = resembles_value(fields, column);
    has_value |= value;
    has_stray_text |= !value && !is_missing(fields[column]);
    lacks_used_value |= !value && used_[column];
  }
  return !has_values_ || (has_value && !(has_stray_text && lacks_used_value));
}

LineKind RowPattern::kind_of(Fields fields, bool after_gap) {
  const auto first = static_cast<std::size_t>(
      std::find_if(fields.begin(), fields.end(), is_filled) - fields.begin());
  if (is_lone_value(fields)) return LineKind::doubtful;
  if (!has_values_ || resembles_value(fields, first)) return LineKind::row;

  const bool right_width = has_right_width(fields);
  bool has_value = false;
  bool has_unreadable_cell = false;
  for (std::size_t column = first; column < fields.size(); ++column) {
    if (!layout_.holds_values(column) || is_missing(fields[column])) continue;
    const bool value = resembles_value(fields, column);
    has_value |= value;
    has_unreadable_cell |= !value && used_[column];
  }
  const std::string_view head = fields[first];
  const bool is_among_values = layout_.holds_values(first);
  if (right_width && !has_unreadable_cell)
    return after_gap && is_among_values ? LineKind::other_text : LineKind::row;
  // As "-----" or "[End]". Alone in its column, "?" is a bad value.
  const bool is_marker =
      !has_value && !is_letter(head.front()) && (head.size() > 1 || !right_width);
  if (is_marker || head.ends_with(':') || head.ends_with('=')) return LineKind::other_text;

  if (is_among_values) {
    // "O.5", "Sept 8" and "?" are damaged values.
    const bool is_word = has_letter(head) && !has_digit(head);
    if (after_gap || (!right_width && (is_word || !has_value))) return LineKind::other_text;
    if (!has_value) return fields.size() > 1 ? LineKind::other_text : LineKind::row;
    return is_word ? LineKind::doubtful : LineKind::row;
  }
  // Under labels, "Gain,3" is like a row that was cut short, and "S9,high,low" like a header.
  if (after_gap) return has_value && right_width ? LineKind::row : LineKind::other_text;
  if (has_value) return LineKind::row;
  const bool is_like_id = has_digit(head) && head.find(' ') == std::string_view::npos;
  if (is_like_id) return right_width ? LineKind::row : LineKind::doubtful;
  const bool may_be_sentence = layout_.dialect.separator == kSpaces && fields.size() > 2;
  return right_width && !may_be_sentence && !may_be_padded_setting(fields) ? LineKind::doubtful
                                                                           : LineKind::other_text;
}

bool RowPattern::is_lone_value(Fields fields) {
  return fields.size() == 1 && layout_.least_fields > 1 &&
         (parse_cell_number(fields[0]) || dates_.parse(fields[0]));
}

std::optional<SummaryLabel> RowPattern::summary_in(Fields fields) {
  bool after_number = false;
  for (std::size_t column = own_columns_.first;
       column < std::min(own_columns_.second, fields.size()); ++column) {
    const std::string_view cell = fields[column];
    if (cell.empty()) continue;
    if (is_decimal_digit(cell.front()) || cell.front() == '-' || cell.front() == '.') {
      after_number |= cell != "-";
      continue;
    }
    std::string& plain = plain_labels_.at((cell.size() + static_cast<unsigned char>(cell.front())) %
                                          plain_labels_.size());
    if (cell == plain) continue;
    std::optional<SummaryLabel> label = summary_label(cell);
    if (!label) {
      plain = cell;
      continue;
    }
    if (const auto known = layout_.summary_evidence.find(label->word);
        known != layout_.summary_evidence.end()) {
      label->evidence = known->second;
    }
    if (label->evidence >= (after_number ? kSurelySummary : kPossiblySummary)) return label;
  }
  return std::nullopt;
}

}  // namespace talweg
