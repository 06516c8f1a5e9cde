#include "fit/indexed_names.hpp"

#include <algorithm>
#include <sstream>

#include "table/cells.hpp"

namespace talweg {

std::string IndexedName::element(const RowLabels& labels) const {
  std::vector<std::string> in_order;
  for (const std::string& column : columns) in_order.push_back(labels.at(column));
  return element_of(in_order);
}

std::string IndexedName::element_of(std::span<const std::string> labels) const {
  if (indices == columns) return element_name(base, labels);
  std::vector<std::string> texts = indices;
  for (std::string& text : texts) {
    const auto column = std::ranges::find(columns, text);
    if (column != columns.end()) text = labels[column - columns.begin()];
  }
  return element_name(base, texts);
}

std::optional<IndexedName> as_indexed(const Name& name, const IsDeclared& is_column) {
  IndexedName indexed{name.base(), name.indices};
  for (const std::string& index : name.indices) {
    const bool is_number = index.find_first_not_of("-0123456789") == std::string::npos;
    if (!is_number && is_column(index)) indexed.columns.push_back(index);
  }
  return indexed.columns.empty() ? std::nullopt : std::optional(std::move(indexed));
}

std::vector<std::string> index_columns(const IndexedNames& indexed,
                                       std::span<const std::string> parameters) {
  std::vector<std::string> all;
  for (const std::string& parameter : parameters) {
    const auto name = indexed.find(parameter);
    if (name == indexed.end()) continue;
    for (const std::string& column : name->second.columns) {
      if (std::ranges::count(all, column) == 0) all.push_back(column);
    }
  }
  return all;
}

bool has_indexed_base(const IndexedNames& indexed, std::string_view name) {
  const std::string_view base = base_of(name);
  return std::ranges::any_of(indexed, [&](const auto& entry) { return entry.second.base == base; });
}

std::vector<std::string> by_columns(const std::string& by, const IsDeclared& is_column) {
  if (by.empty()) return {};
  if (is_column(by)) return {by};
  std::vector<std::string> names;
  std::istringstream list(by);
  for (std::string name; std::getline(list, name, ',');) names.emplace_back(trimmed_cell(name));
  return names;
}

}  // namespace talweg
