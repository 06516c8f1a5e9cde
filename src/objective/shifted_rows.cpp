#include "objective/shifted_rows.hpp"

#include <algorithm>

#include "formula/differentiate.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

constexpr std::size_t kShiftedAtOnce = 256;  // A block of the kernel.
using Cells = std::array<double, kShiftedAtOnce>;

// The outputs of the program for one trial of the shifts, which are in units of their sigmas. The
// first three are the columns of ShiftedRows.
constexpr std::size_t kChangedColumns = 3;
constexpr std::size_t kSum = 3;
constexpr std::size_t kStep = 4;
constexpr std::size_t kOutputCount = 5;

/// The shifts are in the column `width`. On a kink of the curve, the slope that serves is the one
/// at right angles to the row's way, and the next column is 1 there.
std::vector<NodeId> trial_outputs(const Model& model, Graph& graph, std::size_t width) {
  const auto column = [&](std::size_t j) { return Expr{&graph, graph.column(j)}; };
  const Expr x = column(model.predictor_errors.value().column);
  const Expr sigma_x = column(model.predictor_errors.value().sigma_column);
  const Expr y{&graph, model.response};
  const Expr sigma_y{&graph, model.sigma.value()};
  const std::size_t variable = model.parameters.size();
  const Expr shift{&graph, graph.parameter(variable)};
  graph.gathered[variable] = width;
  const Expr shifted = x + sigma_x * shift;
  const auto slope_of = [&](Expr node) {
    return Expr{&graph, differentiate(graph, node.id, variable + 1).back()};
  };

  const Expr curve{&graph, graph.rewrite(model.prediction, [&](NodeId id, const Node& /*node*/) {
                     return id == x.id ? std::optional(shifted.id) : std::nullopt;
                   })};
  const Expr slope = slope_of(curve);
  const Expr precision = 1 / sigma_y;
  const Expr residual = (curve - y) * precision;
  const Expr rate = slope * precision;
  const Expr gauss_newton = 1 + rate * rate;
  const Expr newton = gauss_newton + residual * precision * slope_of(slope);
  constexpr double kLeastShare = 0.1;  // Of the curvature, so that a step always goes downhill.
  const Expr least = kLeastShare * gauss_newton;
  const Expr step =
      -(residual * rate + shift) / choose(apply(Op::less, least, newton), newton, least);

  const Expr used = choose(column(width + 1) * residual, -shift / residual, rate);
  return {shifted.id, (y + sigma_y * used * shift).id,
          (sigma_y * apply(Op::sqrt, 1 + used * used)).id, (residual * residual + shift * shift).id,
          step.id};
}

/// Newton's method on the shifts of a block of rows. It always begins at zero, so that the result
/// depends on the parameters alone.
class ShiftSolver {
 public:
  ShiftSolver(const Program& program, std::span<const double> scalars, Rows rows)
      : program_(program),
        scalars_(scalars),
        rows_(with_own_columns(std::move(rows))),
        runner_(program, rows_, scalars) {}

  void solve(Eigen::Ref<Matrix> columns) {
    constexpr int kMostRounds = 100;  // Enough to shrink any step to nothing.
    evaluate();
    sums_ = outputs_[kSum];
    steps_ = outputs_[kStep];
    shares_.fill(1);
    bool is_at_best = true;
    for (int round = 0; round < kMostRounds && propose(); ++round) {
      evaluate();
      is_at_best = accept();
    }
    if (!is_at_best) {
      constexpr double kOnKink = 1e-4;  // Of a sigma: a step that rounding does not explain.
      tried_ = best_;
      std::ranges::transform(steps_, is_on_kink_.begin(),
                             [](double step) { return std::abs(step) > kOnKink ? 1 : 0; });
      evaluate();
    }
    for (Index k = 0; k < columns.cols(); ++k)
      std::copy_n(outputs_.at(k).begin(), rows_.count, columns.col(k).data());
  }

 private:
  Rows with_own_columns(Rows rows) {
    rows.columns.insert(rows.columns.end(), {tried_.data(), is_on_kink_.data()});
    return rows;
  }

  void evaluate() {
    for (std::size_t begin = 0; begin < rows_.count;) {
      const std::size_t count = runner_.run(begin, rows_.count);
      for (std::size_t k = 0; k < kOutputCount; ++k) {
        const double scale = scalars_[program_.outputs[k].scale];
        std::transform(runner_.cores()[k], runner_.cores()[k] + count, &outputs_.at(k)[begin],
                       [scale](double core) { return scale * core; });
      }
      begin += count;
    }
  }

