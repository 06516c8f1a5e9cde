#include "linalg/sparse_gram.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/memory.hpp"
#include "support/random.hpp"

namespace talweg {

SparseGram::SparseGram(const detail::SparseJacobian& jacobian, Index variables)
    : starts_(jacobian.starts), columns_(jacobian.columns) {
  const std::size_t rows = starts_.size() - 1;
  double products = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row > 0 && std::ranges::equal(columns_of(row), columns_of(row - 1))) continue;
    runs_.push_back(row);
    const auto length = static_cast<double>(columns_of(row).size());
    products += length * (length + 1) / 2;
  }
  runs_.push_back(rows);
  require_memory(products * (sizeof(std::size_t) + 2 * sizeof(Edge)),
                 "the pattern of the unknowns");

  layout_ = std::make_shared<SparseLayout>(pattern(variables));
  places_.reserve(static_cast<std::size_t>(products));
  for (const std::size_t row : std::span(runs_).first(runs_.size() - 1)) {
    const std::span<const SparseIndex> columns = columns_of(row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        places_.push_back(layout_->place_of(columns[i], columns[j]));
    }
  }
}

// Variables that are in the same rows form a node. They are found by a sum of random numbers, one
// for each row. A chance match would cost a few zeros in the matrix, and nothing more.
SparsePattern SparseGram::pattern(Index variables) const {
  const auto first_rows = std::span(runs_).first(runs_.size() - 1);
  Random random(0);
  std::vector<double> keys(variables);
  for (const std::size_t row : first_rows) {
    const double key = random.uniform(1, 2);
    for (const SparseIndex column : columns_of(row)) keys[column] += key;
  }
  SparsePattern pattern;
  std::unordered_map<double, SparseIndex> node_of_key;
  for (const double key : keys) {
    const auto [entry, is_new] = node_of_key.try_emplace(key, pattern.node_count);
    pattern.node_of_variable.push_back(is_new || key == 0 ? pattern.node_count++ : entry->second);
  }

  std::vector<SparseIndex> nodes;
  for (const std::size_t row : first_rows) {
    nodes.clear();
    for (const SparseIndex column : columns_of(row))
      nodes.push_back(pattern.node_of_variable[column]);
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) pattern.edges.emplace_back(nodes[i], nodes[j]);
    }
  }
  return pattern;
}

SparseMatrix SparseGram::of(const detail::SparseJacobian& jacobian) const {
  Vector values = Vector::Zero(static_cast<Index>(layout_->value_count()));
  const std::size_t* first_place = places_.data();
  for (std::size_t run = 0; run + 1 < runs_.size(); ++run) {
    const std::size_t length = columns_of(runs_[run]).size();
    for (std::size_t row = runs_[run]; row < runs_[run + 1]; ++row) {
      const double* slopes = jacobian.slopes.data() + starts_[row];
      const std::size_t* place = first_place;
      for (std::size_t i = 0; i < length; ++i) {
        for (std::size_t j = 0; j <= i; ++j) values.data()[*place++] += slopes[i] * slopes[j];
      }
    }
    first_place += length * (length + 1) / 2;
  }
  return {layout_, std::move(values)};
}

}  // namespace talweg
