#include "support/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>

#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {

namespace {

constexpr std::uint32_t kNoPlace = std::numeric_limits<std::uint32_t>::max();

}  // namespace

NameIndex::NameIndex(std::span<const std::string> names)
    : names_(names), slots_(std::bit_ceil(2 * names.size() + 1), kNoPlace) {
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    std::uint32_t& slot = slots_[slot_for(names[i])];
    slot = std::min(slot, i);
  }
}

std::size_t NameIndex::slot_for(std::string_view name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(name) & mask;
  while (slots_[slot] != kNoPlace && names_[slots_[slot]] != name) slot = (slot + 1) & mask;
  return slot;
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  const std::uint32_t place = slots_[slot_for(normalized(name))];
  return place == kNoPlace ? std::nullopt : std::optional<std::size_t>(place);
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

std::vector<std::size_t> NameIndex::elements_of(const std::string& name, Option option,
                                                const MayLack& may_lack) const {
  const std::string base = normalized(name);
  std::vector<std::size_t> elements;
  for (std::size_t i = 0; i < names_.size() && !name.ends_with(']'); ++i) {
    if (base_of(names_[i]) == base) elements.push_back(i);
  }
  if (elements.empty() && !(may_lack && may_lack(base))) elements.push_back(at(name, option));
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

std::vector<std::optional<double>> NameIndex::arrange(const Values& values, Option option,
                                                      const MayLack& may_lack) const {
  std::vector<std::optional<double>> arranged(names_.size());
  for_each(values, option, may_lack, [&](std::size_t i, double value) {
    if (!std::isfinite(value))
      throw InputError(
          fmt::format("{} needs a finite number for {}", option, quoted_text(names_[i])));
    arranged[i] = value;
  });
  return arranged;
}

std::string joined_labels(std::span<const std::string> labels) {
  if (labels.size() == 1) return labels.front();
  std::string text;
  for (const std::string& label : labels) {
    if (&label != labels.data()) text += ',';
    const bool is_plain = label.find_first_of(",\"") == std::string::npos;
    text += is_plain ? label : (std::ostringstream() << std::quoted(label, '"', '"')).str();
  }
  return text;
}

std::string element_name(std::string_view base, std::span<const std::string> indices) {
  return std::string(base) + '[' + joined_labels(indices) + ']';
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
