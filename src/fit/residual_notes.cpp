#include "fit/residual_notes.hpp"

#include <fmt/format.h>

#include "fit/model_programs.hpp"
#include "infer/residual_tests.hpp"
#include "model/families.hpp"
#include "objective/rows_for.hpp"
#include "rows/sample.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

constexpr std::size_t kMostRows = 2048;     // They show any clear pattern.
constexpr std::size_t kMostPredictors = 3;  // That are tried for a pattern, or named for a row.

/// The checks of one response in one group.
struct ResponseCheck {
  const Problem& problem;
  const Response& response;
  const Rows& rows;
  std::vector<Index> members;  ///< Its own among those. Empty if all are.
  const Vector& fitted;
  const Vector& residuals;
  const Vector& leverage;  ///< NaN if single rows are not judged.
  /// As in Table. Null where the rows have been sorted into groups.
  const std::function<std::string(std::size_t)>* place;

  [[nodiscard]] std::size_t predictor_count() const {
    return std::min(problem.model.predictors.size(), kMostPredictors);
  }
  [[nodiscard]] Vector column(std::size_t index) const {
    if (members.empty()) return to_vector(rows.column(index));
    return to_vector(rows.column(index))(members);
  }
  [[nodiscard]] Vector predictor(std::size_t k) const {
    return column(problem.model.predictor_columns[k]);
  }
  [[nodiscard]] std::string of_response() const {
    return problem.model.responses.size() > 1 ? " of " + quoted_text(response.name) : "";
  }

  [[nodiscard]] std::string describe(Index row) const {
    std::vector<double> values(predictor_count());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = predictor(k)(row);
    const std::string point =
        describe_point(std::span(problem.model.predictors).first(values.size()), values);
    if (place == nullptr) return values.empty() ? "one row" : "the row with " + point;
    return (*place)(members.empty() ? row : members[row]) +
           (values.empty() ? "" : " (" + point + ")");
  }

  [[nodiscard]] bool has_normal_noise() const {
    const Family family = response.distribution.family;
    return !problem.robust() &&
           (family == Family::plain || family == Family::normal || family == Family::lognormal);
  }

