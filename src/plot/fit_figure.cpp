#include "plot/fit_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fit/residuals.hpp"
#include "model/options.hpp"
#include "plot/canvas.hpp"
#include "plot/descent_figure.hpp"
#include "rows/sample.hpp"
#include "table/cells.hpp"

namespace talweg {
namespace {

constexpr std::size_t kCurvePoints = 1200;  // About one for each pixel.

/// The text left of the '~' or '='.
std::string response_label(std::string_view formula) {
  std::string label;
  bool in_backticks = false;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    const char c = formula[i];
    const bool compares =
        formula.substr(i).starts_with("==") ||
        (i > 0 && std::string_view("<>=!").find(formula[i - 1]) != std::string_view::npos);
    if (!in_backticks && (c == '~' || (c == '=' && !compares))) break;
    in_backticks = in_backticks != (c == '`');
    if (c != '`') label += c;
  }
  return title_from(trimmed_cell(label));
}

/// The groups that are drawn, with their rows: all, if they are in memory, and otherwise a sample.
class ShownGroups {
 public:
  struct Shown {
    const FitResult& fit;
    Rows rows;
    std::vector<double> fitted;  ///< Empty if the fit failed.
  };

  ShownGroups(const Model& model, const FitResult& result, const std::vector<Group>& groups) {
    constexpr std::size_t kMostPanels = 36;
    constexpr std::size_t kSampledCells = 400'000;
    constexpr std::size_t kLeastSample = 100;
    const auto all = results_with_rows(result, groups);
    const std::size_t count = std::min(all.size(), kMostPanels);
    const std::size_t each = std::max(kSampledCells / model.columns.size() / count, kLeastSample);
    Random random(0);
    for (const auto& [fit, rows] : std::span(all).first(count)) {
      if (const Rows* held = rows->in_memory()) {
        parts.push_back({*fit, *held, fitted_values(model, *fit, *rows)});
      } else {
        const Rows& sample = samples_
                                 .emplace_back(rows->take(sample_with_extremes(
                                     *rows, model.response_column(), each, random)))
                                 .rows();
        parts.push_back({*fit, sample, fitted_values(model, *fit, LocalRows(sample))});
      }
    }
  }

  [[nodiscard]] std::vector<double> column(std::size_t index) const {
    std::vector<double> values;
    for (const Shown& part : parts)
      values.insert(values.end(), part.rows.column(index).begin(), part.rows.column(index).end());
    return values;
  }

  std::vector<Shown> parts;

 private:
  std::vector<RowSubset> samples_;
};
using Shown = ShownGroups::Shown;

class FitPainter {
 public:
  FitPainter(const FitResult& result, const Dataset& data, const ShownGroups& shown)
      : result_(result),
        model_(data.model),
        graph_(data.model.graph),
        response_name_(model_.function ? model_.columns[0] : response_label(model_.formula)) {
    if (model_.predictor_columns.size() != 1) return;
    const std::size_t column = model_.predictor_columns[0];
    std::string label = model_.columns[column];
    if (const auto origin = data.table.columns[column].origin)
      label += fmt::format(" (days from {})", to_string(*origin));
    predictor_ = fitting_axis(label, shown.column(column), true);
  }

  /// The data against the one predictor, or else against the prediction.
  [[nodiscard]] Panel data_panel(const Shown& shown, const Panel::Place& place) const {
    constexpr std::size_t kMostErrorBars = 500;
    const auto& [fit, rows, fitted] = shown;
    const std::span<const double> y = rows.column(model_.response_column());
    const std::span<const double> x = abscissa(rows, fitted);
    const bool counts = loss_function(result_.model.loss).is_likelihood();
    Panel panel{.x = predictor_ ? *predictor_ : linear_axis("predicted " + response_name_, x),
                .y = predictor_ && !counts ? fitting_axis(response_name_, y, false)
                                           : linear_axis(response_name_, y),
                .place = place};
    if (predictor_ && !fitted.empty() && !model_.function) add_band(panel, fit);
    if (model_.sigma && rows.count <= kMostErrorBars)
      add_error_bars(panel, x, y, rows.column(graph_[*model_.sigma].index));
    if (!x.empty()) panel.series.emplace_back(thinned_points(x, y, panel)).label = "data";
    if (predictor_ && !fitted.empty()) {
      model_.function ? add_line_through(panel, x, fitted) : add_curves(panel, fit);
    } else if (!predictor_) {
      Series& equal =
          panel.series.emplace_back(styled(Series::Kind::line, 0, "observed = predicted"));
      equal.x = equal.y = {panel.x.low, panel.x.high};
    }
    return panel;
  }

