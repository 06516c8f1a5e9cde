#include "fit/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "formula/lexer.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"
#include "table/cells.hpp"

namespace talweg {

Header::Header(const Source& source) : source_(source) {
  for (std::size_t i = 0; i < names().size(); ++i)
    by_folded_name_.emplace(case_folded(names()[i]), i);
}

std::optional<Header::Match> Header::find(std::string_view name) const {
  const std::string wanted = normalized(name);
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  const auto [first, last] = by_folded_name_.equal_range(case_folded(name));
  for (auto entry = first; entry != last; ++entry) {
    (names()[entry->second] == wanted ? exact : loose).push_back(entry->second);
  }
  const std::vector<std::size_t>& best = exact.empty() ? loose : exact;
  if (best.empty()) return find_by_place(name);
  if (best.size() > 1) {
    throw InputError(
        fmt::format("{} has two columns for the name {}: column {} ({}) and column {} "
                    "({}); rename one",
                    description(), quoted_text(name), best[0] + 1, quoted_text(names()[best[0]]),
                    best[1] + 1, quoted_text(names()[best[1]])));
  }
  return Match{best.front(), !exact.empty()};
}

std::optional<Header::Match> Header::find_by_place(std::string_view name) const {
  std::size_t place = 0;
  if (is_by_place(name)) std::from_chars(name.data() + 1, name.data() + name.size(), place);
  if (place == 0 || place > names().size() || is_row_column(names()[place - 1]))
    return std::nullopt;
  return Match{place - 1, true};
}

std::size_t Header::require(std::string_view name, std::string_view role) const {
  if (const auto match = find(name)) return match->index;
  const auto near = near_match(name, names());
  throw InputError(fmt::format("{} {} is not a column of {}; {}", role, quoted_text(name),
                               description(),
                               near ? fmt::format("did you mean {}?", quoted_text(*near))
                                    : "its columns are " + listed(names())));
}

namespace {

/// A name that differs from a column only in letter case is that column if the whole header is
/// in another case, or if the model would otherwise lack its response or any predictor.
void bind_in_other_case(const Formula& formula, const Header& header,
                        const std::set<std::string>& claimed,
                        std::vector<std::optional<std::size_t>>& columns) {
  std::set<std::size_t> taken;
  bool exact_predictor = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]) taken.insert(*columns[i]);
    exact_predictor |= columns[i] && !formula.names[i].in_response;
  }
  bool header_in_other_case = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Name& name = formula.names[i];
    if (columns[i] || !(name.in_response || name.quoted)) continue;
    columns[i] = header.require(name.text, name.in_response ? "the response" : "the name");
    taken.insert(*columns[i]);
    header_in_other_case |= !is_by_place(name.text);
    exact_predictor |= is_by_place(name.text) && !name.in_response;
  }

  std::vector<std::size_t> doubtful;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] || claimed.contains(formula.names[i].text)) continue;
    const auto match = header.find(formula.names[i].text);
    // Beside a column T that the formula names exactly, t is a parameter.
    if (!match || taken.contains(match->index)) continue;
    columns[i] = match->index;
    doubtful.push_back(i);
  }
  if (!exact_predictor && doubtful.size() == 1) return;
  if (header_in_other_case) {
    // A lone letter is more often a parameter, as n beside a column N, unless it is an axis.
    std::erase_if(doubtful, [&](std::size_t i) {
      const std::string name = case_folded(formula.names[i].text);
      return name.size() > 1 || std::string_view("xyzt").find(name) != std::string_view::npos;
    });
  }
  if (doubtful.empty()) return;
  const std::string& name = formula.names[doubtful.front()].text;
  const std::string& column = header.names()[*columns[doubtful.front()]];
  throw InputError(fmt::format(
      "{0} could be a parameter or the column {1}; write {1} in the formula for the column, or "
      "name {0} in {2}, {3} or {4} for a parameter",
      quoted_text(name), quoted_text(column), Option::start, Option::bounds, Option::fix));
}

/// Whether `name` looks like a slip for the column: a letter or two off, or without its unit.
bool resembles(const std::string& name, const std::string& column) {
  const std::size_t unit = column.find_first_of("([/");
  if (unit != std::string::npos && unit > 0 &&
      trimmed_cell(std::string_view(column).substr(0, unit)) == name)
    return true;
  // Short names, and those that differ in their first letter (rate, date) or a digit, are chance.
  const auto letters = [](std::string text) {
    std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
    return text;
  };
  return column.size() >= 4 && name[0] == column[0] && letters(name) != letters(column) &&
         near_match(name, {&column, 1});
}

/// A misspelt column would otherwise be fitted as a parameter.
void refuse_misspellings(const Formula& formula, const Header& header,
                         const std::set<std::string>& claimed,
                         const std::vector<std::optional<std::size_t>>& columns) {
  std::vector<std::string> unused;
  for (const std::string& name : header.names()) unused.push_back(case_folded(name));
  for (const auto& column : columns) {
    if (column) unused[*column].clear();
  }
  // Each is compared with every column, and nobody types more than this many.
  constexpr std::size_t kMostChecked = 2000;
  for (std::size_t i = 0, checked = 0; i < columns.size() && checked < kMostChecked; ++i) {
    if (columns[i] || claimed.contains(formula.names[i].text)) continue;
    ++checked;
    const std::string name = case_folded(formula.names[i].text);
    const auto near = std::find_if(unused.begin(), unused.end(), [&](const std::string& column) {
      return resembles(name, column);
    });
    if (near == unused.end()) continue;
    const std::string& column = header.names()[near - unused.begin()];
    throw InputError(
        fmt::format("{0} is not a column of {1}; did you mean {2}? If {0} is a parameter, name it "
                    "in {3} or {4}",
                    quoted_text(formula.names[i].text), header.description(),
                    is_plain_name(column) ? quoted_text(column) : '`' + printable(column) + '`',
                    Option::start, Option::bounds));
  }
}

/// Beside a column of that name, `pi` could be either, unless the formula names the column too.
void refuse_hidden_columns(const Formula& formula, const Header& header,
                           const std::vector<std::optional<std::size_t>>& columns) {
  for (const std::string& constant : formula.constants) {
    const auto match = header.find(constant);
    if (!match || std::count(columns.begin(), columns.end(), match->index) > 0) continue;
    throw InputError(fmt::format(
        "{} could be the number 3.14159... or a column of {}; write `{}` in backticks for the "
        "column, or {} for the number",
        quoted_text(constant), header.description(), header.names()[match->index],
        constant == "pi" ? "π" : "pi"));
  }
}

}  // namespace

std::vector<std::optional<std::size_t>> bind_names(const Formula& formula, const Header& header,
                                                   const std::set<std::string>& claimed) {
  std::vector<std::optional<std::size_t>> columns(formula.names.size());
  const NameIndex exact(header.names());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Name& name = formula.names[i];
    if (!exact.find(name.text)) continue;
    // Naming a column in an option makes it a parameter, unless it can only be data.
    if (claimed.contains(name.text) && !name.in_response && !name.quoted) continue;
    columns[i] = header.require(name.text, "the name");
  }
  bind_in_other_case(formula, header, claimed, columns);
  refuse_hidden_columns(formula, header, columns);
  refuse_misspellings(formula, header, claimed, columns);
  return columns;
}

}  // namespace talweg
