// Names such as a[well], and those of their elements, such as a[W1].
#pragma once

#include "fit/binding.hpp"

namespace talweg {

/// A label for each of some columns.
using RowLabels = std::map<std::string, std::string>;

struct IndexedName {
  std::string base;
  std::vector<std::string> indices;  ///< Each is a column, a label or a number.
  std::vector<std::string> columns;  ///< Those that are columns.

  /// With the row's label for each column.
  [[nodiscard]] std::string element(const RowLabels& labels) const;
  /// The same for labels in the order of `columns`.
  [[nodiscard]] std::string element_of(std::span<const std::string> labels) const;
};

/// By their texts.
using IndexedNames = std::map<std::string, IndexedName>;

/// Nothing if no index of the name is a column.
std::optional<IndexedName> as_indexed(const Name& name, const IsDeclared& is_column);

/// The columns of all the names among `parameters`, each once.
std::vector<std::string> index_columns(const IndexedNames& indexed,
                                       std::span<const std::string> parameters);

/// Whether `name` is a, a[W1] or the like, for an a that is indexed.
bool has_indexed_base(const IndexedNames& indexed, std::string_view name);

/// Those that FitOptions::by lists with commas, unless the whole of it is a column.
std::vector<std::string> by_columns(const std::string& by, const IsDeclared& is_column);

}  // namespace talweg
