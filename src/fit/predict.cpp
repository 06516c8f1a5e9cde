// Applies a fitted model to new rows. The bands come from the model's gradient and the covariance
// of its parameters (the delta method), on the scale of log-odds for logistic and of logs for
// poisson.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fit/binding.hpp"
#include "fit/dataset.hpp"
#include "fit/group_labels.hpp"
#include "formula/differentiate.hpp"
#include "infer/distributions.hpp"
#include "kernel/block_runner.hpp"
#include "model/loss.hpp"
#include "support/diagnostics.hpp"
#include "support/linear_algebra.hpp"
#include "support/text.hpp"
#include "table/dates.hpp"
#include "talweg/model.hpp"

namespace talweg {
namespace {

/// The model's expression, over its parameters and predictors in their saved order.
NodeId rebuild_prediction(Formula& formula, const FittedModel& model) {
  Graph& graph = formula.graph;
  const NameIndex parameters(model.names);
  const NameIndex predictors(model.predictors);
  const auto parameter = [&](const std::string& name) {
    return graph.parameter(parameters.at(name, "the saved formula"));
  };
  if (!formula.expression) {
    std::vector<NodeId> coefficients{
        parameter(predictors.find("intercept") ? "(intercept)" : "intercept")};
    std::vector<NodeId> columns;
    for (const std::string& name : model.predictors) {
      coefficients.push_back(parameter(name));
      columns.push_back(graph.column(columns.size()));
    }
    return linear_model(graph, coefficients, columns, model.loss);
  }
  return graph.rewrite(*formula.expression,
                       [&](NodeId /*id*/, const Node& node) -> std::optional<NodeId> {
                         if (node.op != Op::parameter) return std::nullopt;
                         const std::string& name = formula.names[node.index].text;
                         const auto column = predictors.find(name);
                         return column ? graph.column(*column) : parameter(name);
                       });
}

class Predictor {
 public:
  explicit Predictor(const FittedModel& model) : model_(model) {
    refuse_if(model.formula.empty(), "this model has no formula; call your function instead");
    Formula formula = parse_model(model.formula, declared_in(model.names, model.predictors));
    const NodeId prediction = rebuild_prediction(formula, model);
    const auto linked = linked_predictor(formula.graph, prediction, model.loss);
    linked_ = linked.has_value();
    std::vector<NodeId> outputs =
        differentiate(formula.graph, linked.value_or(prediction), model.names.size());
    outputs.push_back(linked.value_or(prediction));
    program_ = compile(formula.graph, outputs, Program::Form::exact);
  }

  template <class Data>
  Prediction run(const Data& data) {
    std::vector<std::string> wanted = model_.predictors;
    wanted.insert(wanted.end(), {model_.sigma, model_.by});
    const Table table = read(*open_source(data, wanted));
    for (auto* column : {&result_.predicted, &result_.confidence_low, &result_.confidence_high,
                         &result_.prediction_low, &result_.prediction_high}) {
      column->assign(table.row_count, kNaN);
    }
    const Rows rows = rows_of(table);
    const std::vector<std::vector<std::size_t>> members = rows_by_curve(table);
    for (std::size_t c = 0; c < members.size(); ++c) {
      if (model_.curves[c].parameters.empty()) continue;
      for (std::span<const std::size_t> rest = members[c]; !rest.empty();) {
        const auto chunk = rest.first(std::min(rest.size(), kChunkRows));
        predict_rows(model_.curves[c], rows, chunk);
        rest = rest.subspan(chunk.size());
      }
    }
    result_.notes = table.notes;
    result_.input_names = model_.predictors;
    for (std::size_t j = 0; j < model_.predictors.size(); ++j) {
      result_.inputs.emplace_back(rows.column(j).begin(), rows.column(j).end());
    }
    return std::move(result_);
  }

 private:
  Table read(Source& source) {
    const Header header(source);
    std::vector<ColumnRequest> requests;
    for (const std::string& name : model_.predictors)
      requests.push_back({header.require(name, "the model's predictor")});
    if (const auto sigma = model_.sigma.empty() ? std::nullopt : header.find(model_.sigma)) {
      sigma_column_ = requests.size();
      requests.push_back({sigma->index});
    }
    if (!model_.by.empty())
      requests.push_back(
          {header.require(model_.by, "the model's group"), ColumnRequest::Kind::labels});
    if (header.names().empty())
      throw InputError(fmt::format("{} has no columns", source.description()));
    // A constant model reads one column only to count the rows.
    if (requests.empty()) requests.push_back({0, ColumnRequest::Kind::numbers_if_possible});
    // The predictions are held in memory, and are larger than the columns.
    source.settings.memory = std::numeric_limits<std::size_t>::max();
    Table table = source.load(requests);
    for (std::size_t j = 0; j < model_.predictors.size(); ++j)
      use_saved_origin(model_.predictors[j], table.columns[j]);
    return table;
  }

