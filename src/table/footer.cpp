#include "table/footer.hpp"

#include <algorithm>

#include "table/cells.hpp"

namespace talweg {

void Footer::refuse(std::size_t line) const {
  throw RowFault{line, as_row_.column, as_row_.problem, lines_};
}

/// A word that comes twice may name a group, and "B Total" above "Grand Total" has an "A Total"
/// among the rows.
void Footer::add_summary(const SummaryLabel& label, std::size_t line) {
  const bool repeats = records_ > 1 && label.word == first_summary_;
  if (records_ == 1) first_summary_ = label.word;
  if (repeats || (has_subtotal_ && label.word.starts_with("grand"))) refuse(line);
  has_subtotal_ = !label.subject.empty();
}

/// "sensor,offline" between two rows is a damaged row. The header of another table has a title
/// above it, or a name in common with ours.
void Footer::add_words(const Record& record) {
  if (!layout_.has_header()) return;
  if (wanted_.count_among(record.fields) >= std::max<std::size_t>(layout_.names_found, 1))
    lines_above_rival_ = lines_;
  std::vector<std::string_view> words(record.fields.begin(), record.fields.end());
  std::erase(words, "");
  const std::set<std::string_view> names(words.begin(), words.end());
  const bool shares_name =
      std::any_of(layout_.names.begin(), layout_.names.end(),
                  [&](const std::string& name) { return names.contains(name); });
  const bool is_sentence =
      layout_.dialect.separator == kSpaces && names.size() != layout_.least_fields;
  const bool may_be_names = names.size() > 1 && names.size() == words.size() && !is_sentence;
  if (may_be_names && (has_title_ || shares_name))
    other_names_ = std::max(other_names_, names.size());
  has_title_ |= names.size() == 1 || is_sentence;
}

void Footer::add(const Record& record, std::size_t line, RowPattern& pattern) {
  const Fields fields = record.fields;
  const bool is_first = ++records_ == 1;
  if (is_first && pattern.kind_of(fields, record.after_gap) == LineKind::doubtful)
    doubtful_cell_ = fields[0];
  // Settings have different names.
  if (doubtful_cell_ != fields[0]) doubtful_cell_.reset();
  if (pattern.is_lone_value(fields)) ++lone_values_;
  const bool is_row = !is_first && pattern.is_sound_row(fields);
  const auto numbers =
      static_cast<std::size_t>(std::count_if(fields.begin(), fields.end(), resembles_number));

  if (const std::optional<SummaryLabel> label = pattern.summary_in(fields)) {
    if (other_names_ == 0 && pattern.has_right_width(fields)) add_summary(*label, line);
    doubtful_cell_.reset();
  } else if (!first_summary_.empty() && may_follow_summary(fields[0])) {
    // One more statistic.
  } else if (numbers == 0 && !is_row) {
    add_words(record);
  } else if (lines_above_rival_ && (is_row || numbers > 1)) {
    throw RowFault{line,
                   {},
                   "a second table with the model's columns begins here; delete this header to fit "
                   "both tables as one, or put each in a file of its own",
                   lines_ - *lines_above_rival_};
  } else if (is_row && std::max<std::size_t>(numbers, 1) > other_names_) {
    refuse(line);
  } else {
    lines_above_rival_.reset();
    has_title_ = true;  // A setting serves as one.
  }
  lines_ += record.lines;
}

void Footer::finish(std::size_t line) const {
  if (doubtful_cell_ || lone_values_ == records_) refuse(line);
}

}  // namespace talweg
