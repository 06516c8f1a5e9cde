#include "plot/fit_figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/options.hpp"
#include "plot/canvas.hpp"
#include "plot/descent_figure.hpp"
#include "plot/fit_panels.hpp"

namespace talweg {
namespace {

/// Makes a panel once its place is known.
using PanelMaker = std::function<Panel(const Panel::Place&)>;

/// One for each response of each group. A complex one has its plane, and without groups its two
/// parts as well. States that are not observed follow.
std::vector<PanelMaker> panels_of(const FitResult& result, const Model& model,
                                  const std::vector<ShownRows>& shown, const FitPainter& painter) {
  std::vector<PanelMaker> makers;
  const auto add = [&](const ShownRows& rows, const PanelMaker& make) {
    makers.emplace_back([&, make](const Panel::Place& place) {
      Panel panel = make(place);
      panel.title = rows.title;
      if (!result.groups.empty() && !rows.fit->converged())
        panel.title += fmt::format(" ({})", to_string(rows.fit->status));
      return panel;
    });
  };
  for (auto rows = shown.begin(); rows != shown.end(); ++rows) {
    const Part part = model.responses[rows->response].part;
    const auto imaginary = std::find_if(rows, shown.end(), [&](const ShownRows& other) {
      return other.response == rows->response + 1 && other.title == rows->title;
    });
    if (part == Part::real && imaginary != shown.end())
      add(*rows, [&, rows, imaginary](const Panel::Place& place) {
        return painter.complex_panel(*rows, *imaginary, place);
      });
    if (part == Part::whole || rows->title.empty())
      add(*rows, [&, rows](const Panel::Place& place) { return painter.data_panel(*rows, place); });
  }
  constexpr std::size_t kMostStates = 12;
  const std::size_t most = makers.size() + kMostStates;
  for (const auto& entry : painter.unobserved_states()) {
    if (makers.size() == most) break;
    makers.emplace_back([&, state = entry.first](const Panel::Place& place) {
      return painter.state_panel(state, shown, place);
    });
  }
  return makers;
}

Figure small_multiples(const std::vector<PanelMaker>& makers) {
  const std::size_t count = makers.size();
  const double columns = count <= 3 ? static_cast<double>(count) : std::ceil(std::sqrt(count));
  const double rows = std::ceil(static_cast<double>(count) / columns);
  Figure figure{.width = std::max(6.4, 3.4 * columns), .height = std::max(3.3, 2.8 * rows)};
  for (std::size_t k = 0; k < count; ++k) {
    const double row = std::floor(static_cast<double>(k) / columns);
    figure.panels.push_back(
        makers[k]({static_cast<double>(k) / columns - row, row / rows, 1 / columns, 1 / rows}));
  }
  return figure;
}

Figure with_residuals(const FitResult& result, const ShownRows& shown, const FitPainter& painter,
                      const Options& options) {
  Figure figure{.height = 4.8};
  const bool with_cost = shows_descent(options) && !result.history.empty();
  const bool has_residuals = painter.has_residuals(shown);
  Panel main =
      painter.data_panel(shown, {.width = with_cost ? 0.5 : 1, .height = has_residuals ? 0.66 : 1});
  main.shares_x_below = has_residuals;
  figure.panels = {main};
  if (has_residuals) figure.panels.push_back(painter.residual_panel(shown, main));
  if (with_cost) {
    figure.width = 10;
    figure.panels.emplace_back(cost_panel(result, options.batch ? "epoch" : "step")).place = {
        .left = 0.5, .width = 0.5};
  }
  return figure;
}

}  // namespace

Figure fit_figure(const FitResult& result, const Dataset& data, const std::vector<Group>& groups,
                  const Options& options) {
  const auto [shown, omission] = rows_to_show(data, result, groups);
  const FitPainter painter(result, data, shown);
  Figure figure = data.group_column || shown.size() > 1 || !painter.unobserved_states().empty()
                      ? small_multiples(panels_of(result, data.model, shown, painter))
                      : with_residuals(result, shown.front(), painter, options);
  figure.title = title_from(result.model.formula);
  if (!omission.empty()) figure.title += fmt::format("  ({})", omission);
  return figure;
}

}  // namespace talweg
