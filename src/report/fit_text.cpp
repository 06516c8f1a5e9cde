#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>

#include "report/layout.hpp"
#include "report/result_text.hpp"
#include "support/text.hpp"
#include "talweg/fit.hpp"

namespace talweg {
namespace {

/// The value down to the second digit of its error.
std::string to_precision_of(double value, double error) {
  if (std::isnan(value)) return "";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  if (!(error > 1e-13 * std::abs(value) && std::isfinite(error)))
    return fmt::format("{:.10g}", value);
  const int last = static_cast<int>(std::floor(std::log10(error))) - 1;
  const int first = static_cast<int>(std::floor(std::log10(std::max(std::abs(value), error))));
  if (last <= 0 && first >= -4) return fmt::format("{:.{}f}", value, -last);
  if (last > 0 && first < 6)
    return fmt::format("{:.0f}", std::round(value / std::pow(10, last)) * std::pow(10, last));
  if (std::abs(value) < error / 10) return fmt::format("{:.2g}", value);
  return fmt::format("{:.{}f}e{}", value / std::pow(10, first), first - last, first);
}

std::string interval_text(const Interval& interval, double error) {
  if (std::isnan(interval.low)) return "";
  return to_precision_of(interval.low, error) + " to " + to_precision_of(interval.high, error);
}

/// Whether the active constraints leave a parameter no room.
bool is_held(const FitResult& result, std::size_t i) {
  return result.standard_errors[i] == 0 &&
         std::ranges::any_of(result.constraints, &ConstraintState::active);
}

/// The standard error, or why there is none.
std::string error_text(const FitResult& result, std::size_t i) {
  const auto is_in = [&](const std::vector<std::string>& names) {
    return std::find(names.begin(), names.end(), result.names[i]) != names.end();
  };
  if (is_in(result.fixed)) return "fixed";
  if (is_in(result.at_bound)) return "on its bound";
  if (is_in(result.undetermined)) return "undetermined";
  if (is_held(result, i)) return "constrained";
  return to_precision_of(result.standard_errors[i], result.standard_errors[i]);
}

void print_parameters(std::ostream& out, const FitResult& result) {
  const bool profiled = !result.profile_intervals.empty();
  std::vector<TextRow> rows{{"", "value"}};
  if (std::ranges::any_of(result.standard_errors, [](double error) { return !std::isnan(error); }))
    rows[0] = {"", "value", "std. error", "95% interval", profiled ? "95% by profile" : ""};
  const auto parameter_row = [&](std::size_t i) -> TextRow {
    const double error = result.standard_errors[i];
    return {result.names[i], to_precision_of(result.parameters[i], error), error_text(result, i),
            is_held(result, i) ? "" : interval_text(result.intervals[i], error),
            profiled ? interval_text(result.profile_intervals[i], error) : ""};
  };
  const auto derived_row = [&](std::size_t k) -> TextRow {
    const DerivedQuantity& quantity = result.derived[k];
    const double error = quantity.standard_error;
    return {quantity.name, to_precision_of(quantity.value, error), to_precision_of(error, error),
            interval_text(quantity.interval, error),
            interval_text(quantity.profile_interval, error)};
  };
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

/// With its error, and its profile interval if it has one.
std::string group_cell(double value, double error, const std::string& remark,
                       const Interval& profile) {
  std::string cell = to_precision_of(value, error);
  if (!cell.empty() && !remark.empty())
    cell += std::isnan(error) ? " (" + remark + ")" : " ± " + remark;
  if (!std::isnan(error) && !std::isnan(profile.low))
    cell += " [" + interval_text(profile, error) + "]";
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

void print_groups(std::ostream& out, const FitResult& result) {
  std::vector<TextRow> rows{{result.model.by, "rows"}};
  rows[0].insert(rows[0].end(), result.model.names.begin(), result.model.names.end());
  for (const DerivedQuantity& quantity : result.groups.front().derived)
    rows[0].push_back(quantity.name);
  const bool has_rss = std::isnan(result.log_likelihood) || !std::isnan(result.rss);
  rows[0].insert(rows[0].end(), {has_rss ? "RSS" : "log-likelihood", "status"});
  constexpr std::size_t kMostGroups = 200;
  constexpr std::size_t kShownOfMore = 20;
  const std::size_t count =
      result.groups.size() > kMostGroups ? kShownOfMore : result.groups.size();
  for (const FitResult& group : std::span(result.groups).first(count)) {
    TextRow& row = rows.emplace_back(TextRow{group.group, std::to_string(group.rows_used)});
    for (std::size_t i = 0; i < group.names.size(); ++i) {
      const Interval none{FitResult::kNone, FitResult::kNone};
      row.push_back(
          group_cell(group.parameters[i], group.standard_errors[i], error_text(group, i),
                     group.profile_intervals.empty() ? none : group.profile_intervals[i]));
    }
    for (const DerivedQuantity& quantity : group.derived) {
      const double error = quantity.standard_error;
      row.push_back(group_cell(quantity.value, error, to_precision_of(error, error),
                               quantity.profile_interval));
    }
    row.push_back(number_or_blank(has_rss ? group.rss : group.log_likelihood));
    // The message of a joint fit follows the table, once.
    const bool has_own_message = !group.converged() && group.message != result.message;
    row.push_back(std::string(to_string(group.status)) +
                  (has_own_message ? ": " + group.message : active_in(group)));
  }
  if (count < result.groups.size())
    rows.push_back({fmt::format("({} more)", result.groups.size() - count)});
  print_table(out, rows);
  out << '\n';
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
  add("AIC", result.aic, 6);
  add("BIC", result.bic, 6);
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
  print_alternatives(out, result);
  if (!result.groups.empty()) print_groups(out, result);
  if (!result.names.empty()) print_parameters(out, result);
  print_constraints(out, result);
  if (!result.responses.empty()) print_responses(out, result);
  print_statistics(out, result);
  print_correlations(out, result);
  print_status(out, result);
  return out;
}

}  // namespace talweg
