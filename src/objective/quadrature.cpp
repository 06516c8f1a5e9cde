#include "objective/quadrature.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>

#include "formula/differentiate.hpp"
#include "kernel/block_runner.hpp"

namespace talweg {
namespace {

/// On [-1, 1]: Kronrod's 21 points, and then the two ends, which have no weight.
struct KronrodRule {
  static constexpr Index kInner = 21;
  static constexpr Index kPoints = kInner + 2;

  KronrodRule() {
    using Kronrod = boost::math::quadrature::gauss_kronrod<double, kInner>;
    using Gauss = boost::math::quadrature::gauss<double, kInner / 2>;
    constexpr Index kMiddle = kInner / 2;
    for (Index k = 0; k < kInner; ++k) {
      const auto outward = static_cast<std::size_t>(std::abs(k - kMiddle));
      points(k) = std::copysign(Kronrod::abscissa()[outward], static_cast<double>(k - kMiddle));
      weights(k) = Kronrod::weights()[outward];
      excess(k) = weights(k) - (outward % 2 == 1 ? Gauss::weights()[outward / 2] : 0);
    }
    points.tail(2) << -1, 1;
  }

  Eigen::Array<double, kPoints, 1> points;
  Eigen::Matrix<double, kInner, 1> weights;
  Eigen::Matrix<double, kInner, 1> excess;  ///< Over the weights of Gauss's rule.
};

struct Subinterval {
  double low;
  double high;
};

/// Of each integrand over one subinterval.
struct RuleSums {
  Eigen::ArrayXd value;
  Eigen::ArrayXd size;  ///< The integral of the absolute value.
  Eigen::ArrayXd error;
};

/// `values` has a row for each point of the rule.
RuleSums apply_rule(const KronrodRule& rule, const Eigen::Ref<const Matrix>& values, double half) {
  const auto inner = values.topRows(KronrodRule::kInner);
  // A peak on an end may be too narrow to reach any point. An end that is singular says nothing.
  const Eigen::ArrayXXd ends = values.bottomRows(2).array().abs();
  const Eigen::ArrayXd at_ends = ends.isFinite().select(ends, 0).colwise().maxCoeff().transpose();
  const Eigen::ArrayXd within = inner.cwiseAbs().colwise().maxCoeff().transpose();
  return {half * (inner.transpose() * rule.weights).array(),
          half * (inner.cwiseAbs().transpose() * rule.weights).array(),
          half * ((inner.transpose() * rule.excess).array().abs() + (at_ends - 2 * within).max(0))};
}

std::vector<Subinterval> first_subintervals(const Integral& integral,
                                            std::span<const double> offsets) {
  constexpr int kEvenParts = 16;
  std::vector<double> edges;
  for (int k = 0; k <= kEvenParts; ++k)
    edges.push_back(std::lerp(integral.low, integral.high, static_cast<double>(k) / kEvenParts));
  for (const double offset : offsets) {
    for (const double place : {offset, -offset}) {
      if (place > integral.low && place < integral.high) edges.push_back(place);
    }
  }
  std::ranges::sort(edges);
  std::vector<Subinterval> parts;
  for (std::size_t k = 1; k < edges.size(); ++k) {
    if (edges[k - 1] < edges[k]) parts.push_back({edges[k - 1], edges[k]});
  }
  return parts;
}

Matrix values_on(const KronrodRule& rule, const std::vector<Subinterval>& parts,
                 const Program& integrands, const Vector& x) {
  Eigen::ArrayXXd points(KronrodRule::kPoints, parts.size());
  for (Index k = 0; k < points.cols(); ++k) {
    const auto [low, high] = parts[k];
    points.col(k) = (low + high) / 2 + (high - low) / 2 * rule.points;
    points.col(k).tail(2) << low, high;
  }
  Matrix values(points.size(), integrands.outputs.size());
  evaluate_rows(integrands, {{points.data()}, static_cast<std::size_t>(points.size())}, as_span(x),
                {values.data(), static_cast<std::size_t>(values.size())});
  return values;
}

/// Each round halves all the subintervals that need it.
Eigen::ArrayXd integrate(std::vector<Subinterval> open, const Program& integrands,
                         const Vector& x) {
  // Gauss's rule is then this near, and Kronrod's, of half again the degree, within rounding.
  constexpr double kTolerance = 1e-11;
  constexpr std::size_t kMostSubintervals = 4000;  // A jump takes about eighty.
  // In a narrower one, a point would round to an end, which may be singular. Beside the pole of
  // 1/sqrt(1 - x), that leaves six digits.
  constexpr double kNarrowest = 2000 * kEpsilon;
  constexpr double kLoosestError = 1e-6;
  static const KronrodRule kRule;
  const Index count = std::ssize(integrands.outputs);
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(count);
  Eigen::ArrayXd settled_size = total;
  Eigen::ArrayXd undefined = Eigen::ArrayXd::Constant(count, kNaN);
  for (std::size_t used = open.size(); !open.empty(); used += open.size()) {
    const Matrix values = values_on(kRule, open, integrands, x);
    if (used > kMostSubintervals || (values.col(0).array() < 0).any()) return undefined;
    std::vector<RuleSums> estimates;
    Eigen::ArrayXd size = settled_size;
    for (Index k = 0; k < std::ssize(open); ++k) {
      estimates.push_back(
          apply_rule(kRule, values.middleRows(k * KronrodRule::kPoints, KronrodRule::kPoints),
                     (open[k].high - open[k].low) / 2));
      size += estimates.back().size;
    }
    std::vector<Subinterval> halves;
    for (std::size_t k = 0; k < open.size(); ++k) {
      const auto [low, high] = open[k];
      const double middle = (low + high) / 2;
      const bool can_halve = high - low > kNarrowest * std::abs(middle);
      if (!can_halve && estimates[k].error(0) > kLoosestError * size(0)) return undefined;
      if (can_halve && (estimates[k].error > kTolerance * size).any()) {
        halves.insert(halves.end(), {{low, middle}, {middle, high}});
      } else {
        total += estimates[k].value;
        settled_size += estimates[k].size;
      }
    }
    open = std::move(halves);
  }
  return total;
}

std::vector<NodeId> offsets_in(const Graph& graph, NodeId integrand) {
  std::vector<NodeId> offsets;
  for (const NodeId id : graph.reachable(integrand)) {
    const Node node = graph[id];
    const bool shifts = node.op == Op::add || node.op == Op::subtract || node.op == Op::less ||
                        node.op == Op::less_equal;
    if (!shifts || !node.uses_columns) continue;
    for (const NodeId operand : node.operands()) {
      if (!graph[operand].uses_columns) offsets.push_back(operand);
    }
  }
  return offsets;
}

std::vector<NodeId> with_derivatives(Graph& graph, const Integral& integral, int order) {
  const std::vector<std::size_t>& parameters = integral.parameters;
  std::vector<NodeId> outputs{integral.integrand};
  if (order == 0 || parameters.empty()) return outputs;
  const std::vector<NodeId> first = differentiate(graph, integral.integrand, parameters.back() + 1);
  for (const std::size_t i : parameters) outputs.push_back(first[i]);
  for (std::size_t k = 0; order == 2 && k < parameters.size(); ++k) {
    const std::vector<NodeId> second =
        differentiate(graph, first[parameters[k]], parameters[k] + 1);
    for (std::size_t j = 0; j <= k; ++j) outputs.push_back(second[parameters[j]]);
  }
  return outputs;
}

}  // namespace

Quadrature::Quadrature(Graph& graph, const std::vector<Integral>& integrals, int order) {
  for (const Integral& integral : integrals) {
    compiled_.push_back(
        {integral, compile(graph, with_derivatives(graph, integral, order), Program::Form::exact),
         compile(graph, offsets_in(graph, integral.integrand), Program::Form::exact)});
  }
}

Vector Quadrature::with_inputs(const Vector& x) const {
  std::vector<double> inputs = to_std(x);
  for (const auto& [integral, integrands, offsets] : compiled_) {
    const Eigen::ArrayXd found = integrate(
        first_subintervals(integral, evaluate_scalar(offsets, as_span(x))), integrands, x);
    const std::size_t end = inputs.size() + integral.input_count();
    inputs.push_back(found(0));
    for (const std::size_t i : integral.parameters) inputs.push_back(x(static_cast<Index>(i)));
    inputs.insert(inputs.end(), found.begin() + 1, found.end());
    inputs.resize(end);
  }
  return to_vector(inputs);
}

}  // namespace talweg
