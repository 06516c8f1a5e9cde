#include "table/footer.hpp"

#include <algorithm>

#include "table/cells.hpp"

namespace talweg {

void Footer::restart_lines_after(std::size_t lines) {
  // These wrap around below zero, and back again when the lines before are added.
  if_inside_.line -= lines;
  if (rival_header_) *rival_header_ -= lines;
}

void Footer::check_words(const Record& record, std::size_t line, bool stands_apart) {
  if (layout_.has_header() &&
      wanted_.count_among(record.fields) >= std::max<std::size_t>(layout_.names_found, 1)) {
    rival_header_ = line;
  }
  // "sensor,offline" between two rows is a damaged row. A header has a gap or a title above it, or
  // a name in common with ours.
  std::set<std::string_view> names(record.fields.begin(), record.fields.end());
  names.erase("");
  const bool shares_name =
      std::any_of(layout_.names.begin(), layout_.names.end(),
                  [&](const std::string& name) { return names.contains(name); });
  const bool is_sentence =
      layout_.dialect.separator == kSpaces && names.size() != layout_.least_fields;
  if (layout_.has_header() && names.size() > 1 && !is_sentence && (stands_apart || shares_name))
    other_names_ = std::max(other_names_, names.size());
}

void Footer::finish() const {
  if (may_be_cut_row_ && records_ == 1) throw if_inside_;
}

void Footer::check(const Record& record, std::size_t line, bool after_gap, RowPattern& pattern) {
  const bool is_first = ++records_ == 1;
  if (is_first) may_be_cut_row_ = pattern.is_lone_value(record.fields);
  if (pattern.summary_in(record.fields)) return;
  const bool is_row = !is_first && pattern.is_sound_row(record.fields);
  const auto numbers = std::count_if(record.fields.begin(), record.fields.end(), resembles_number);
  if (numbers == 0 && !is_row) return check_words(record, line, after_gap || !is_first);

  if (rival_header_ && (is_row || numbers > 1)) {
    throw RowFault{*rival_header_,
                   {},
                   "a second table with the model's columns begins here; delete this header to fit "
                   "both tables as one, or put each in a file of its own"};
  }
  if (is_row && std::max<std::size_t>(numbers, 1) > other_names_) throw if_inside_;
  rival_header_.reset();
}

}  // namespace talweg
