#include "fit/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fit/binding.hpp"
#include "fit/classes.hpp"
#include "fit/prepare.hpp"
#include "solve/terrain.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

std::set<std::string> names_claimed_by(const FitOptions& options) {
  std::set<std::string> claimed;
  for (const auto& entry : options.start) claimed.insert(normalized(entry.first));
  for (const auto& entry : options.fix) claimed.insert(normalized(entry.first));
  for (const auto& entry : options.solver.bounds) claimed.insert(normalized(entry.first));
  return claimed;
}

class Loader {
 public:
  Loader(Formula formula, Source& source, const FitOptions& options)
      : source_(source), options_(options), header_(source), parsed_(std::move(formula)) {
    model_.graph = std::move(parsed_.graph);
  }

  Dataset load() {
    bind_formula();
    if (!options_.sigma.empty()) model_.sigma = request(header_.require(options_.sigma, "--sigma"));
    if (!options_.by.empty()) {
      data_.group_column = requests_.size();
      request(header_.require(options_.by, "--by"), ColumnRequest::Kind::labels);
    }
    const std::size_t first_other = requests_.size();
    if (parsed_.expression) {
      fix_parameters();
      check_model();
    } else {
      request_other_columns();
    }
    if (requests_.size() > first_other + 2 * kMostDenseVariables) {
      throw InputError(fmt::format("'.' stands for {} columns, and the limit is {} parameters",
                                   requests_.size() - first_other, kMostDenseVariables));
    }
    data_.table = source_.load(requests_);
    data_.notes = data_.table.notes;
    describe_columns(first_other);
    if (!parsed_.expression) {
      build_linear_model(first_other);
      fix_parameters();
      check_model();
    }
    data_.skipped = drop_incomplete_rows(data_.table);
    data_.total_rows = share_total(data_.table.team, data_.table.row_count);
    check_row_count();
    prepare_columns(data_, options_.loss);
    data_.part_sizes = data_.group_column ? sort_by_label(data_.table, *data_.group_column)
                                          : std::vector{data_.table.row_count};
    return std::move(data_);
  }

 private:
  NodeId request(std::size_t index, ColumnRequest::Kind kind = ColumnRequest::Kind::numbers) {
    requests_.push_back({index, kind});
    model_.columns.push_back(header_.names()[index]);
    return model_.graph.column(requests_.size() - 1);
  }

  NodeId add_parameter(const std::string& name) {
    model_.parameters.push_back(name);
    return model_.graph.parameter(model_.parameters.size() - 1);
  }

  NodeId with_parameters_replaced(NodeId root, const std::vector<NodeId>& leaves) {
    return model_.graph.rewrite(root, [&](NodeId /*id*/, const Node& node) {
      return node.op == Op::parameter ? std::optional(leaves[node.index]) : std::nullopt;
    });
  }

  void bind_formula() {
    const auto bound = bind_names(parsed_, header_, names_claimed_by(options_));
    std::vector<NodeId> leaves;
    for (std::size_t i = 0; i < bound.size(); ++i) {
      leaves.push_back(bound[i] ? request(*bound[i]) : add_parameter(parsed_.names[i].text));
    }
    model_.response = with_parameters_replaced(*parsed_.response, leaves);
    if (!model_.graph[model_.response].uses_columns) {
      throw InputError("the response, left of '~', must be a column or an expression of columns");
    }
    if (const Node response = model_.graph[model_.response];
        response.op == Op::column && options_.loss == Loss::logistic) {
      requests_[response.index].kind = ColumnRequest::Kind::numbers_or_labels;
    }
    if (!parsed_.expression) return;
    model_.prediction = with_parameters_replaced(*parsed_.expression, leaves);
    for (const NodeId id : model_.graph.reachable(*parsed_.expression)) {
      const Node node = model_.graph[id];
      if (node.op != Op::parameter || !bound[node.index]) continue;
      model_.predictors.push_back(parsed_.names[node.index].text);
      model_.predictor_columns.push_back(model_.graph[leaves[node.index]].index);
    }
  }

  void describe_columns(std::size_t count) {
    for (std::size_t j = 0; j < count; ++j) {
      const NumberColumn& column = data_.table.columns[j];
      if (column.origin)
        data_.notes.push_back(fmt::format("{} counts days from {}", quoted_text(model_.columns[j]),
                                          to_string(*column.origin)));
      if (!column.labels.empty() && j != data_.group_column)
        data_.notes.push_back(code_classes(data_.table, j, model_.columns[j]));
    }
    for (std::size_t k = 0; k < model_.predictor_columns.size(); ++k) {
      if (const auto origin = data_.table.columns[model_.predictor_columns[k]].origin)
        model_.origins[model_.predictors[k]] = *origin;
    }
  }

  void request_other_columns() {
    std::set<std::size_t> used;
    for (const ColumnRequest& known : requests_) used.insert(known.index);
    for (std::size_t i = 0; i < header_.names().size(); ++i) {
      // A column without a name holds row names, as R and pandas write them.
      if (used.contains(i) || header_.names()[i].empty()) continue;
      request(header_.require(header_.names()[i], "the name"),
              ColumnRequest::Kind::numbers_if_possible);
    }
  }

