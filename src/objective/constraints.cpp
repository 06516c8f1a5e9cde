#include "objective/constraints.hpp"

#include <algorithm>
#include <numeric>

#include "formula/smooth.hpp"
#include "model/options.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

std::vector<NodeId> differences_of(std::span<const Condition> conditions) {
  std::vector<NodeId> nodes;
  nodes.reserve(conditions.size());
  for (const Condition& condition : conditions) nodes.push_back(condition.difference);
  return nodes;
}

Interval limits_of(const ConstraintList::Called& called, Index row) {
  const auto limit_from = [&](const std::vector<double>& limits) {
    refuse_if(limits.size() != 1 && std::ssize(limits) != called.constraint.count,
              "{} returns {} numbers, but has {} limits", called.text, called.constraint.count,
              limits.size());
    return limits[limits.size() == 1 ? 0 : row];
  };
  const Interval limits{limit_from(called.constraint.function->low),
                        limit_from(called.constraint.function->high)};
  refuse_if(!(limits.low <= limits.high) || limits.low == kInfinity || limits.high == -kInfinity,
            "no number lies between the limits of {}, {} and {}", called.text, limits.low,
            limits.high);
  return limits;
}

/// An infinite slope on a bound, as of sqrt(x) at 0, gives way to the steep one just inside.
void soften_slopes_on_bounds(const SparseExpressions& expressions, const Vector& x, const Box& box,
                             Triplets& slopes) {
  constexpr double kInside = 1e-12;  // Of the variable, or of 1.
  if (std::ranges::none_of(slopes, [](const Triplet& slope) { return std::isinf(slope.value); }))
    return;
  Vector inside = x;
  for (const auto& [row, i, slope] : slopes) {
    const double move =
        kInside * std::max(std::abs(x(i)), std::min(box.high_of(i) - box.low_of(i), 1.0));
    if (std::isinf(slope) && x(i) == box.low_of(i)) inside(i) = x(i) + move;
    if (std::isinf(slope) && x(i) == box.high_of(i)) inside(i) = x(i) - move;
  }
  const Triplets steep = expressions.values_and_slopes(box.project(inside)).slopes;
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    if (std::isinf(slopes[k].value)) slopes[k].value = steep[k].value;
  }
}

}  // namespace

void ConstraintList::add(const Graph& source, std::span<const Condition> some,
                         const std::function<NodeId(const Node&)>& leaf, std::string_view suffix) {
  const std::vector<NodeId> copies = graph.copy_from(source, differences_of(some), leaf);
  for (std::size_t k = 0; k < some.size(); ++k)
    conditions.push_back({copies[k], some[k].sign, some[k].text + std::string(suffix)});
}

void ConstraintList::add_functions(const Options& options, const Vector& start,
                                   std::span<const std::string> names) {
  for (std::size_t k = 0; k < options.subject_to.size(); ++k) {
    const auto& function = options.subject_to[k].function;
    if (!function) continue;
    std::vector<Index> places(start.size());
    std::iota(places.begin(), places.end(), 0);
    if (!function->names.empty()) {
      const NameIndex index(names);
      places.clear();
      for (const std::string& name : function->names) {
        const std::vector<bool> is_named = index.chosen({&name, 1}, Option::start);
        for (Index i = 0; i < start.size(); ++i) {
          if (is_named[i]) places.push_back(i);
        }
      }
      refuse_if(std::ssize(places) != start.size(),
                "a constraint that is a function takes the variables in the order of {}, which "
                "must name each of them once",
                Option::start);
    }
    const Index count = std::ssize(function->outputs.values(as_span(start(places).eval())));
    called.push_back({{function, std::move(places), count}, fmt::format("constraint {}", k)});
  }
}

std::string constraint_text(const Options& options) {
  std::string text;
  for (const Constraint& constraint : options.subject_to) {
    // The end of the line ends a comment.
    if (!constraint.function) text += (text.empty() ? "" : "\n; ") + constraint.text;
  }
  return text;
}

