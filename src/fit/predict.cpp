// Applies a fitted model to new rows.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fit/column_requests.hpp"
#include "fit/dataset.hpp"
#include "fit/labelled_rows.hpp"
#include "fit/response_predictor.hpp"
#include "fit/saved_model.hpp"
#include "formula/structure.hpp"
#include "kernel/block_runner.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"
#include "table/dates.hpp"

namespace talweg {
namespace {

class Predictor {
 public:
  explicit Predictor(const FittedModel& saved) : saved_(saved), rebuilt_(rebuild(saved)) {}

  template <class Data>
  Prediction run(const Data& data) {
    const auto source = open_source(data, wanted());
    ColumnRequests requests(*source, requested_);
    refuse_if(requests.header().names().empty(), "{} has no columns", source->description());
    choose_responses(requests.header());
    // The predictions are held in memory, and are larger than the columns.
    source->settings.memory = std::numeric_limits<std::size_t>::max();
    Table table = read(requests);
    labelled_.read(table, result_);
    for (const std::size_t k : chosen_) result_.responses.push_back(predict_response(k, table));

    static_cast<PredictedResponse&>(result_) = result_.responses.front();
    if (std::ranges::count(model_.responses, false, &Response::is_single) == 1)
      result_.responses.clear();
    result_.notes = table.notes;
    for (const std::size_t j : inputs_) {
      result_.input_names.push_back(model_.columns[j]);
      const std::span<const double> values = table.columns[places_.at(j)].values.in_memory();
      result_.inputs.emplace_back(values.begin(), values.end());
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] Wanted wanted() const {
    Wanted names{.keys = saved_.predictors, .others = model_.columns};
    if (model_.responses.size() == 1 && !names.keys.empty()) names.keys.resize(1);
    const std::vector<std::string> labels = labelled_.all_columns();
    if (names.keys.empty()) names.keys = labels.empty() ? model_.columns : labels;
    for (const TextComparison& comparison : rebuilt_.comparisons)
      names.others.push_back(comparison.column);
    add_wanted(names, saved_.sigma);
    names.others.insert(names.others.end(), labels.begin(), labels.end());
    return names;
  }

  [[nodiscard]] const std::string& name_of(std::size_t column) const {
    const std::size_t named = model_.columns.size();
    return column < named ? model_.columns[column] : rebuilt_.comparisons[column - named].column;
  }

  /// Those for which the data have the columns.
  void choose_responses(const Header& header) {
    std::optional<std::string> lacking;
    for (std::size_t k = 0; k < model_.responses.size(); ++k) {
      if (model_.responses[k].is_single) continue;
      const ResponsePredictor predictor(model_, k, std::nullopt);
      const std::vector<std::size_t>& needed = predictor.needed_columns();
      std::vector<std::string> names = labelled_.index_columns_of(k);
      for (const std::size_t j : needed) names.push_back(name_of(j));
      const auto absent = std::ranges::find_if_not(names, header.has_column());
      if (absent != names.end()) {
        lacking = lacking.value_or(*absent);
        continue;
      }
      chosen_.push_back(k);
      std::ranges::copy_if(needed, std::inserter(inputs_, inputs_.end()),
                           [&](std::size_t j) { return j < model_.columns.size(); });
    }
    if (!chosen_.empty()) return;
    refuse_if(!lacking, "the model has no response to predict");
    static_cast<void>(header.require(lacking.value(), "the model's predictor"));
  }

  Table read(ColumnRequests& requests) {
    const Header& header = requests.header();
    std::set<std::size_t> used = inputs_;
    for (const std::size_t k : chosen_) {
      const std::vector<NodeId> arguments = model_.responses[k].distribution.all_arguments();
      for (const std::size_t j : leaves_of(model_.graph, arguments, Op::column)) used.insert(j);
    }
    for (const std::size_t j : used) {
      const auto match = header.find(name_of(j));
      if (!match) continue;
      places_[j] = requests.size();
      j < model_.columns.size() ? requests.add(match->index)
                                : requests.add(rebuilt_.comparisons[j - model_.columns.size()]);
    }
    if (!saved_.sigma.empty()) sigma_ = requests.add_if_possible(saved_.sigma);
    labelled_.request(requests, chosen_);
    // A constant model reads one column only to count the rows.
    if (requests.size() == 0) requests.add(0, ColumnRequest::Kind::numbers_if_possible);
    Table table = requests.load(/*all_texts_occur=*/false);
    for (const auto& [j, place] : places_) {
      if (j < model_.columns.size()) use_saved_origin(model_.columns[j], table.columns[place]);
    }
    return table;
  }

  /// Plain numbers for a predictor that was a date are taken as days from the saved origin.
  void use_saved_origin(const std::string& name, NumberColumn& column) {
    if (!column.origin) return;
    const auto saved = saved_.origins.find(name);
    if (saved == saved_.origins.end() || saved->second.has_date != column.origin->has_date) {
      throw InputError(fmt::format("column {} holds {}, but it did not when the model was fitted",
                                   quoted_text(name),
                                   column.origin->has_date ? "dates" : "times of day"));
    }
    const double shift = (column.origin->seconds - saved->second.seconds) / kSecondsPerDay;
    column.values.transform([shift](double days) { return days + shift; });
    result_.origins.insert(*saved);
  }

  PredictedResponse predict_response(std::size_t k, const Table& table) {
    // The model's columns, with NaN for any that the data lack, and then sigma.
    const std::vector<double> missing(table.row_count, kNaN);
    const std::vector<double> sigmas =
        sigma_ ? evaluate_rows(requested_, *sigma_, rows_of(table), {}) : missing;
    Rows rows{std::vector(model_.columns.size() + rebuilt_.comparisons.size(), missing.data()),
              table.row_count};
    for (const auto& [j, place] : places_)
      rows.columns[j] = table.columns[place].values.in_memory().data();
    std::optional<NodeId> sigma;
    if (!saved_.sigma.empty()) sigma = model_.graph.column(rows.columns.size());
    rows.columns.push_back(sigmas.data());

    const ResponsePredictor predictor(model_, k, sigma);
    const auto is_incomplete = [&](std::size_t row) {
      return std::ranges::any_of(predictor.needed_columns(),
                                 [&](std::size_t j) { return std::isnan(rows.cell(row, j)); });
    };
    PredictedResponse predicted = empty_prediction(model_.responses[k].name, table.row_count);
    labelled_.for_each_curve(table, k, [&](const Curve& curve, std::vector<std::size_t> members) {
      if (curve.parameters.empty()) return;
      std::erase_if(members, is_incomplete);
      for (std::span<const std::size_t> rest = members; !rest.empty();) {
        const auto chunk = rest.first(std::min(rest.size(), kChunkRows));
        predictor.predict(curve, RowSubset(rows, chunk).rows(), chunk, predicted);
        rest = rest.subspan(chunk.size());
      }
    });
    return predicted;
  }

  const FittedModel& saved_;
  RebuiltModel rebuilt_;
  Model& model_ = rebuilt_.model;
  LabelledRows labelled_{saved_, rebuilt_};
  std::vector<std::size_t> chosen_;            ///< The responses.
  std::set<std::size_t> inputs_;               ///< The model's columns of numbers that they need.
  std::map<std::size_t, std::size_t> places_;  ///< Of the model's columns in the table.
  Graph requested_;                            ///< Over the table's columns.
  std::optional<NodeId> sigma_;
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
