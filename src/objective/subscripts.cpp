#include "objective/subscripts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formula/lexer.hpp"
#include "kernel/block_runner.hpp"
#include "support/linear_algebra.hpp"
#include "support/memory.hpp"
#include "support/names.hpp"

namespace talweg {

IndexRows::IndexRows(Graph& graph, std::span<const LongSum* const> sums, std::string_view text) {
  constexpr double kBytesPerTerm = 400;  // With its variable, its name and their derivatives.
  constexpr double kMostTerms = 1e9;     // Variables are numbered in 32 bits.
  for (const LongSum* sum : sums) {
    const std::vector<double> firsts = whole_numbers(graph, sum->first, text, sum->offset);
    const std::vector<double> lasts = whole_numbers(graph, sum->last, text, sum->offset);
    double total = 0;
    for (std::size_t row = 0; row < count_; ++row)
      total += std::max(lasts[row] - firsts[row] + 1, 0.0);
    if (total > kMostTerms)
      fail_at(text, sum->offset,
              fmt::format("this sum passes the limit of {:g} terms", kMostTerms));
    require_memory(kBytesPerTerm * total, fmt::format("a sum of {:.0f} terms", total));

    std::map<std::size_t, std::vector<double>> longer;
    std::vector<double>& own = longer[sum->index_column];
    for (std::size_t row = 0; row < count_; ++row) {
      const auto terms = static_cast<std::size_t>(std::max(lasts[row] - firsts[row] + 1, 0.0));
      for (std::size_t k = 0; k < terms; ++k) own.push_back(firsts[row] + static_cast<double>(k));
      for (const auto& [index, outer] : columns_) longer[index].resize(own.size(), outer[row]);
    }
    count_ = own.size();
    columns_ = std::move(longer);
  }
}

std::vector<double> IndexRows::whole_numbers(Graph& graph, NodeId node, std::string_view text,
                                             std::size_t offset) const {
  constexpr double kLargest = 1e15;  // A double holds every whole number up to this.
  std::vector<double> values(count_, graph[node].value);
  if (graph[node].op != Op::constant && count_ > 0) {
    Rows rows{std::vector<const double*>(columns_.rbegin()->first + 1), count_};
    for (const auto& [index, column] : columns_) rows.columns[index] = column.data();
    values = evaluate_rows(graph, node, rows, {});
  }
  for (const double value : values) {
    if (value != std::floor(value) || std::abs(value) > kLargest)
      fail_at(text, offset,
              fmt::format("an index or a limit must be a whole number, not {}", value));
  }
  return values;
}

std::size_t VariableTable::add_use(Graph& graph, std::size_t name, const IndexRows& rows) {
  Use& use = uses_.emplace_back(Use{name, rows.count()});
  if (const auto found = formula_.subscripted.find(name); found != formula_.subscripted.end()) {
    for (const NodeId index : found->second.indices)
      use.indices.push_back(rows.whole_numbers(graph, index, text_, formula_.names[name].offset));
  }
  return uses_.size() - 1;
}

bool VariableTable::number_variables() {
  std::vector<Use*> in_order;
  for (Use& use : uses_) in_order.push_back(&use);
  std::ranges::stable_sort(in_order, {}, &Use::name);
  std::map<std::pair<std::string, std::size_t>, std::size_t> places;
  std::vector<std::pair<std::string, std::vector<Use*>>> families;
  for (Use* use : in_order) {
    const Name& name = formula_.names[use->name];
    const std::string base = use->indices.empty() ? name.text : name.base();
    const auto [place, is_new] = places.try_emplace({base, use->indices.size()}, families.size());
    if (is_new) families.emplace_back(base, std::vector<Use*>());
    families[place->second].second.push_back(use);
  }
  for (const auto& [base, uses] : families) {
    if (!number_elements(base, uses)) return false;
  }
  const auto count = static_cast<SparseIndex>(names.size());
  for (Use& use : uses_) {
    for (SparseIndex& variable : use.variables)
      variable = variable < 0 ? count - 1 - variable : variable;
  }
  return true;
}

// A constant is numbered down from -1 for now.
bool VariableTable::number_elements(const std::string& base, const std::vector<Use*>& uses) {
  using Cell = std::pair<Use*, std::size_t>;
  const auto is_before = [](const Cell& a, const Cell& b) {
    for (std::size_t k = 0; k < a.first->indices.size(); ++k) {
      const double gap = a.first->indices[k][a.second] - b.first->indices[k][b.second];
      if (gap != 0) return gap < 0;
    }
    return false;
  };
  std::vector<Cell> cells;
  std::vector<Index> ends{0};  // Of the cells of each use.
  for (Use* use : uses) {
    use->variables.resize(use->rows);
    const Index before = std::ssize(cells);
    for (std::size_t row = 0; row < use->rows; ++row) cells.emplace_back(use, row);
    // A use mostly ascends already.
    const auto own = cells.begin() + before;
    if (!std::is_sorted(own, cells.end(), is_before)) std::stable_sort(own, cells.end(), is_before);
    ends.push_back(std::ssize(cells));
  }
  for (std::size_t width = 1; width < uses.size(); width *= 2) {
    for (std::size_t k = 0; k + width < uses.size(); k += 2 * width)
      std::inplace_merge(cells.begin() + ends[k], cells.begin() + ends[k + width],
                         cells.begin() + ends[std::min(k + 2 * width, uses.size())], is_before);
  }

  SparseIndex variable = 0;
  std::vector<std::string> indices(uses.front()->indices.size());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const auto [use, row] = cells[k];
    if (k == 0 || is_before(cells[k - 1], cells[k])) {
      for (std::size_t j = 0; j < indices.size(); ++j)
        indices[j] = fmt::to_string(static_cast<std::int64_t>(use->indices[j][row]));
      std::string name = indices.empty() ? base : element_name(base, indices);
      const auto defined = formula_.defined_elements.find(name);
      if (defined == formula_.defined_elements.end()) {
        variable = static_cast<SparseIndex>(names.size());
        names.push_back(std::move(name));
      } else {
        const Node value = formula_.graph[defined->second];
        if (value.op != Op::constant) return false;
        constants.push_back(value.value);
        variable = -static_cast<SparseIndex>(constants.size());
      }
    }
    use->variables[row] = variable;
  }
  return true;
}

}  // namespace talweg
