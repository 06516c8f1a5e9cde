#include "fit/group_labels.hpp"

#include <algorithm>
#include <cmath>

#include "support/names.hpp"
#include "support/text.hpp"
#include "table/cells.hpp"
#include "table/dates.hpp"

namespace talweg {
namespace {

/// The number that stands for the label in a Column: seconds for a date, and days for a duration.
std::optional<double> label_value(const std::string& label, DateParser& dates) {
  const std::string word = case_folded(label);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  if (const auto number = parse_cell_number(label)) return number->value;
  const std::optional<Moment> moment = dates.parse(label);
  if (!moment || moment->numbers.second != 0) return std::nullopt;
  const bool is_time =
      moment->form == Moment::Form::elapsed || moment->form == Moment::Form::time_of_day;
  return is_time ? moment->seconds / kSecondsPerDay : moment->seconds;
}

/// Different ids of over 15 digits may round to the same double.
bool is_long_id(const std::string& label) {
  constexpr std::size_t kExactDigits = 15;
  return label.size() > kExactDigits &&
         std::all_of(label.begin() + 1, label.end(), is_decimal_digit);
}

}  // namespace

std::vector<std::optional<std::size_t>> match_labels(std::span<const std::string> labels,
                                                     std::span<const std::string> known) {
  DateParser dates;
  std::map<std::string, std::size_t> by_text;
  std::multimap<double, std::size_t> by_value;
  for (std::size_t c = 0; c < known.size(); ++c) {
    by_text.emplace(normalized(known[c]), c);
    const std::optional<double> value = label_value(known[c], dates);
    if (value && !is_long_id(known[c])) by_value.emplace(*value, c);
  }
  const auto place_of = [&](const std::string& label) -> std::optional<std::size_t> {
    if (const auto same = by_text.find(label); same != by_text.end()) return same->second;
    std::optional<double> value = label_value(label, dates);
    // A fraction may have been fitted in single precision.
    if (value && !by_value.contains(*value) && *value != std::round(*value))
      value = static_cast<float>(*value);
    if (!value || by_value.count(*value) != 1) return std::nullopt;
    return by_value.find(*value)->second;
  };
  std::vector<std::optional<std::size_t>> found(labels.size());
  std::transform(labels.begin(), labels.end(), found.begin(), place_of);
  return found;
}

std::optional<std::pair<std::string, std::string>> labels_alike(
    std::span<const std::string> labels) {
  std::vector<std::string> folded;
  for (const std::string& label : labels) folded.push_back(case_folded(label));
  const NameIndex index(folded);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    const std::size_t other = index.find(folded[k]).value_or(k);
    if (other != k) return std::minmax(labels[k], labels[other]);
  }
  return std::nullopt;
}

}  // namespace talweg
