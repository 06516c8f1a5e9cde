#include "start/routes.hpp"

#include <algorithm>

namespace talweg {
namespace {

using Site = Route::Site;

bool is_trigonometric(Op op) { return op == Op::sin || op == Op::cos || op == Op::tan; }
bool is_logarithm(Op op) { return op == Op::log || op == Op::log2 || op == Op::log10; }
bool is_sum(Op op) { return op == Op::add || op == Op::subtract; }
bool compares(Op op) {
  return op == Op::less || op == Op::less_equal || op == Op::min || op == Op::max;
}

class RoutePlanner {
 public:
  RoutePlanner(const Graph& graph, NodeId prediction, NodeId response, std::size_t parameters)
      : graph_(graph),
        root_(prediction),
        response_(response),
        order_(graph.reachable(prediction)),
        users_(graph.size()),
        leaves_(parameters),
        known_(graph.size()),
        placed_(parameters) {
    for (const NodeId id : order_) {
      const Node node = graph[id];
      if (node.op == Op::parameter) leaves_[node.index] = id;
      for (int k = 0; k < std::ssize(node.operands()); ++k)
        users_[node.arguments[k]].push_back({id, k});
    }
  }

  std::vector<ParameterRoutes> plan(const std::vector<bool>& drawn,
                                    const std::vector<bool>& known) {
    if (!known.empty()) placed_ = known;
    std::vector<ParameterRoutes> plan;
    while (std::ssize(plan) < std::count(drawn.begin(), drawn.end(), true)) {
      mark_known();
      std::vector<ParameterRoutes> candidates;
      for (std::size_t i = 0; i < drawn.size(); ++i) {
        if (drawn[i] && !placed_[i]) candidates.push_back({i, best_routes(i)});
      }
      const auto guesses = [](const ParameterRoutes& p) { return p.routes.front().guesses; };
      std::stable_sort(candidates.begin(), candidates.end(),
                       [&](const auto& a, const auto& b) { return guesses(a) < guesses(b); });
      // All that need no guess are placed at once; failing that, the one that needs fewest.
      for (std::size_t k = 0; k < candidates.size() && (k == 0 || guesses(candidates[k]) == 0);
           ++k) {
        placed_[candidates[k].parameter] = true;
        plan.push_back(candidates[k]);
      }
    }
    return plan;
  }

 private:
  void mark_known() {
    for (const NodeId id : order_) {
      const Node node = graph_[id];
      const auto operands = node.operands();
      known_[id] = node.op == Op::parameter ? placed_[node.index]
                                            : std::all_of(operands.begin(), operands.end(),
                                                          [&](NodeId k) { return known_[k]; });
    }
  }

  [[nodiscard]] std::vector<Route> best_routes(std::size_t parameter) const {
    constexpr std::size_t kMostRoutes = 16;
    std::vector<Route> finished;
    std::vector<Route> open(leaves_[parameter] ? 1 : 0);
    while (!open.empty() && finished.size() < kMostRoutes) {
      Route route = std::move(open.back());
      open.pop_back();
      const NodeId at = route.links.empty() ? *leaves_[parameter] : route.links.back().parent;
      if (at == root_) {
        route.site = Site::magnitude;
        route.beside = response_;
        route.guesses += 2;
        finished.push_back(route);
      }
      for (const Link& use : users_[at]) {
        Route longer = route;
        (follow(longer, at, use) ? finished : open).push_back(std::move(longer));
      }
    }
    if (finished.empty()) return {Route{}};
    const auto fewer = [](const Route& a, const Route& b) { return a.guesses < b.guesses; };
    const int least = std::min_element(finished.begin(), finished.end(), fewer)->guesses;
    std::erase_if(finished, [least](const Route& route) { return route.guesses > least; });
    return finished;
  }