  /// A parameter is then off by far under this share of its error, and the sum by its square.
  static constexpr double kSettled = 1e-7;

  /// Says whether any row has a step left.
  bool propose() {
    double longest = 0;
    for (std::size_t i = 0; i < rows_.count; ++i) {
      const double step = shares_[i] * steps_[i];
      tried_[i] = best_[i] + step;
      longest = std::max(longest, std::abs(step));
    }
    return longest > kSettled;
  }

  /// Says whether every row has taken its step. One that is as short as this needs no test, which
  /// rounding would spoil.
  bool accept() {
    constexpr double kSafeStep = 1e-5;
    bool all = true;
    for (std::size_t i = 0; i < rows_.count; ++i) {
      if (outputs_[kSum][i] < sums_[i] || std::abs(steps_[i]) < kSafeStep) {
        best_[i] = tried_[i];
        sums_[i] = outputs_[kSum][i];
        // A step that does not shrink is made of rounding, as beside a predictor of 10^9.
        const bool is_noise = std::abs(steps_[i]) < kSafeStep &&
                              std::abs(outputs_[kStep][i]) > std::abs(steps_[i]) / 2;
        shares_[i] = is_noise ? shares_[i] / 4 : 1;
        steps_[i] = outputs_[kStep][i];
      } else {
        shares_[i] /= 4;
        all = false;
      }
    }
    return all;
  }

  const Program& program_;
  std::span<const double> scalars_;
  Cells tried_{};
  Cells is_on_kink_{};
  Rows rows_;
  BlockRunner runner_;
  std::array<Cells, kOutputCount> outputs_{};
  Cells best_{};
  Cells sums_{};  ///< These two are at the best shifts.
  Cells steps_{};
  Cells shares_{};  ///< Of the steps, which are tried next.
};

}  // namespace

ShiftedRows::ShiftedRows(const Model& model, Rows rows)
    : ChangedRows(std::move(rows)), model_(model) {
  Graph graph = model.graph;
  const std::vector<NodeId> outputs = trial_outputs(model, graph, unchanged().width());
  exact_trial_ = compile(graph, outputs, Program::Form::exact);
  fast_trial_ = compile(graph, outputs, Program::Form::fast);
}

std::shared_ptr<const ShiftedRows::Shifted> ShiftedRows::shifted_at(
    std::span<const double> parameters) const {
  {
    const std::scoped_lock lock(mutex_);
    if (last_ && std::ranges::equal(last_->parameters, parameters)) return last_;
  }
  const auto shifted = std::make_shared<Shifted>(
      Shifted{{parameters.begin(), parameters.end()}, Matrix(count(), kChangedColumns)});
  const std::vector<double> exact_scalars = exact_trial_.scalars<double>(parameters);
  const std::vector<double> fast_scalars = fast_trial_.scalars<double>(parameters);
  parallel_for((count() + kChunkRows - 1) / kChunkRows, [&](std::size_t chunk) {
    const std::size_t end = std::min(count(), (chunk + 1) * kChunkRows);
    for (std::size_t first = chunk * kChunkRows; first < end; first += kShiftedAtOnce) {
      const std::size_t length = std::min<std::size_t>(kShiftedAtOnce, end - first);
      const Rows rows = unchanged().slice(first, length);
      auto block =
          shifted->columns.middleRows(static_cast<Index>(first), static_cast<Index>(length));
      ShiftSolver(fast_trial_, fast_scalars, rows).solve(block);
      if (!std::isfinite(block.sum())) ShiftSolver(exact_trial_, exact_scalars, rows).solve(block);
    }
  });
  const std::scoped_lock lock(mutex_);
  return last_ = shifted;
}

ChangedRows::Changed ShiftedRows::changed(const Program& program,
                                          std::span<const double> parameters) const {
  Changed rows{unchanged(), {parameters.begin(), parameters.end()}};
  if (program.parameters.empty()) return rows;
  const auto shifted = shifted_at(parameters.first(model_.parameters.size()));
  rows.rows.columns[model_.predictor_errors.value().column] = shifted->columns.col(0).data();
  rows.rows.columns[model_.response_column()] = shifted->columns.col(1).data();
  rows.rows.columns[model_.graph[model_.sigma.value()].index] = shifted->columns.col(2).data();
  rows.cells = shifted;
  return rows;
}

}  // namespace talweg
