#include "support/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {

NameIndex::NameIndex(std::span<const std::string> names) : names_(names) {
  positions_.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) positions_.try_emplace(names[i], i);
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  const auto entry = positions_.find(normalized(name));
  return entry == positions_.end() ? std::nullopt : std::optional(entry->second);
}

std::size_t NameIndex::at(std::string_view name, Option option) const {
  return at(name, set_to(option, ""));
}

std::size_t NameIndex::at(std::string_view name, std::string_view source) const {
  if (const auto position = find(name)) return *position;
  const auto near = near_match(name, names_);
  throw InputError(fmt::format("{} names {}, which is not among the unknowns ({}){}", source,
                               quoted_text(name), listed(names_),
                               near ? fmt::format("; did you mean {}?", quoted_text(*near)) : ""));
}

std::vector<std::string> NameIndex::elements_of(std::string_view name) const {
  std::vector<std::string> elements;
  if (find(name)) return elements;
  const std::string prefix = normalized(name) + '[';
  std::ranges::copy_if(names_, std::back_inserter(elements),
                       [&](const std::string& known) { return known.starts_with(prefix); });
  return elements;
}

std::vector<bool> NameIndex::chosen(std::span<const std::string> list, Option option) const {
  Values all;
  for (const std::string& name : list) all[name] = 1;
  std::vector<bool> flags;
  for (const std::optional<double>& value : arrange(all, option))
    flags.push_back(value.has_value());
  return flags;
}

std::vector<std::optional<double>> NameIndex::arrange(const Values& values, Option option) const {
  std::vector<std::optional<double>> arranged(names_.size());
  for (const auto& [name, value] : with_each_element(values)) {
    if (!std::isfinite(value)) {
      throw InputError(fmt::format("{} needs a finite number for {}", option, quoted_text(name)));
    }
    arranged[at(name, option)] = value;
  }
  return arranged;
}

std::string joined_labels(std::span<const std::string> labels) {
  if (labels.size() == 1) return labels.front();
  std::ostringstream text;
  for (const std::string& label : labels) {
    if (&label != labels.data()) text << ',';
    if (label.find_first_of(",\"") == std::string::npos) {
      text << label;
    } else {
      text << std::quoted(label, '"', '"');
    }
  }
  return text.str();
}

std::string element_name(std::string_view base, std::span<const std::string> indices) {
  return fmt::format("{}[{}]", base, joined_labels(indices));
}

std::string describe_point(std::span<const std::string> names, std::span<const double> values) {
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    parts.push_back(fmt::format("{} = {:g}", names[i], values[i]));
  }
  return names.empty() ? "the given point" : listed(parts);
}

}  // namespace talweg