  [[nodiscard]] Panel residual_panel(const Shown& shown, const Panel& above) const {
    const auto& [fit, rows, fitted] = shown;
    const std::span<const double> y = rows.column(model_.response_column());
    std::vector<double> residuals(fitted.size());
    double largest = 0;
    for (std::size_t i = 0; i < fitted.size(); ++i) {
      residuals[i] =
          (y[i] - fitted[i]) / (model_.sigma ? rows.column(graph_[*model_.sigma].index)[i] : 1);
      largest = std::fmax(largest, std::abs(residuals[i]));
    }
    Panel panel{.x = above.x,
                .y = linear_axis(model_.sigma ? "residual / sigma" : "residual",
                                 std::array{-largest, largest}, 0.08),
                .place = {0, above.place.height, above.place.width, 1 - above.place.height}};
    panel.series = {
        zero_line(panel.x),
        thinned_points(abscissa(rows, fitted).first(residuals.size()), residuals, panel)};
    return panel;
  }

 private:
  [[nodiscard]] std::span<const double> abscissa(const Rows& rows,
                                                 const std::vector<double>& fitted) const {
    return predictor_ ? rows.column(model_.predictor_columns[0]) : fitted;
  }

  /// A function is known only on the rows.
  static void add_line_through(Panel& panel, std::span<const double> x,
                               std::span<const double> fitted) {
    std::vector<std::size_t> order(x.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return x[a] < x[b]; });
    Series& line = panel.series.emplace_back(styled(Series::Kind::line, 0, "fit"));
    for (std::size_t k = 0; k < order.size(); k += 1 + order.size() / kCurvePoints) {
      line.x.push_back(x[order[k]] == 0 && panel.x.log ? panel.x.zero_at : x[order[k]]);
      line.y.push_back(fitted[order[k]]);
    }
  }

  /// The curve across the panel. Where a log axis shows zero, its left end is the value there.
  [[nodiscard]] Prediction curve_across(const Axis& axis, const Curve& curve,
                                        std::vector<double>& shown_x) const {
    FittedModel model = result_.model;
    model.by = model.sigma = "";
    model.curves = {curve};
    shown_x = along(axis, kCurvePoints);
    std::vector<double> x = shown_x;
    std::replace_if(
        x.begin(), x.end(), [&](double value) { return value <= axis.zero_at; }, 0.0);
    return predict(model, Columns{{model.predictors[0], x}});
  }

  void add_band(Panel& panel, const FitResult& fit) const {
    if (!fit.runs.empty() || fit.model.curves[0].covariance_root.empty()) return;
    Series band{.kind = Series::Kind::band, .label = "95% confidence", .colour = "#b3d5e8"};
    Prediction prediction = curve_across(panel.x, fit.model.curves[0], band.x);
    band.y = std::move(prediction.predicted);
    band.u = std::move(prediction.confidence_low);
    band.v = std::move(prediction.confidence_high);
    for (double& low : band.u) low = std::max(low, panel.y.low);
    for (double& high : band.v) high = std::clamp(high, panel.y.low, panel.y.high);
    panel.series.push_back(std::move(band));
  }