Constraints::Constraints(ConstraintList list)
    : list_(std::move(list)),
      expressions_(list_.graph, differences_of(list_.conditions)),
      may_have_kinks_(talweg::may_have_kinks(list_.graph, differences_of(list_.conditions))) {
  std::vector<double> low;
  std::vector<double> high;
  for (const Condition& condition : list_.conditions) {
    is_linear_.push_back(expressions_.is_linear(low.size()));
    low.push_back(condition.sign == Relation::Sign::at_most ? -kInfinity : 0);
    high.push_back(condition.sign == Relation::Sign::at_least ? kInfinity : 0);
    texts_.push_back(condition.text);
  }
  for (const ConstraintList::Called& called : list_.called) {
    const Index count = called.constraint.count;
    for (Index row = 0; row < count; ++row) {
      const Interval limits = limits_of(called, row);
      is_linear_.push_back(called.constraint.function->is_linear);
      low.push_back(limits.low);
      high.push_back(limits.high);
      texts_.push_back(count == 1 ? called.text : fmt::format("{}[{}]", called.text, row));
    }
  }
  limits_ = {to_vector(low), to_vector(high)};
}

bool Constraints::has_hessian() const {
  return std::ranges::all_of(list_.called, [](const ConstraintList::Called& called) {
    return called.constraint.function->is_linear;
  });
}

bool Constraints::has_exact_slopes() const {
  return std::ranges::all_of(list_.called, [](const ConstraintList::Called& called) {
    const detail::VectorFunction& outputs = called.constraint.function->outputs;
    return outputs.jacobian || outputs.sparse_jacobian;
  });
}

Vector Constraints::values(const Vector& x) const {
  Vector all(size());
  Index first = std::ssize(list_.conditions);
  all.head(first) = expressions_.values(x);
  for (const auto& [called, text] : list_.called) {
    all.segment(first, called.count) = called.values(x);
    first += called.count;
  }
  return all;
}

ConstraintValues Constraints::values_and_slopes(const Vector& x, const Box& box) const {
  ConstraintValues all = expressions_.values_and_slopes(x);
  soften_slopes_on_bounds(expressions_, x, box, all.slopes);
  auto first = static_cast<SparseIndex>(all.values.size());
  all.values.conservativeResize(size());
  all.noise.conservativeResize(size());
  for (const auto& [called, text] : list_.called) {
    const ConstraintValues own = called.values_and_slopes(x, box);
    all.values.segment(first, called.count) = own.values;
    all.noise.segment(first, called.count) = own.noise;
    for (const auto& [row, column, slope] : own.slopes)
      all.slopes.push_back({first + row, column, slope});
    first += static_cast<SparseIndex>(called.count);
  }
  return all;
}

void Constraints::add_hessian(const Vector& x, const Box& box, const Vector& sizes,
                              const Vector& weights, Triplets& hessian) const {
  expressions_.add_hessian(x, weights, hessian);
  Index first = std::ssize(list_.conditions);
  for (const auto& [called, text] : list_.called) {
    called.add_hessian(x, box, sizes, weights.segment(first, called.count), hessian);
    first += called.count;
  }
}

std::unique_ptr<Constraints> Constraints::smoothed(const Vector& x, const Vector& lengths,
                                                   double width) const {
  if (!may_have_kinks_) return nullptr;
  ConstraintList rounded = list_;
  Graph& graph = rounded.graph;
  const Smoothed smoothed = smooth(graph, differences_of(list_.conditions), x.size());
  if (smoothed.gaps.empty()) return nullptr;
  const SparseExpressions gaps(graph, smoothed.gaps);
  const Vector widths =
      width * ranges_of_gaps(x, lengths, [&](const Vector& near) { return gaps.values(near); });
  const std::vector<NodeId> roots =
      graph.rewrite(smoothed.roots, [&](NodeId /*id*/, const Node& node) -> std::optional<NodeId> {
        if (node.op != Op::parameter || node.index < x.size()) return std::nullopt;
        return graph.constant(widths(node.index - x.size()));
      });
  for (std::size_t k = 0; k < roots.size(); ++k) rounded.conditions[k].difference = roots[k];
  return std::make_unique<Constraints>(std::move(rounded));
}

std::shared_ptr<const Constraints> make_constraints(ConstraintList list, const Options& options,
                                                    Goal goal) {
  if (list.conditions.empty() && list.called.empty()) return nullptr;
  auto constraints = std::make_shared<const Constraints>(std::move(list));
  for (Index row = 0; row < constraints->size() && has_rate(options) && goal != Goal::root; ++row) {
    refuse_if(
        !constraints->is_linear(row),
        "steps at a given {0} are projected onto the constraints, which takes linear ones, and "
        "{1} is not known to be linear; leave out the {0} and the {2}",
        Option::rate, quoted_text(constraints->text(row)), Option::method);
  }
  return constraints->size() > 0 ? constraints : nullptr;
}

}  // namespace talweg
