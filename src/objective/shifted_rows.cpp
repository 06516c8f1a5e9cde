#include "objective/shifted_rows.hpp"

#include <algorithm>

#include "formula/differentiate.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

constexpr Index kShiftedAtOnce = 256;  // A block of the kernel.
using Cells = Eigen::Array<double, Eigen::Dynamic, 1, 0, kShiftedAtOnce>;

/// Newton's method on the shifts of a block of rows, in units of their sigmas. It always begins at
/// zero, so that the result depends on the parameters alone.
class ShiftSolver {
 public:
  ShiftSolver(const Model& model, Rows rows)
      : column_(model.predictor_errors.value().column),
        rows_(std::move(rows)),
        x_(cells(column_)),
        y_(cells(model.response_column())),
        sigma_x_(cells(model.predictor_errors.value().sigma_column)),
        sigma_y_(cells(model.graph[model.sigma.value()].index)),
        precision_(1 / sigma_y_),
        at_(x_) {
    rows_.columns[column_] = at_.data();
  }

  /// Gives the three columns of ShiftedRows.
  void solve(const Program& curve, std::span<const double> scalars, Eigen::Ref<Matrix> columns) {
    constexpr int kMostRounds = 100;  // Enough to halve any step to nothing.
    // The gradient of the fit is off by about as much, and the sum by its square.
    constexpr double kSettled = 1e-10;
    BlockRunner runner(curve, rows_, scalars);
    Trial best = evaluate(Cells::Zero(x_.size()), curve, scalars, runner);
    Cells share = Cells::Ones(x_.size());
    for (int round = 0; round < kMostRounds; ++round) {
      const Cells step = share * best.step;
      if (!(step.abs() > kSettled * (1 + best.shift.abs())).any()) break;
      Trial next = evaluate(best.shift + step, curve, scalars, runner);
      // Where the sums differ only by rounding, a step is good if it leaves less of one.
      constexpr double kRounding = 1e-9;
      const auto gains =
          (next.sum < best.sum * (1 - kRounding) ||
           (next.sum <= best.sum * (1 + kRounding) && next.step.abs() <= best.step.abs() / 2))
              .eval();
      if (gains.all()) {
        best = std::move(next);
        share.setOnes();
        continue;
      }
      share = gains.select(1, share / 4);
      for (Cells Trial::*part :
           {&Trial::shift, &Trial::value, &Trial::slope, &Trial::sum, &Trial::step})
        best.*part = gains.select(next.*part, best.*part);
    }
    // On a kink of the curve, the slope that serves is the one at right angles to the row's way.
    constexpr double kOnKink = 1e-6;
    const Cells slope = (best.step.abs() > kOnKink * (1 + best.shift.abs()) && best.value != y_)
                            .select(best.shift * sigma_y_.square() / (y_ - best.value), best.slope);
    columns.col(0) = x_ + sigma_x_ * best.shift;
    columns.col(1) = y_ + slope * best.shift;
    columns.col(2) = (sigma_y_.square() + slope.square()).sqrt();
  }

 private:
  struct Trial {
    Cells shift;
    Cells value;
    Cells slope;  ///< By the shift.
    Cells sum;
    Cells step;
  };

  [[nodiscard]] Cells cells(std::size_t column) const {
    return Eigen::Map<const Eigen::ArrayXd>(rows_.columns[column], static_cast<Index>(rows_.count));
  }

  Trial evaluate(const Cells& shift, const Program& curve, std::span<const double> scalars,
                 BlockRunner& runner) {
    at_ = x_ + sigma_x_ * shift;
    std::array<Cells, 3> outputs{Cells(x_.size()), Cells(x_.size()), Cells(x_.size())};
    for (Index begin = 0; begin < x_.size();) {
      const auto count = static_cast<Index>(runner.run(begin, rows_.count));
      for (std::size_t k = 0; k < outputs.size(); ++k)
        outputs.at(k).segment(begin, count) =
            scalars[curve.outputs[k].scale] *
            Eigen::Map<const Eigen::ArrayXd>(runner.cores()[k], count);
      begin += count;
    }
    Trial trial{shift, outputs[0], (sigma_x_ > 0).select(sigma_x_ * outputs[1], 0)};
    const Cells residual = (trial.value - y_) * precision_;
    const Cells rate = trial.slope * precision_;
    const Cells gauss_newton = 1 + rate.square();
    const Cells newton = gauss_newton + residual * precision_ * outputs[2] * sigma_x_.square();
    constexpr double kLeastShare = 0.1;  // Of the curvature, so that a step always goes downhill.
    trial.sum = residual.square() + shift.square();
    trial.step = -(residual * rate + shift) /
                 (newton > kLeastShare * gauss_newton).select(newton, kLeastShare * gauss_newton);
    return trial;
  }

  std::size_t column_;
  Rows rows_;
  Cells x_;
  Cells y_;
  Cells sigma_x_;
  Cells sigma_y_;
  Cells precision_;
  Cells at_;
};

}  // namespace

ShiftedRows::ShiftedRows(const Model& model, Rows rows)
    : ChangedRows(std::move(rows)), model_(model) {
  Graph graph = model.graph;
  const std::size_t variable = model.parameters.size();
  const NodeId x = graph.column(model.predictor_errors.value().column);
  const NodeId stand_in = graph.parameter(variable);
  const auto replacing = [](NodeId old, NodeId by) {
    return [=](NodeId id, const Node& /*node*/) {
      return id == old ? std::optional(by) : std::nullopt;
    };
  };
  std::vector<NodeId> outputs{graph.rewrite(model.prediction, replacing(x, stand_in))};
  for (int order = 1; order <= 2; ++order)
    outputs.push_back(differentiate(graph, outputs.back(), variable + 1).back());
  outputs = graph.rewrite(outputs, replacing(stand_in, x));
  exact_curve_ = compile(graph, outputs, Program::Form::exact);
  fast_curve_ = compile(graph, outputs, Program::Form::fast);
}

std::shared_ptr<const ShiftedRows::Shifted> ShiftedRows::shifted_at(
    std::span<const double> parameters) const {
  {
    const std::scoped_lock lock(mutex_);
    if (last_ && std::ranges::equal(last_->parameters, parameters)) return last_;
  }
  const auto shifted = std::make_shared<Shifted>(
      Shifted{{parameters.begin(), parameters.end()}, Matrix(count(), 3)});
  const std::vector<double> exact_scalars = exact_curve_.scalars<double>(parameters);
  const std::vector<double> fast_scalars = fast_curve_.scalars<double>(parameters);
  parallel_for((count() + kChunkRows - 1) / kChunkRows, [&](std::size_t chunk) {
    const std::size_t end = std::min(count(), (chunk + 1) * kChunkRows);
    for (std::size_t first = chunk * kChunkRows; first < end; first += kShiftedAtOnce) {
      const std::size_t length = std::min<std::size_t>(kShiftedAtOnce, end - first);
      ShiftSolver solver(model_, unchanged().slice(first, length));
      auto block =
          shifted->columns.middleRows(static_cast<Index>(first), static_cast<Index>(length));
      solver.solve(fast_curve_, fast_scalars, block);
      if (!std::isfinite(block.sum())) solver.solve(exact_curve_, exact_scalars, block);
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
