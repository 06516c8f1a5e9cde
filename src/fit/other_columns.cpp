#include "fit/other_columns.hpp"

#include <cmath>

#include "model/policy.hpp"
#include "support/diagnostics.hpp"
#include "support/messages.hpp"

namespace talweg {

void request_other_columns(ColumnRequests& requests, std::size_t taken_count) {
  const Header& header = requests.header();
  const std::size_t first_other = requests.size();
  const auto taken = std::span(requests.names()).first(taken_count);
  const std::set<std::string> used(taken.begin(), taken.end());
  for (const std::string& name : header.names()) {
    // A column without a name holds row names, as R and pandas write them.
    if (used.contains(name) || name.empty() || is_row_column(name)) continue;
    requests.add(header.require(name, "the name"), ColumnRequest::Kind::numbers_if_possible);
  }
  require_dense_memory(static_cast<Index>(requests.size() - first_other));
}

void build_linear_model(Dataset& data, std::size_t first_other, Family family,
                        const Header& header) {
  Model& model = data.model;
  const auto add_parameter = [&](const std::string& name) {
    model.parameters.push_back(name);
    return model.graph.parameter(model.parameters.size() - 1);
  };
  std::vector<std::string> left_out;
  std::vector<NodeId> columns;
  std::vector<NodeId> coefficients{add_parameter("intercept")};
  std::size_t kept = first_other;
  for (std::size_t j = first_other; j < model.columns.size(); ++j) {
    const std::string name = model.columns[j];
    const bool has_numbers =
        data.table.columns[j].values.find([](double v) { return !std::isnan(v); }).has_value();
    if (share_total(data.table.team, has_numbers ? 1 : 0) == 0) {
      left_out.push_back(name);
      continue;
    }
    if (name == "intercept") model.parameters.front() = "(intercept)";
    std::swap(data.table.columns[kept], data.table.columns[j]);
    model.columns[kept] = name;
    model.predictors.push_back(name);
    model.predictor_columns.push_back(kept);
    columns.push_back(model.graph.column(kept++));
    coefficients.push_back(add_parameter(name));
  }
  data.table.columns.resize(kept);
  model.columns.resize(kept);
  refuse_if(columns.empty(), "{} has no other column of numbers for '.' to stand for",
            header.description());
  if (!left_out.empty())
    data.notes.push_back(
        fmt::format("columns that do not hold numbers were left out: {}", listed(left_out)));
  model.responses[0].distribution.arguments = {
      linear_model(model.graph, coefficients, columns, family)};
}

}  // namespace talweg
