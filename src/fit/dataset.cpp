#include "fit/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "fit/binding.hpp"
#include "fit/classes.hpp"
#include "fit/pipeline.hpp"
#include "fit/prepare.hpp"
#include "formula/slips.hpp"
#include "support/diagnostics.hpp"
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
  Loader(const ModelInput& input, Formula parsed, Source& source, const FitOptions& options)
      : function_(input.function),
        source_(source),
        options_(options),
        header_(source),
        parsed_(std::move(parsed)) {
    model_.formula = input.formula;
  }

  Dataset load() {
    function_ != nullptr ? bind_function() : bind_formula();
    if (!options_.sigma.empty())
      model_.sigma = request(header_.require(options_.sigma, set_to(Option::sigma, "")));
    if (!options_.by.empty()) {
      data_.group_column = requests_.size();
      request(header_.require(options_.by, set_to(Option::by, "")), ColumnRequest::Kind::labels);
    }
    const std::size_t first_other = requests_.size();
    const bool takes_other_columns = function_ == nullptr && !parsed_.expression;
    if (!takes_other_columns) {
      fix_parameters();
      check_model();
    } else {
      request_other_columns();
    }
    if (requests_.size() > first_other + 2 * kMostDenseUnknowns) {
      throw InputError(fmt::format("'.' stands for {} columns, and the limit is {} parameters",
                                   requests_.size() - first_other, kMostDenseUnknowns));
    }
    data_.table = source_.load(requests_);
    data_.notes = data_.table.notes;
    describe_columns(first_other);
    if (takes_other_columns) {
      build_linear_model(first_other);
      fix_parameters();
      check_model();
    }
    if (function_ != nullptr || options_.residuals) number_rows();
    if (function_ != nullptr) add_function_columns();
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
    const std::set<std::string> claimed = names_claimed_by(options_);
    const IsDeclared is_named = declared_in(claimed, options_.shared);
    const IsDeclared is_declared = [&](const std::string& name) {
      return is_named(name) || header_.find(name);
    };
    // Only the header shows whether `e` is a column, and the first reading took it for a name.
    if (std::ranges::any_of(parsed_.names, [](const Name& name) { return name.text == "e"; }))
      parsed_ = parse_model(model_.formula, is_declared);
    const auto bound = bind_names(parsed_, header_, claimed);
    refuse_slips(parsed_, is_declared, header_.names());
    model_.graph = std::move(parsed_.graph);
    std::vector<NodeId> leaves;
    for (std::size_t i = 0; i < bound.size(); ++i) {
      leaves.push_back(bound[i] ? request(*bound[i]) : add_parameter(parsed_.names[i].text));
    }
    model_.response = with_parameters_replaced(*parsed_.response, leaves);
    if (!model_.graph[model_.response].uses_columns) {
      throw InputError("the response, left of '~', must be a column or an expression of columns");
    }
    allow_classes();
    if (!parsed_.expression) return;
    model_.prediction = with_parameters_replaced(*parsed_.expression, leaves);
    for (const NodeId id : model_.graph.reachable(*parsed_.expression)) {
      const Node node = model_.graph[id];
      if (node.op != Op::parameter || !bound[node.index]) continue;
      model_.predictors.push_back(parsed_.names[node.index].text);
      model_.predictor_columns.push_back(model_.graph[leaves[node.index]].index);
    }
  }

  void bind_function() {
    model_.parameters = function_->parameters;
    model_.response = request(header_.require(function_->response, "the response"));
    allow_classes();
    model_.predictors = function_->predictors;
    for (const std::string& name : model_.predictors)
      model_.predictor_columns.push_back(
          model_.graph[request(header_.require(name, "the name"))].index);
  }

  /// A yes/no response may be written as two labels.
  void allow_classes() {
    const Node response = model_.graph[model_.response];
    if (response.op == Op::column && options_.loss == Loss::logistic)
      requests_[response.index].kind = ColumnRequest::Kind::numbers_or_labels;
  }

  void number_rows() {
    Store<double> numbers;
    numbers.move_to(data_.table.columns.front().values.file());
    numbers.resize(data_.table.row_count);
    numbers.edit_each_window([](std::span<double> window, std::size_t first) {
      std::iota(window.begin(), window.end(), static_cast<double>(first));
    });
    data_.row_number = model_.graph.column(data_.table.columns.size());
    data_.table.columns.push_back({.values = std::move(numbers), .is_complete = true});
  }

  void add_function_columns() {
    const std::size_t value_column = data_.table.columns.size();
    model_.function = {function_, value_column, function_->on_rows({}).jacobian != nullptr};
    model_.prediction = model_.graph.apply(Op::add, model_.graph.column(value_column),
                                           model_.graph.parameter(model_.parameters.size()));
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
    const auto values = NameIndex(all).arrange(options_.fix, Option::fix);
    std::vector<NodeId> leaves;
    for (std::size_t i = 0; i < all.size(); ++i) {
      leaves.push_back(values[i] ? model_.graph.constant(*values[i]) : add_parameter(all[i]));
      if (values[i]) model_.fixed.emplace_back(all[i], *values[i]);
    }
    if (function_ == nullptr)
      model_.prediction = with_parameters_replaced(model_.prediction, leaves);
  }

  void check_model() const {
    if (model_.parameters.empty()) {
      throw InputError(
          fmt::format("the model has no parameter to fit: its names are all {}columns of {}",
                      model_.fixed.empty() ? "" : "fixed or ", source_.description()));
    }
    // A lone parameter is a mean, which is a fair model.
    if (function_ == nullptr && model_.predictors.empty() && model_.parameters.size() > 1) {
      throw InputError(fmt::format(
          "the model uses no column: {} were all taken as parameters, and {} has the columns {}",
          listed(model_.parameters), source_.description(), listed(header_.names())));
    }
    const bool gives_residuals = function_ != nullptr && function_->gives_residuals;
    if (std::ssize(model_.parameters) > kMostDenseUnknowns && !gives_residuals) {
      throw InputError(fmt::format("the model has {} parameters, and the limit is {}",
                                   model_.parameters.size(), kMostDenseUnknowns));
    }
  }

  void check_row_count() const {
    if (data_.total_rows >= least_rows(model_, options_, model_.parameters.size())) return;
    throw InputError(fmt::format("{} has {} complete rows, too few for the {} parameters {}",
                                 source_.description(), data_.total_rows, model_.parameters.size(),
                                 listed(model_.parameters)));
  }

  const detail::CurveFunction* function_;
  Source& source_;
  const FitOptions& options_;
  Header header_;
  Formula parsed_;
  std::vector<ColumnRequest> requests_;
  Dataset data_;
  Model& model_ = data_.model;
};

