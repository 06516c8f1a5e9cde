#include "objective/gathered_rows.hpp"

#include <algorithm>

#include "model/indexing.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

/// The elements of one label in one part form a node. A part such as a[W1] has none of its own.
SparsePattern nodes_of(const Model& model) {
  constexpr SparseIndex kNone = -1;
  const Indexing& indexing = *model.indexing;
  SparsePattern pattern{std::vector(model.parameters.size(), kNone)};
  for (const std::vector<std::size_t>& part : indexing.parts) {
    const Indexing::Place& leading = indexing.places[part.front()];
    if (pattern.node_of_variable[leading.first] != kNone) continue;
    for (std::size_t code = 0; code < leading.count; ++code, ++pattern.node_count) {
      for (const std::size_t j : part)
        pattern.node_of_variable[indexing.places[j].first + code] = pattern.node_count;
    }
  }
  return pattern;
}

}  // namespace

GatheredRows::GatheredRows(const Model& model, Rows rows)
    : ChangedRows(std::move(rows)), model_(model), elements_(elements_of(unchanged())) {}

ElementSum GatheredRows::elements_of(const Rows& some) const {
  const Indexing& indexing = *model_.indexing;
  std::vector<Elements> forms{{some}};
  for (const std::vector<std::size_t>& members : indexing.parts) {
    Elements::Part& part = forms[0].parts.emplace_back();
    for (const std::size_t j : members) {
      const Indexing::Place& place = indexing.places[j];
      part.inputs.push_back({place.in_graph, static_cast<SparseIndex>(place.first)});
    }
    const std::optional<std::size_t> column = indexing.places[members.front()].column;
    for (const double code : column ? some.column(*column) : std::span<const double>())
      part.labels.push_back(std::max(static_cast<SparseIndex>(code), 0));
  }
  return {std::move(forms), nodes_of(model_)};
}

Vector GatheredRows::typical_point(Vector x) const {
  Random random(0);
  const Vector found = x;
  for (const Indexing::Place& place : model_.indexing->places) {
    const auto elements = Eigen::seqN(place.first, place.count);
    std::vector<double> values = to_std(found(elements));
    const auto quantile = [&](std::size_t rank) {
      std::ranges::nth_element(values, values.begin() + static_cast<Index>(rank));
      return values[rank];
    };
    const double low = quantile(place.count / 4);
    const double high = quantile(place.count * 3 / 4);
    for (double& element : x(elements)) element = random.uniform(low, high);
  }
  return x;
}

ChangedRows::Changed GatheredRows::changed(const Program& program,
                                           std::span<const double> parameters) const {
  Changed now{unchanged(), {parameters.begin(), parameters.end()}};
  const auto is_gathered = [&](const Program::Input& column) {
    return column.index >= now.rows.width();
  };
  if (std::ranges::none_of(program.columns, is_gathered) && program.solvers.empty()) return now;
  const auto cells = std::make_shared<std::vector<double>>();
  now.rows = elements_.forms().front().gather(parameters, 0, count(), *cells);
  now.cells = cells;
  return now;
}

}  // namespace talweg