  [[nodiscard]] std::optional<Outlier> find_outlier() const {
    return has_normal_noise() ? influential_outlier(residuals, leverage) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> on_marker() const {
    const auto marker = likely_marker(column(problem.model.response_column()));
    if (!marker) return std::nullopt;
    return fmt::format(
        "the value {} of {} is far from all others; if it marks a missing value, give {}", *marker,
        quoted_text(response.name), set_to(Option::missing, fmt::to_string(*marker)));
  }

  [[nodiscard]] std::optional<std::string> on_outlier() const {
    const std::optional<Outlier> outlier = find_outlier();
    if (!outlier) return std::nullopt;
    return fmt::format(
        "{} lies far from the other rows{} and decides the fit, which would move by about {:.0f} "
        "standard errors without it; check that row",
        describe(outlier->row), of_response(), outlier->shift);
  }

  [[nodiscard]] std::optional<std::string> on_runs() const {
    std::optional<std::string> along;
    for (std::size_t k = 0; k < predictor_count() && !along; ++k) {
      if (has_runs(residuals, predictor(k))) along = quoted_text(problem.model.predictors[k]);
    }
    if (!along && predictor_count() > 1 && has_runs(residuals, fitted)) along = "the fitted values";
    if (!along) return std::nullopt;
    const std::optional<Outlier> outlier = find_outlier();
    return fmt::format(
        "the residuals{} show a pattern along {}, with runs above and below the curve; the model "
        "may lack something, and the standard errors may be too small{}",
        of_response(), *along,
        outlier ? "; the curve misses " + describe(outlier->row) + " the most" : "");
  }

  [[nodiscard]] std::optional<std::string> on_scatter() const {
    const auto growth = has_normal_noise() ? growth_of_scatter(residuals, fitted) : std::nullopt;
    if (!growth) return std::nullopt;
    return fmt::format(
        "the residuals{} are about {:.0f} times as large where the curve is {}; "
        "the standard errors allow for that only if {} or the distribution does",
        of_response(), std::max(*growth, 1 / *growth), *growth > 1 ? "high" : "low", Option::sigma);
  }

  [[nodiscard]] std::optional<std::string> on_leverage() const {
    // A label with one row follows that row by design.
    const auto row = problem.model.indexing ? std::nullopt : unchecked_row(leverage);
    if (!row) return std::nullopt;
    return fmt::format(
        "{} alone decides part of the fit{}: the curve would follow it anywhere, so no other row "
        "checks it",
        describe(*row), of_response());
  }

  /// Only the first, since each fault can also trip the checks after it. For example, a curve of
  /// the wrong shape often misses its first row by enough to make that an outlier.
  [[nodiscard]] std::optional<std::string> first_note() const {
    for (const auto check :
         {&ResponseCheck::on_marker, &ResponseCheck::on_runs, &ResponseCheck::on_outlier,
          &ResponseCheck::on_scatter, &ResponseCheck::on_leverage}) {
      if (std::optional<std::string> note = (this->*check)()) return note;
    }
    return std::nullopt;
  }
};

bool is_sampled(const RowSet& rows) { return rows.count() > kMostRows; }

/// Single rows are judged only where that is quick beside the fit itself.
bool affords_leverage(const Problem& problem, const RowSet& rows) {
  constexpr std::size_t kMostProducts = 1'000'000;
  return !is_sampled(rows) && rows.count() * problem.size() * problem.size() <= kMostProducts;
}

void check_group(FitResult& fit, const RowSet& rows, const Problem& problem,
                 const InfluenceProgram& program, const AllRows& all) {
  constexpr Index kLeastRows = 5;
  constexpr double kExactFit = 1e-6;  // Of the curve. Such residuals may be rounding.
  const Model& model = problem.model;
  std::optional<RowSubset> cells;
  std::unique_ptr<RowSet> copy;
  if (is_sampled(rows) || rows.in_memory() == nullptr) {
    Random random(0);
    cells = rows.take(stratified_sample(rows.count(), kMostRows, random));
    copy = rows_for(model, problem.box, cells->rows());
  }
  const RowSet& checked = copy ? *copy : rows;
  const Influence of_all = program.on(model, checked, fit);

  const auto check_response = [&](const Response& response, const Influence& own,
                                  std::vector<Index> members) {
    const double size = length_of(own.scaled_fitted);
    if (own.residual.size() < kLeastRows || !(length_of(own.residual) > kExactFit * size)) return;
    const ResponseCheck check{problem,
                              response,
                              *checked.in_memory(),
                              std::move(members),
                              own.fitted,
                              own.residual,
                              own.leverage,
                              problem.options.by.empty() ? &all.place : nullptr};
    if (std::optional<std::string> note = check.first_note()) fit.notes.push_back(std::move(*note));
  };
  if (model.responses.size() == 1) return check_response(model.responses[0], of_all, {});
  for (std::size_t k = 0; k < model.responses.size(); ++k) {
    std::vector<Index> members;
    for (Index row = 0; row < of_all.response.size(); ++row) {
      if (of_all.response(row) == static_cast<double>(k)) members.push_back(row);
    }
    check_response(model.responses[k], of_all.of_rows(members), members);
  }
}

}  // namespace

void note_on_residuals(FitResult& fit, const RowSet& rows, const Problem& problem,
                       const ModelPrograms& programs, const AllRows& all) {
  if (!fit.converged() || !InfluenceProgram::suits(problem.model) || problem.monitor.stopped())
    return;
  const bool with_leverage = affords_leverage(problem, rows);
  check_group(fit, rows, problem, programs.influence(problem.model, with_leverage), all);
}

}  // namespace talweg