/// Mini-batches shuffle a list of all the rows' numbers, which cannot be streamed.
void refuse_long_shuffle(const Dataset& data, const ReadSettings& settings) {
  constexpr std::size_t kTrifle = std::size_t{16} << 20;  // Less than the program itself takes.
  const std::size_t bytes = data.total_rows * sizeof(std::size_t);
  refuse_if(bytes > kTrifle && bytes > settings.memory_budget() / 2,
            "{} needs {} or more to shuffle {} rows", Option::batch,
            set_to(Option::memory, fmt::format("{}M", (2 * bytes >> 20) + 1)), data.total_rows);
}

template <class Data>
Dataset read_dataset(const ModelInput& model, const Data& input, const FitOptions& options,
                     Team* team) {
  Formula parsed = model.function != nullptr ? Formula() : parse_model(model.formula);
  std::vector<std::string> wanted = parsed.name_texts();
  wanted.insert(wanted.end(), {options.sigma, options.by});
  const auto source = open_source(input, wanted);
  source->settings = {.memory = options.memory, .team = team};
  if (const auto& heartbeat = options.solver.heartbeat) {
    source->settings.on_progress = [&](double done) {
      heartbeat({Activity::Phase::reading, done});
    };
  }
  Dataset data = Loader(model, std::move(parsed), *source, options).load();
  if (options.solver.batch && std::is_same_v<Data, Files>)
    refuse_long_shuffle(data, source->settings);
  return data;
}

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

Dataset load_dataset(const ModelInput& model, const Columns& columns, const FitOptions& options) {
  return read_dataset(model, columns, options, nullptr);
}

Dataset load_dataset(const ModelInput& model, const Files& files, const FitOptions& options,
                     Team* team) {
  return read_dataset(model, files, options, team);
}

}  // namespace talweg