  /// Plain numbers for a predictor that was a date are taken as days from the saved origin.
  void use_saved_origin(const std::string& name, NumberColumn& column) {
    if (!column.origin) return;
    const auto saved = model_.origins.find(name);
    if (saved == model_.origins.end() || saved->second.has_date != column.origin->has_date) {
      throw InputError(fmt::format("column {} holds {}, but it did not when the model was fitted",
                                   quoted_text(name),
                                   column.origin->has_date ? "dates" : "times of day"));
    }
    const double shift = (column.origin->seconds - saved->second.seconds) / kSecondsPerDay;
    column.values.transform([shift](double days) { return days + shift; });
    result_.origins.insert(*saved);
  }

  /// Rows with a missing predictor or group belong to no curve.
  std::vector<std::vector<std::size_t>> rows_by_curve(const Table& table) {
    const auto curve_of_label = curves_of(table.columns.back().labels, model_.curves);
    std::vector<std::vector<std::size_t>> members(model_.curves.size());
    result_.by = model_.by;
    for (std::size_t row = 0; row < table.row_count; ++row) {
      bool complete = true;
      for (std::size_t j = 0; j < model_.predictors.size(); ++j)
        complete &= !std::isnan(table.columns[j].values[row]);
      std::size_t curve = 0;
      if (!model_.by.empty()) {
        const double code = table.columns.back().values[row];
        result_.groups.push_back(
            std::isnan(code) ? "" : table.columns.back().labels[static_cast<std::size_t>(code)]);
        if (std::isnan(code)) continue;
        const std::optional<std::size_t> known = curve_of_label[static_cast<std::size_t>(code)];
        if (!known) {
          throw InputError(fmt::format("{}: the model has no group {}", table.place(row),
                                       quoted_text(result_.groups.back())));
        }
        curve = *known;
      }
      if (complete) members[curve].push_back(row);
    }
    return members;
  }

  void predict_rows(const Curve& curve, const Rows& all, std::span<const std::size_t> chosen) {
    const Index size = std::ssize(model_.names);
    Rows predictors = all;
    predictors.columns.resize(model_.predictors.size());
    Matrix outputs(chosen.size(), size + 1);
    evaluate_rows(program_, RowSubset(predictors, chosen).rows(), curve.parameters,
                  {outputs.data(), static_cast<std::size_t>(outputs.size())});

    Vector errors = Vector::Constant(outputs.rows(), kNaN);
    if (!curve.covariance_root.empty()) {
      Matrix spread = Matrix::Zero(outputs.rows(), std::ssize(curve.covariance_root[0]));
      for (Index i = 0; i < size; ++i) {
        // A fixed parameter's slope may not exist, as that of the 2 in x^2 where x is negative.
        const Vector row = to_vector(curve.covariance_root[i]);
        if (!row.isZero(0)) spread.noalias() += outputs.col(i) * row.transpose();
      }
      errors = spread.rowwise().norm();
    }
    const double critical = critical_value(curve.degrees_of_freedom);
    for (Index k = 0; k < outputs.rows(); ++k) {
      const double sigma = sigma_column_ ? all.column(*sigma_column_)[chosen[k]] : kNaN;
      const double scatter = curve.scatter * (model_.sigma.empty() ? 1 : sigma);
      fill_row(chosen[k], outputs(k, size), errors(k), critical, scatter);
    }
  }

  void fill_row(std::size_t row, double center, double error, double critical, double scatter) {
    const LossFunction& loss = loss_function(model_.loss);
    const bool logistic = model_.loss == Loss::logistic;
    const double mean = linked_ ? detail::apply(*loss.inverse_link, center) : center;
    if (!linked_ && loss.is_likelihood() && error > 0) {
      error /= logistic ? mean * (1 - mean) : mean;
      center = std::log(logistic ? mean / (1 - mean) : mean);
    }
    const bool through_link = linked_ || (loss.is_likelihood() && error > 0);
    const auto to_response = [&](double value) {
      return through_link ? detail::apply(*loss.inverse_link, value) : value;
    };
    result_.predicted[row] = mean;
    result_.confidence_low[row] = to_response(center - critical * error);
    result_.confidence_high[row] = to_response(center + critical * error);
    if (logistic || !std::isfinite(mean + error)) return;
    const double reach = critical * std::hypot(error, scatter);
    const Interval band = model_.loss == Loss::poisson ? count_interval(mean, mean * error)
                                                       : Interval{mean - reach, mean + reach};
    result_.prediction_low[row] = band.low;
    result_.prediction_high[row] = band.high;
  }

  const FittedModel& model_;
  Program program_;
  bool linked_ = false;  ///< The program gives the log-odds or the log of the mean.
  std::optional<std::size_t> sigma_column_;
  Prediction result_;
};

}  // namespace

Prediction predict(const FittedModel& model, const Columns& data) {
  return Predictor(model).run(data);
}

Prediction predict(const FittedModel& model, const Files& data) {
  return Predictor(model).run(data);
}

}  // namespace talweg
