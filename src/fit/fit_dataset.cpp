#include "fit/fit_dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fit/elements.hpp"
#include "fit/equation_checks.hpp"
#include "fit/group_labels.hpp"
#include "fit/residual_notes.hpp"
#include "fit/residuals.hpp"
#include "fit/unusable_start.hpp"
#include "objective/rows_for.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

void note_undetermined(FitResult& result) {
  constexpr auto kMeaning = "other values, at least near these, fit just as well";
  if (!result.undetermined.empty()) {
    result.notes.push_back(
        fmt::format("the data cannot determine {}: {}", listed(result.undetermined), kMeaning));
    if (result.reason == Reason::minimum)
      result.message = "no step goes lower, though some parameters are undetermined";
  }
  std::vector<std::string> labels;
  for (FitResult& group : result.groups) {
    note_undetermined(group);
    if (group.undetermined.size() > result.undetermined.size()) labels.push_back(group.group);
  }
  if (labels.empty()) return;
  result.notes.push_back(
      fmt::format("the data cannot determine some parameters of the group{} {}: {}",
                  labels.size() == 1 ? "" : "s", listed(labels), kMeaning));
}

/// The table of groups has no room for their notes, so the commonest few follow it.
void repeat_notes_of_groups(FitResult& result) {
  constexpr std::size_t kMostNotes = 3;
  std::map<std::string, std::vector<std::string>> groups_of_note;
  for (const FitResult& group : result.groups) {
    for (const std::string& note : group.notes) groups_of_note[note].push_back(group.group);
  }
  std::vector<std::pair<std::string, std::vector<std::string>>> notes(groups_of_note.begin(),
                                                                      groups_of_note.end());
  std::stable_sort(notes.begin(), notes.end(),
                   [](const auto& a, const auto& b) { return a.second.size() > b.second.size(); });
  for (const auto& [note, labels] : std::span(notes).first(std::min(notes.size(), kMostNotes))) {
    const bool is_of_all = labels.size() == result.groups.size();
    result.notes.push_back(
        fmt::format("in {}, {}", is_of_all ? "every group" : listed(labels), note));
  }
}

void add_notes(FitResult& result, const Dataset& data, const Problem& problem) {
  result.notes.insert(result.notes.begin(), data.notes.begin(), data.notes.end());
  if (data.skipped.count > 0) {
    result.notes.push_back(
        fmt::format("{} {} left out for a missing value: {}{}", data.skipped.count,
                    data.skipped.count == 1 ? "row was" : "rows were",
                    fmt::join(data.skipped.first_places, "; "),
                    data.skipped.count > data.skipped.first_places.size() ? "; ..." : ""));
  }
  // They may be a slip, or genotypes such as Aa and aa.
  for (const auto& [name, column] : data.label_columns) {
    if (const auto alike = labels_alike(data.table.columns[column].labels)) {
      result.notes.push_back(
          fmt::format("{} has the labels {} and {}, which are taken as different",
                      quoted_text(name), quoted_text(alike->first), quoted_text(alike->second)));
    }
  }
  repeat_notes_of_groups(result);
  note_undetermined(result);
  if (problem.is_penalised())
    result.notes.emplace_back("a penalty biases the estimates, so no standard errors are given");
  if (problem.model.has_proportions) {
    result.notes.emplace_back(
        "the trials behind these proportions are unknown, so the errors come from their scatter; "
        "if you have the counts, write successes ~ binomial(trials, p)");
  }
  if (result.derivatives != Scheme::exact) result.notes.emplace_back(kNoteOnDifferences);
}

void note_noise(FitResult& result, const AllRows& rows) {
  double noise = 0;
  for (const Group& group : rows.groups) noise = std::max(noise, group.rows->relative_noise());
  if (noise <= kEightDigits) return;
  result.notes.push_back(
      fmt::format("the function's values have noise of about {:.1g} of their size, and the fit "
                  "stops within that",
                  noise));
}

std::vector<std::string> distinct_columns(const Model& model) {
  std::vector<std::string> columns;
  std::set<std::string_view> seen;
  std::ranges::copy_if(model.columns, std::back_inserter(columns),
                       [&](const std::string& name) { return seen.insert(name).second; });
  return columns;
}

void describe_model(FitResult& result, const Model& model, const FitOptions& options,
                    const std::vector<std::string>& columns) {
  result.columns = columns;
  result.level = options.level;
  result.model.formula = model.formula;
  result.model.loss = options.loss;
  result.model.names = model.parameters;
  for (const auto& entry : model.fixed) result.model.names.push_back(entry.first);
  result.model.predictors = model.predictors;
  result.model.origins = model.origins;
  result.model.sigma = model.sigma_text;
  result.model.by = options.by;
}

/// An interrupted fit lacks some groups.
void add_ranges(FitResult& result, const Dataset& data) {
  std::vector<Curve>& curves = result.model.curves;
  for (std::size_t g = 0, k = 0; g < data.ranges.size() && k < curves.size(); ++g) {
    if (curves[k].group == data.label(g)) curves[k++].ranges = data.ranges[g];
  }
}

}  // namespace

AllRows local_rows(const Dataset& data, const Box& box) {
  AllRows all{.place = std::cref(data.table.place)};
  for (Rows& part : parts_of(data))
    all.groups.push_back(
        {data.label(all.groups.size()), rows_for(data.model, box, std::move(part))});
  return all;
}

double FitResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(derived, normalized(name), &DerivedQuantity::name);
  return found != derived.end() ? found->value : Result::operator[](name);
}

FitResult fit_dataset(const Problem& problem, const Dataset& data, const AllRows& rows) {
  const FitOptions& options = problem.options;
  const std::vector<std::string> columns = distinct_columns(data.model);
  const auto complete = [&](FitResult& group, const RowSet& own_rows) {
    describe_model(group, data.model, options, columns);
    if (options.checks_residuals) note_on_residuals(group, own_rows, problem, *data.programs, rows);
  };
  FitResult result = fit_groups(problem, *data.programs, rows.groups, std::cref(complete));
  const bool is_one_fit = options.by.empty() || !options.shared.empty();
  if (is_one_fit && std::isnan(result.objective) && !problem.monitor.stopped())
    refuse_start(problem, rows, result);

  result.rows_skipped = static_cast<std::int64_t>(data.skipped.count);
  result.other_lines = data.table.other_lines;
  if (!options.by.empty()) describe_model(result, data.model, options, columns);
  add_ranges(result, data);
  if (data.model.function) {
    result.work.evaluations = 0;
    for (const Group& group : rows.groups) result.work.evaluations += group.rows->function_calls();
  }
  add_notes(result, data, problem);
  note_noise(result, rows);
  std::ranges::move(notes_on_equations(data.model, *rows.groups.front().rows),
                    std::back_inserter(result.notes));
  if (data.model.indexing) forget_absent_elements(result, data);
  for (const auto& [name, column] : data.label_columns) {
    if (column != data.group_column || data.model.indexing)
      result.model.labels[name] = data.table.columns[column].labels;
  }
  if (options.residuals) fill_residuals(result, data, rows.groups);
  name_options(result, options.solver.option_namer);
  for (FitResult& group : result.groups) name_options(group, options.solver.option_namer);
  return result;
}

}  // namespace talweg