  void add_curves(Panel& panel, const FitResult& fit) const {
    const auto runs = runs_of(fit);
    double low = panel.y.low;
    double high = panel.y.high;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (runs[i].status == Status::diverged && runs.size() > 1) continue;
      Series line =
          styled(Series::Kind::line, i, runs[i].history.empty() ? "fit" : run_label(fit, runs[i]));
      line.y = curve_across(panel.x, {.parameters = runs[i].parameters}, line.x).predicted;
      // Runs that are compared should show even where they miss the data.
      if (runs.size() > 1 && !panel.y.log) {
        const double range = panel.y.high - panel.y.low;
        const Axis own = linear_axis("", line.y);
        low = std::min(low, std::max(own.low, panel.y.low - 2 * range));
        high = std::max(high, std::min(own.high, panel.y.high + 2 * range));
      }
      panel.series.push_back(std::move(line));
    }
    panel.y.low = low;
    panel.y.high = high;
  }

  static void add_error_bars(Panel& panel, std::span<const double> x, std::span<const double> y,
                             std::span<const double> sigma) {
    Series bars{.kind = Series::Kind::error_bars, .colour = "#8c8c8c"};
    for (std::size_t i = 0; i < x.size(); ++i) {
      bars.x.push_back(x[i] == 0 && panel.x.log ? panel.x.zero_at : x[i]);
      bars.y.push_back(y[i]);
      bars.u.push_back(panel.y.log ? std::max(y[i] - sigma[i], panel.y.low) : y[i] - sigma[i]);
      bars.v.push_back(y[i] + sigma[i]);
    }
    std::vector<double> ends = bars.u;
    ends.insert(ends.end(), bars.v.begin(), bars.v.end());
    if (!panel.y.log) panel.y = linear_axis(panel.y.label, ends);
    panel.series.push_back(std::move(bars));
  }

  const FitResult& result_;
  const Model& model_;
  const Graph& graph_;
  std::string response_name_;
  std::optional<Axis> predictor_;
};

Figure small_multiples(const FitResult& result, const ShownGroups& shown,
                       const FitPainter& painter) {
  const std::size_t count = shown.parts.size();
  const double columns = count <= 3 ? static_cast<double>(count) : std::ceil(std::sqrt(count));
  const double rows = std::ceil(static_cast<double>(count) / columns);
  Figure figure{.width = std::max(6.4, 3.4 * columns), .height = std::max(3.3, 2.8 * rows)};
  for (std::size_t g = 0; g < count; ++g) {
    const double row = std::floor(static_cast<double>(g) / columns);
    const Panel::Place place{static_cast<double>(g) / columns - row, row / rows, 1 / columns,
                             1 / rows};
    const FitResult& fit = result.groups[g];
    Panel& panel = figure.panels.emplace_back(painter.data_panel(shown.parts[g], place));
    panel.title = fmt::format("{} = {}", result.model.by, fit.group);
    if (!fit.converged()) panel.title += fmt::format(" ({})", to_string(fit.status));
  }
  if (count < result.groups.size())
    figure.title = fmt::format("  (the first {} of {} groups)", count, result.groups.size());
  return figure;
}

}  // namespace

Figure fit_figure(const FitResult& result, const Dataset& data, const std::vector<Group>& groups,
                  const Options& options) {
  const ShownGroups shown(data.model, result, groups);
  const FitPainter painter(result, data, shown);
  Figure figure{.height = 4.8};
  if (data.group_column) {
    figure = small_multiples(result, shown, painter);
  } else {
    const bool with_cost = shows_descent(options) && !result.history.empty();
    Panel main =
        painter.data_panel(shown.parts.front(), {.width = with_cost ? 0.5 : 1, .height = 0.66});
    main.shares_x_below = true;
    figure.panels = {main, painter.residual_panel(shown.parts.front(), main)};
    if (with_cost) {
      figure.width = 10;
      figure.panels.emplace_back(cost_panel(result, options.batch ? "epoch" : "step")).place = {
          .left = 0.5, .width = 0.5};
    }
  }
  figure.title = title_from(result.model.formula) + figure.title;
  return figure;
}

}  // namespace talweg