  void build_linear_model(std::size_t first_other) {
    std::vector<std::string> left_out;
    std::vector<NodeId> columns;
    std::vector<NodeId> coefficients{add_parameter("intercept")};
    std::size_t kept = first_other;
    for (std::size_t j = first_other; j < requests_.size(); ++j) {
      const std::string name = model_.columns[j];
      const bool has_numbers =
          data_.table.columns[j].values.find([](double v) { return !std::isnan(v); }).has_value();
      if (share_total(data_.table.team, has_numbers ? 1 : 0) == 0) {
        left_out.push_back(name);
        continue;
      }
      if (name == "intercept") model_.parameters.front() = "(intercept)";
      std::swap(data_.table.columns[kept], data_.table.columns[j]);
      model_.columns[kept] = name;
      model_.predictors.push_back(name);
      model_.predictor_columns.push_back(kept);
      columns.push_back(model_.graph.column(kept++));
      coefficients.push_back(add_parameter(name));
    }
    data_.table.columns.resize(kept);
    model_.columns.resize(kept);
    if (columns.empty()) {
      throw InputError(fmt::format("{} has no other column of numbers for '.' to stand for",
                                   source_.description()));
    }
    if (!left_out.empty())
      data_.notes.push_back(
          fmt::format("columns that do not hold numbers were left out: {}", listed(left_out)));
    model_.prediction = linear_model(model_.graph, coefficients, columns, options_.loss);
  }

  void fix_parameters() {
    if (options_.fix.empty()) return;
    const std::vector<std::string> all = std::exchange(model_.parameters, {});
    const auto values = NameIndex(all).arrange(options_.fix, "--fix");
    std::vector<NodeId> leaves;
    for (std::size_t i = 0; i < all.size(); ++i) {
      leaves.push_back(values[i] ? model_.graph.constant(*values[i]) : add_parameter(all[i]));
      if (values[i]) model_.fixed.emplace_back(all[i], *values[i]);
    }
    model_.prediction = with_parameters_replaced(model_.prediction, leaves);
  }

  void check_model() const {
    if (model_.parameters.empty()) {
      throw InputError(
          fmt::format("the model has no parameter to fit: its names are all {}columns of {}",
                      model_.fixed.empty() ? "" : "fixed or ", source_.description()));
    }
    // A lone parameter is a mean, which is a fair model.
    if (model_.predictors.empty() && model_.parameters.size() > 1) {
      throw InputError(fmt::format(
          "the model uses no column: {} were all taken as parameters, and {} has the columns {}",
          listed(model_.parameters), source_.description(), listed(header_.names())));
    }
    if (std::ssize(model_.parameters) > kMostDenseVariables) {
      throw InputError(fmt::format("the model has {} parameters, and the limit is {}",
                                   model_.parameters.size(), kMostDenseVariables));
    }
  }

  void check_row_count() const {
    const bool penalised = options_.l1 > 0 || options_.l2 > 0;
    if (data_.total_rows >= (penalised ? 1 : model_.parameters.size())) return;
    throw InputError(fmt::format("{} has {} complete rows, too few for the {} parameters {}",
                                 source_.description(), data_.total_rows, model_.parameters.size(),
                                 listed(model_.parameters)));
  }

  Source& source_;
  const FitOptions& options_;
  Header header_;
  Formula parsed_;
  std::vector<ColumnRequest> requests_;
  Dataset data_;
  Model& model_ = data_.model;
};

}  // namespace

Rows rows_of(const Table& table) {
  Rows view{.count = table.row_count};
  for (const NumberColumn& column : table.columns) {
    if (column.values.file()) {
      view.stored.push_back(&column.values);
    } else {
      view.columns.push_back(column.values.in_memory().data());
    }
  }
  return view;
}

std::vector<Rows> parts_of(const Dataset& data) {
  const Rows all = rows_of(data.table);
  std::vector<Rows> parts;
  std::size_t first = 0;
  for (const std::size_t size : data.part_sizes) {
    parts.push_back(all.slice(first, size));
    first += size;
  }
  return parts;
}

Dataset load_dataset(Formula formula, Source& source, const FitOptions& options) {
  return Loader(std::move(formula), source, options).load();
}

NodeId linear_model(Graph& graph, std::span<const NodeId> coefficients,
                    std::span<const NodeId> columns, Loss loss) {
  NodeId sum = coefficients.front();
  for (std::size_t j = 0; j < columns.size(); ++j) {
    sum = graph.apply(Op::add, sum, graph.apply(Op::multiply, coefficients[j + 1], columns[j]));
  }
  if (loss == Loss::logistic) return graph.apply(Op::sigmoid, sum);
  return loss == Loss::poisson ? graph.apply(Op::exp, sum) : sum;
}

}  // namespace talweg
