#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>

#include "report/estimates.hpp"
#include "report/layout.hpp"
#include "report/result_text.hpp"
#include "report/steps_text.hpp"
#include "report/versus_text.hpp"
#include "support/text.hpp"
#include "talweg/fit.hpp"

namespace talweg {
namespace {

void print_parameters(std::ostream& out, const FitResult& result) {
  const std::vector<IntervalKind> kinds = interval_kinds(result);
  std::vector<TextRow> rows{{"", "value"}};
  if (std::ranges::any_of(result.standard_errors,
                          [](double error) { return !std::isnan(error); })) {
    rows[0].emplace_back("std. error");
    for (const IntervalKind& kind : kinds) rows[0].push_back(kind.heading);
  }
  const auto parameter_row = [&](std::size_t place) {
    const Estimate estimate = estimate_of(result, place);
    TextRow row{estimate.name, estimate.rounded(estimate.value), estimate.error_text()};
    for (const IntervalKind& kind : kinds) row.push_back(estimate.rounded(estimate.*kind.member));
    return row;
  };
  const auto derived_row = [&](std::size_t k) { return parameter_row(result.names.size() + k); };
  std::vector<std::string> derived;
  for (const DerivedQuantity& quantity : result.derived) derived.push_back(quantity.name);
  std::ranges::move(rows_in_short(result.names, parameter_row), std::back_inserter(rows));
  if (!derived.empty()) rows.push_back({"derived:"});
  std::ranges::move(rows_in_short(derived, derived_row), std::back_inserter(rows));
  print_table(out, rows);
  out << '\n';
}

std::string number_or_blank(double value) {
  return std::isnan(value) ? "" : fmt::format("{:.5g}", value);
}

void print_responses(std::ostream& out, const FitResult& result) {
  std::vector<TextRow> rows{{"response", "rows", "RSS", "scatter"}};
  for (const FittedResponse& one : result.responses)
    rows.push_back({one.name, std::to_string(one.rows_used), number_or_blank(one.rss),
                    number_or_blank(one.scatter)});
  print_table(out, rows);
  out << '\n';
}

/// With its error, and any intervals but the usual one.
std::string group_cell(const Estimate& estimate, std::span<const IntervalKind> kinds) {
  std::string cell = estimate.rounded(estimate.value);
  const std::string error = estimate.error_text();
  const bool has_error = !std::isnan(estimate.standard_error);
  if (!cell.empty() && !error.empty()) cell += has_error ? " ± " + error : " (" + error + ")";
  for (const IntervalKind& kind : kinds.subspan(1)) {
    const Interval& ends = estimate.*kind.member;
    if (has_error && !std::isnan(ends.low)) cell += " [" + estimate.rounded(ends) + "]";
  }
  return cell;
}

std::string active_in(const FitResult& group) {
  std::vector<std::string> texts;
  for (const ConstraintState& constraint : group.constraints) {
    if (constraint.active)
      texts.push_back(
          fmt::format("{} (multiplier {:.3g})", constraint.text, constraint.multiplier));
  }
  return texts.empty() ? "" : ", on " + listed(texts);
}

/// Of very many, the first few that converged and the first few that did not.
std::vector<const FitResult*> shown_groups(const std::vector<FitResult>& groups) {
  constexpr std::size_t kMostGroups = 200;
  constexpr std::size_t kShownOfEachKind = 20;
  std::vector<const FitResult*> shown;
  std::size_t converged = 0;
  std::size_t failed = 0;
  for (const FitResult& group : groups) {
    const std::size_t count = group.converged() ? ++converged : ++failed;
    if (groups.size() <= kMostGroups || count <= kShownOfEachKind) shown.push_back(&group);
  }
  return shown;
}

void print_groups(std::ostream& out, const FitResult& result) {
  std::vector<TextRow> rows{{result.model.by, "rows"}};
  rows[0].insert(rows[0].end(), result.model.names.begin(), result.model.names.end());
  for (const DerivedQuantity& quantity : result.groups.front().derived)
    rows[0].push_back(quantity.name);
  const bool has_rss = std::isnan(result.log_likelihood) || !std::isnan(result.rss);
  rows[0].insert(rows[0].end(), {has_rss ? "RSS" : "log-likelihood", "status"});
  const std::vector<IntervalKind> kinds = interval_kinds(result);
  const std::vector<const FitResult*> shown = shown_groups(result.groups);
  for (const FitResult* one : shown) {
    const FitResult& group = *one;
    TextRow& row = rows.emplace_back(TextRow{group.group, std::to_string(group.rows_used)});
    for (std::size_t place = 0; place < estimate_count(group); ++place)
      row.push_back(group_cell(estimate_of(group, place), kinds));
    row.push_back(number_or_blank(has_rss ? group.rss : group.log_likelihood));
    // The message of a joint fit follows the table, once.
    const bool has_own_message = !group.converged() && group.message != result.message;
    row.push_back(std::string(to_string(group.status)) +
                  (has_own_message ? ": " + group.message : active_in(group)));
  }
  if (shown.size() < result.groups.size())
    rows.push_back({fmt::format("({} more)", result.groups.size() - shown.size())});
  print_table(out, rows);
  TextRow headings;
  for (const IntervalKind& kind : std::span(kinds).subspan(1)) headings.push_back(kind.heading);
  if (!headings.empty()) out << fmt::format("In brackets: {}.\n", fmt::join(headings, ", then "));
  out << '\n';
}

/// Who gives a rate or compares methods is watching the steps, and not judging the model.
bool is_about_descent(const FitResult& result) { return result.rate || !result.runs.empty(); }

void print_meaning_of_objective(std::ostream& out, const FitResult& result) {
  constexpr double kSameSum = 1e-9;  // The two are summed apart.
  const double half_mean = result.rss / (2 * static_cast<double>(result.observations));
  if (std::abs(result.objective - half_mean) <= kSameSum * half_mean) {
    out << fmt::format(
        "The objective is RSS/(2*{}), where RSS is the sum of the squared residuals.\n",
        result.observations);
  } else {
    out << "The objective is the mean loss per row, with any penalty.\n";
  }
}

void print_statistics(std::ostream& out, const FitResult& result) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, double value, int digits) {
    if (std::isfinite(value)) parts.push_back(fmt::format("{} {:.{}g}", name, value, digits));
  };
  add("RSS", result.rss, 6);
  add("deviance", result.deviance, 6);
  // Under least squares, the RSS says the same.
  if (std::isnan(result.reduced_chi_square)) add("log-likelihood", result.log_likelihood, 7);
  add("reduced chi-square", result.reduced_chi_square, 4);
  add("R²", result.r_squared, 6);
  if (!is_about_descent(result)) {
    add("AIC", result.aic, 6);
    add("BIC", result.bic, 6);
  }
  add("loss scale", result.loss_scale, 4);
  out << fmt::format("{}\n", fmt::join(parts, ", "));
}

