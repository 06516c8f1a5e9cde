#include "table/row_pattern.hpp"

#include <algorithm>

#include "table/cells.hpp"

namespace talweg {
namespace {

bool is_filled(std::string_view field) { return !field.empty(); }

/// Two letters in a row, and no digit first. "O.5" and "?" are damaged numbers.
bool is_word(std::string_view cell) {
  const auto both_letters = [](char a, char b) { return is_letter(a) && is_letter(b); };
  return !is_decimal_digit(cell.front()) &&
         std::adjacent_find(cell.begin(), cell.end(), both_letters) != cell.end();
}

}  // namespace

bool is_comment(const Record& record, const Layout& layout) {
  if (!record.begins_with_hash) return false;
  const std::string_view id = record.fields[0];
  if (record.fields.size() < layout.least_fields || id == "#" || id.starts_with("# ")) return true;
  const bool is_numbered = std::all_of(id.begin() + 1, id.end(), is_decimal_digit);
  return !(layout.ids_begin_with_hash || is_spreadsheet_error(id) ||
           (is_numbered && !layout.holds_values(0)));
}

RowPattern::RowPattern(const Layout& layout, std::span<const std::size_t> used)
    : layout_(layout),
      used_(layout.names.size()),
      has_values_(std::any_of(layout.contents.begin(), layout.contents.end(), is_value)) {
  for (const std::size_t column : used) used_[column] = true;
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

bool RowPattern::is_other_text(Fields fields, bool after_gap) {
  const auto first = static_cast<std::size_t>(
      std::find_if(fields.begin(), fields.end(), is_filled) - fields.begin());
  if (!has_values_ || resembles_value(fields, first)) return false;

  const bool right_width = has_right_width(fields);
  bool has_value = false;
  bool has_unreadable_cell = false;
  for (std::size_t column = first; column < fields.size(); ++column) {
    if (!layout_.holds_values(column) || is_missing(fields[column])) continue;
    const bool value = resembles_value(fields, column);
    has_value |= value;
    has_unreadable_cell |= !value && used_[column];
  }
  if (right_width && !has_unreadable_cell) return false;
  if (!has_value) return true;
  // "Gain,3" is a setting where the rows begin with numbers. Where they begin with a label, it
  // could be a row that was cut short, unless it stands apart.
  if (layout_.holds_values(first)) return after_gap || is_word(fields[first]);
  return after_gap && !right_width;
}

bool RowPattern::is_lone_value(Fields fields) {
  return fields.size() == 1 && layout_.least_fields > 1 &&
         (parse_cell_number(fields[0]) || dates_.parse(fields[0]));
}

std::optional<SummaryLabel> RowPattern::summary_in(Fields fields) {
  for (const std::string_view cell : fields) {
    if (cell.empty() || cell == last_plain_label_) continue;
    if (is_decimal_digit(cell.front()) || resembles_number(cell)) break;
    std::optional<SummaryLabel> label = summary_label(cell);
    if (label && !layout_.ordinary_labels.contains(label->word)) return label;
    last_plain_label_ = cell;
  }
  return std::nullopt;
}

}  // namespace talweg
