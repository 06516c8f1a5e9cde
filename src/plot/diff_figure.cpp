// Pictures of a table of derivatives.
#include <fmt/format.h>

#include <algorithm>

#include "formula/parser.hpp"
#include "objective/formula_objective.hpp"
#include "plot/canvas.hpp"
#include "plot/contours.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "talweg/diff.hpp"

namespace talweg {
namespace {

/// The table's formula, for curves and contours that are finer than the table.
class TabledFunction {
 public:
  explicit TabledFunction(const DerivativeTable& table)
      : TabledFunction(table, parse_expression(table.formula, declared_in(table.names))) {}

  [[nodiscard]] std::size_t variable(std::size_t axis) const { return axes_[axis]; }

  [[nodiscard]] Point at(std::initializer_list<double> coordinates, Need need) const {
    Point point{.x = held_};
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis)
      point.x(static_cast<Index>(axes_[axis])) = std::data(coordinates)[axis];
    compiled_.evaluate(point.x, need, point);
    return point;
  }

 private:
  TabledFunction(const DerivativeTable& table, Formula formula)
      : compiled_(std::move(formula.graph), formula.expression, table.names.size()),
        held_(table.names.size()) {
    const NameIndex index(table.names);
    const auto values = index.arrange(table.at, Option::at);
    for (Index i = 0; i < held_.size(); ++i) held_(i) = values[i].value_or(0);
    for (const DerivativeTable::Axis& axis : table.axes)
      axes_.push_back(index.at(axis.name, Option::over));
  }

  CompiledFormula compiled_;
  Vector held_;
  std::vector<std::size_t> axes_;
};

/// An axis for the curves that a pole does not flatten.
Axis curves_axis(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::sort(values.begin(), values.end());
  if (values.empty()) return linear_axis("", values);
  const double low = values[values.size() / 20];
  const double high = values[values.size() - 1 - values.size() / 20];
  const bool has_pole = high > low && values.back() - values.front() > 100 * (high - low);
  return has_pole ? linear_axis("", std::array{low, high}, 1) : linear_axis("", values);
}

Figure curves_figure(const DerivativeTable& table, const TabledFunction& f) {
  const DerivativeTable::Axis& axis = table.axes[0];
  const std::size_t variable = f.variable(0);
  Panel panel{.x = linear_axis(axis.name, axis.values, 0)};
  Series value = styled(Series::Kind::line, 0, "f");
  Series slope = styled(Series::Kind::line, 1, "df/d" + axis.name);
  value.x = slope.x = along(panel.x, 800);
  for (const double x : value.x) {
    const Point point = f.at({x}, Need::gradient);
    value.y.push_back(point.value);
    slope.y.push_back(std::isfinite(point.value) ? point.gradient(static_cast<Index>(variable))
                                                 : kNaN);
  }
  std::vector<double> heights = value.y;
  heights.insert(heights.end(), slope.y.begin(), slope.y.end());
  panel.y = curves_axis(heights);
  panel.series = {zero_line(panel.x), value, slope};
  if (table.scheme == Scheme::exact) return {.panels = {panel}};

  Series estimate =
      styled(Series::Kind::points, 6, fmt::format("{} difference", to_string(table.scheme)));
  estimate.x = axis.values;
  estimate.y = table.gradient[variable];
  panel.series.push_back(estimate);
  panel.place.height = 0.6;
  panel.shares_x_below = true;
  for (std::size_t i = 0; i < estimate.y.size(); ++i)
    estimate.y[i] -= table.exact_gradient[variable][i];
  std::vector<double> errors = estimate.y;
  errors.push_back(0);
  const Panel below{.x = panel.x,
                    .y = linear_axis("its error", errors, 0.1),
                    .series = {zero_line(panel.x), estimate},
                    .place = {.top = 0.6, .height = 0.4}};
  return {.panels = {panel, below}, .height = 5};
}

Figure field_figure(const DerivativeTable& table, const TabledFunction& f) {
  const std::vector<double>& xs = table.axes[0].values;
  const std::vector<double>& ys = table.axes[1].values;
  Panel panel{.x = linear_axis(table.axes[0].name, xs, 0.03),
              .y = linear_axis(table.axes[1].name, ys, 0.03)};
  const double width = panel.x.high - panel.x.low;
  const double height = panel.y.high - panel.y.low;
  panel.equal_scales = width < 2.5 * height && height < 2.5 * width;
  panel.series.push_back(contours(panel, [&](double x, double y) {
    return f.at({x, y}, Need::value).value;
  }));

  constexpr std::size_t kMostAcross = 31;
  const std::size_t x_stride = 1 + (xs.size() - 1) / kMostAcross;
  const std::size_t y_stride = 1 + (ys.size() - 1) / kMostAcross;
  const double x_cell = width * static_cast<double>(x_stride) / static_cast<double>(xs.size());
  const double y_cell = height * static_cast<double>(y_stride) / static_cast<double>(ys.size());
  Series arrows = styled(Series::Kind::arrows, 0, "downhill: minus the gradient");
  std::vector<double> cells;  // The length of each arrow, in cells of the grid.
  for (std::size_t i = 0; i < xs.size(); i += x_stride) {
    for (std::size_t j = 0; j < ys.size(); j += y_stride) {
      const double u = -table.gradient[f.variable(0)][i * ys.size() + j];
      const double v = -table.gradient[f.variable(1)][i * ys.size() + j];
      const double length = std::hypot(u / x_cell, v / y_cell);
      if (!std::isnormal(length)) continue;
      arrows.x.push_back(xs[i]);
      arrows.y.push_back(ys[j]);
      arrows.u.push_back(u);
      arrows.v.push_back(v);
      cells.push_back(length);
    }
  }
  // The few steepest arrows, as beside a pole, are cut to the length of the next.
  std::vector<double> sorted = cells;
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const double longest = std::min(sorted.back(), 3 * sorted[sorted.size() * 9 / 10]);
    arrows.u[k] *= 1.1 / std::max(longest, cells[k]);
    arrows.v[k] *= 1.1 / std::max(longest, cells[k]);
  }
  panel.series.push_back(std::move(arrows));
  return {.panels = {panel}, .width = 6, .height = 5.6};
}

}  // namespace

Figure figure_of(const DerivativeTable& table) {
  const TabledFunction f(table);
  Figure figure = table.axes.size() == 1 ? curves_figure(table, f) : field_figure(table, f);
  figure.title = title_from("f = " + table.formula);
  return figure;
}

}  // namespace talweg
