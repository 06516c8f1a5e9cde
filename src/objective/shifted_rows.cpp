#include "objective/shifted_rows.hpp"

#include <algorithm>

#include "formula/differentiate.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

constexpr std::size_t kShiftedAtOnce = 256;  // A block of the kernel.
using Cells = Eigen::Array<double, Eigen::Dynamic, 1, 0, kShiftedAtOnce>;

constexpr Index kChangedColumns = 3;

/// Of the shifts, which are in units of their sigmas.
struct ShiftTerms {
  std::vector<NodeId> trial;    ///< Each row's part of the sum, and Newton's step.
  std::vector<NodeId> columns;  ///< Those of ShiftedRows.
};

/// The shifts are in the column `width`. On a kink of the curve, the slope that serves is the one
/// at right angles to the row's way, and the next column is 1 there.
ShiftTerms shift_terms(const Model& model, Graph& graph, std::size_t width) {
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
  return {{(residual * residual + shift * shift).id, step.id},
          {shifted.id, (y + sigma_y * used * shift).id,
           (sigma_y * apply(Op::sqrt, 1 + used * used)).id}};
}

/// Writes each output to its own `stride` cells.
void run_into(BlockRunner& runner, const Program& program, std::span<const double> scalars,
              std::size_t rows, double* cells, std::size_t stride) {
  for (std::size_t begin = 0; begin < rows;) {
    const std::size_t count = runner.run(begin, rows);
    for (std::size_t k = 0; k < program.outputs.size(); ++k) {
      Eigen::Map<Vector>(cells + k * stride + begin, static_cast<Index>(count)) =
          scalars[program.outputs[k].scale] *
          Eigen::Map<const Vector>(runner.cores()[k], static_cast<Index>(count));
    }
    begin += count;
  }
}

/// Newton's method on the shifts of a block of rows. It always begins at zero, so that the result
/// depends on the parameters alone.
class ShiftSolver {
 public:
  explicit ShiftSolver(Rows rows)
      : rows_(std::move(rows)), tried_(Cells::Zero(size())), is_on_kink_(tried_), best_(tried_) {
    rows_.columns.insert(rows_.columns.end(), {tried_.data(), is_on_kink_.data()});
  }

  void solve(const Program& trial, std::span<const double> scalars) {
    constexpr int kMostRounds = 100;  // Enough to shrink any step to nothing.
    BlockRunner runner(trial, rows_, scalars);
    Outputs outputs(size(), 2);
    run_into(runner, trial, scalars, rows_.count, outputs.data(), rows_.count);
    sums_ = outputs.col(0);
    moves_ = steps_ = outputs.col(1);
    for (int round = 0; round < kMostRounds && has_moves_left(); ++round) {
      tried_ = best_ + moves_;
      run_into(runner, trial, scalars, rows_.count, outputs.data(), rows_.count);
      accept(outputs);
    }
    is_on_kink_ = (steps_.abs() > kLastStep).cast<double>();
    tried_ = best_ + (1 - is_on_kink_) * moves_;
  }

  /// With the shifts as two more columns.
  [[nodiscard]] const Rows& rows() const { return rows_; }

 private:
  using Outputs = Eigen::Array<double, Eigen::Dynamic, 2, 0, kShiftedAtOnce>;

  /// It is taken unchecked, and leaves about its square.
  static constexpr double kLastStep = 1e-4;

  [[nodiscard]] Index size() const { return static_cast<Index>(rows_.count); }

  /// A row whose steps fail is beside a kink, where the sum is not flat, and so must get nearer.
  [[nodiscard]] bool has_moves_left() const {
    constexpr double kBesideKink = 1e-13;
    return (steps_.abs() > kLastStep && moves_.abs() > kBesideKink).any();
  }

  void accept(const Outputs& outputs) {
    const auto gains = outputs.col(0) < sums_ || steps_.abs() <= kLastStep;
    if (gains.all()) {
      best_ = tried_;
      sums_ = outputs.col(0);
      moves_ = steps_ = outputs.col(1);
      return;
    }
    for (Index i = 0; i < size(); ++i) {
      if (gains(i)) {
        best_(i) = tried_(i);
        sums_(i) = outputs(i, 0);
        moves_(i) = steps_(i) = outputs(i, 1);
      } else {
        moves_(i) /= 4;
      }
    }
  }

  Rows rows_;
  Cells tried_;
  Cells is_on_kink_;
  Cells best_;
  Cells sums_;  ///< These two are at the best shifts.
  Cells steps_;
  Cells moves_;  ///< The steps, or the shares of them that are tried next.
};

}  // namespace

ShiftedRows::ShiftedRows(const Model& model, Rows rows)
    : ChangedRows(std::move(rows)), model_(model) {
  Graph graph = model.graph;
  const ShiftTerms terms = shift_terms(model, graph, unchanged().width());
  for (const Program::Form form : {Program::Form::fast, Program::Form::exact})
    programs_.emplace_back(compile(graph, terms.trial, form), compile(graph, terms.columns, form));
}

std::shared_ptr<const ShiftedRows::Shifted> ShiftedRows::shifted_at(
    std::span<const double> parameters) const {
  {
    const std::scoped_lock lock(mutex_);
    if (last_ && std::ranges::equal(last_->parameters, parameters)) return last_;
  }
  const auto found = std::make_shared<Shifted>(
      Shifted{{parameters.begin(), parameters.end()}, Matrix(count(), kChangedColumns)});
  constexpr std::size_t kRowsPerTask = 4 * kShiftedAtOnce;
  parallel_for((count() + kRowsPerTask - 1) / kRowsPerTask, [&](std::size_t task) {
    const std::size_t first = task * kRowsPerTask;
    const std::size_t end = std::min(count(), first + kRowsPerTask);
    for (const auto& [trial, columns] : programs_) {
      const std::vector<double> of_trial = trial.scalars<double>(parameters);
      const std::vector<double> of_columns = columns.scalars<double>(parameters);
      for (std::size_t row = first; row < end; row += kShiftedAtOnce) {
        ShiftSolver solver(unchanged().slice(row, std::min(kShiftedAtOnce, end - row)));
        solver.solve(trial, of_trial);
        BlockRunner runner(columns, solver.rows(), of_columns);
        run_into(runner, columns, of_columns, solver.rows().count, found->columns.data() + row,
                 count());
      }
      if (std::isfinite(found->columns.middleRows(first, end - first).sum())) break;
    }
  });
  const std::scoped_lock lock(mutex_);
  return last_ = found;
}

ChangedRows::Changed ShiftedRows::changed(const Program& program,
                                          std::span<const double> parameters) const {
  return program.parameters.empty() ? Changed{unchanged()} : shifted(parameters);
}

ChangedRows::Changed ShiftedRows::shifted(std::span<const double> parameters) const {
  Changed rows{unchanged(), {parameters.begin(), parameters.end()}};
  const auto found = shifted_at(parameters.first(model_.parameters.size()));
  rows.rows.columns[model_.predictor_errors.value().column] = found->columns.col(0).data();
  rows.rows.columns[model_.response_column()] = found->columns.col(1).data();
  rows.rows.columns[model_.graph[model_.sigma.value()].index] = found->columns.col(2).data();
  rows.cells = found;
  return rows;
}

}  // namespace talweg