  /// Takes the route from `at` into `link.parent`, and says whether that is its site.
  bool follow(Route& route, NodeId at, Link link) const {
    const Node parent = graph_[link.parent];
    const bool per_row = graph_[at].uses_columns;
    const bool binary = parent.operands().size() == 2;
    const NodeId other = parent.arguments[binary ? 1 - link.which : 0];
    if (binary && known_[other]) link.sibling = other;
    const auto end_at = [&](Site site, std::optional<NodeId> beside = std::nullopt) {
      route.site = site;
      route.beside = beside;
      return true;
    };

    if (is_sum(parent.op) || compares(parent.op)) {
      const Op consumer = consumer_of(link.parent);
      if (!per_row && is_sum(parent.op) && feeds_angle(link.parent)) return end_at(Site::phase);
      if (link.sibling && !graph_.is_constant(other, 0)) {
        route.cancelling_sign = parent.op == Op::add ? -1 : 1;
        const bool needs_sign = consumer == Op::divide || consumer == Op::sqrt ||
                                consumer == Op::pow || is_logarithm(consumer);
        const bool shifts =
            !per_row && graph_[other].uses_columns && (compares(parent.op) || !needs_sign);
        return end_at(shifts ? Site::position : Site::magnitude, other);
      }
      // A term that varies can find its scale further up; a constant one should wait for it.
      route.guesses += per_row || link.sibling ? 0 : 1;
      link.sibling.reset();
    } else if (parent.op == Op::pow && link.which == 1) {
      const bool constant_base = graph_[other].op == Op::constant;
      if (per_row) return end_at(Site::argument);
      if (!constant_base) return end_at(Site::power);
    } else if (parent.op == Op::pow && graph_[other].uses_columns) {
      route.guesses += link.sibling ? 0 : 1;
      return end_at(link.sibling ? Site::base : Site::argument, link.sibling);
    } else if (parent.op == Op::multiply || parent.op == Op::divide || parent.op == Op::pow) {
      route.guesses += link.sibling || other == at ? 0 : 1;
    } else if (is_trigonometric(parent.op)) {
      return end_at(per_row ? Site::angle : Site::phase);
    } else if (!can_be_undone(parent.op, link.which, per_row)) {
      return end_at(Site::argument);
    }
    route.links.push_back(link);
    return false;
  }

  /// exp(k) and log(k) of a parameter alone only change how it is written.
  static bool can_be_undone(Op op, int which, bool per_row) {
    return op == Op::negate || op == Op::abs || op == Op::sqrt || (op == Op::select && which > 0) ||
           (!per_row && (op == Op::exp || is_logarithm(op)));
  }

  /// The first operation above a sum that is neither a scaling nor another sum. A division counts
  /// only for its denominator, and an even power is reported as Op::abs.
  [[nodiscard]] Op consumer_of(NodeId id) const {
    while (!users_[id].empty()) {
      const Link use = users_[id].front();
      const Node user = graph_[use.parent];
      const Node exponent = graph_[user.arguments[1]];
      if (user.op == Op::pow &&
          (use.which == 1 || (exponent.op == Op::constant && exponent.value > 1)))
        return Op::abs;
      const bool passes = is_sum(user.op) || user.op == Op::negate || user.op == Op::multiply ||
                          (user.op == Op::divide && use.which == 0);
      if (!passes) return user.op;
      id = use.parent;
    }
    return Op::add;
  }

  [[nodiscard]] bool feeds_angle(NodeId sum) const {
    return std::any_of(users_[sum].begin(), users_[sum].end(),
                       [&](const Link& use) { return is_trigonometric(graph_[use.parent].op); });
  }

  const Graph& graph_;
  NodeId root_;
  NodeId response_;
  std::vector<NodeId> order_;
  std::vector<std::vector<Link>> users_;
  std::vector<std::optional<NodeId>> leaves_;
  std::vector<bool> known_;
  std::vector<bool> placed_;
};

}  // namespace

std::vector<ParameterRoutes> plan_routes(const Graph& graph, NodeId prediction, NodeId response,
                                         const std::vector<bool>& drawn,
                                         const std::vector<bool>& known) {
  return RoutePlanner(graph, prediction, response, drawn.size()).plan(drawn, known);
}

}  // namespace talweg