void print_correlations(std::ostream& out, const FitResult& result) {
  constexpr std::size_t kMostShown = 6;
  std::vector<std::pair<double, std::string>> pairs;
  for (std::size_t i = 0; i < result.correlations.size(); ++i) {
    for (std::size_t j = i + 1; j < result.correlations.size(); ++j) {
      const double correlation = result.correlations[i][j];
      if (!(std::abs(correlation) >= 0.005)) continue;
      const int digits = std::abs(correlation) > 0.99 ? 5 : 2;
      pairs.emplace_back(-std::abs(correlation),
                         fmt::format("{} with {} {:+.{}f}", printable(result.names[i]),
                                     printable(result.names[j]), correlation, digits));
    }
  }
  if (pairs.empty()) return;
  std::sort(pairs.begin(), pairs.end());
  out << (pairs.size() > kMostShown ? "Strongest correlations: " : "Correlations: ");
  for (std::size_t k = 0; k < std::min(pairs.size(), kMostShown); ++k)
    out << (k > 0 ? ", " : "") << pairs[k].second;
  out << '\n';
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const FitResult& result) {
  constexpr std::size_t kLongestFormula = 300;
  std::string formula = result.model.formula.substr(0, kLongestFormula);
  if (result.model.formula.size() > kLongestFormula) formula += "...";
  std::replace_if(
      formula.begin(), formula.end(), [](char c) { return c >= '\t' && c <= '\r' && c != '\n'; },
      ' ');
  std::istringstream lines(formula);
  for (std::string line; std::getline(lines, line);) out << printable(line) << '\n';
  const Loss loss = result.model.loss;
  const std::string observations = result.observations == result.rows_used
                                       ? ""
                                       : fmt::format(", {} observations", result.observations);
  out << fmt::format("{} rows{}{}; columns {}; parameters {}\n\n", result.rows_used, observations,
                     loss == Loss::squared ? "" : fmt::format(", {} loss", to_string(loss)),
                     listed(result.columns), listed(result.model.names));
  if (is_about_descent(result) || !result.step_rule.empty())
    print_meaning_of_objective(out, result);
  print_steps(out, result);
  print_alternatives(out, result);
  if (!result.groups.empty()) print_groups(out, result);
  if (!result.names.empty()) print_parameters(out, result);
  print_constraints(out, result);
  if (!result.responses.empty()) print_responses(out, result);
  print_statistics(out, result);
  if (!is_about_descent(result)) print_correlations(out, result);
  if (!result.versus.empty()) print_versus(out, result);
  print_status(out, result);
  return out;
}

}  // namespace talweg
