// A few pilot groups are searched alone, and their fits suggest values for the shared parameters.
// The suggestions compete in a joint fit of the pilots. Then each group is searched with the shared
// parameters held at the winner's values, which takes time linear in the groups.
#include "start/shared_search.hpp"

#include <algorithm>

#include "formula/structure.hpp"
#include "rows/median.hpp"
#include "solve/short_descents.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

/// Each pilot is searched again for each suggestion, so these two bound the cost at about that of
/// a hundred groups.
constexpr std::size_t kMostPilots = 8;
constexpr std::size_t kMostExchanges = 8;

/// Pairs of parameters that trade places.
using Exchange = std::vector<std::pair<Index, Index>>;

/// Those of one term with those of another, in order. Empty unless the terms have equally many.
Exchange exchange_of_terms(const std::vector<bool>& first, const std::vector<bool>& second) {
  std::vector<Index> in_first;
  std::vector<Index> in_second;
  for (Index i = 0; i < std::ssize(first); ++i) {
    if (first[i] != second[i]) (first[i] ? in_first : in_second).push_back(i);
  }
  Exchange exchange;
  for (std::size_t k = 0; k < in_first.size() && in_first.size() == in_second.size(); ++k)
    exchange.emplace_back(in_first[k], in_second[k]);
  return exchange;
}

/// A group alone may fit as well with two peaks or two rates exchanged. If only one of the two is
/// shared, the pilots may all have put the wrong one in its place.
std::vector<Exchange> doubtful_exchanges(const Problem& problem) {
  const Model& model = problem.model;
  std::vector<Exchange> exchanges;
  const auto is_mixed = [&](const auto& pair) {
    return problem.is_shared[pair.first] != problem.is_shared[pair.second];
  };
  const auto consider = [&](Exchange exchange) {
    if (exchanges.size() < kMostExchanges &&
        std::any_of(exchange.begin(), exchange.end(), is_mixed))
      exchanges.push_back(std::move(exchange));
  };
  const auto terms = parameters_by_term(model.graph, model.prediction, problem.size());
  for (std::size_t a = 0; a < terms.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) consider(exchange_of_terms(terms[a], terms[b]));
  }
  const std::vector<bool> is_linear =
      affine_parameters(model.graph, model.prediction, std::vector(problem.size(), true));
  for (Index i = 0; i < std::ssize(is_linear); ++i) {
    for (Index j = 0; j < i; ++j) {
      if (!is_linear[i] && !is_linear[j]) consider({{i, j}});
    }
  }
  return exchanges;
}

/// Spread evenly over the groups that have the rows to be fitted alone, if any have.
std::vector<const RowSet*> choose_pilots(const Problem& problem, const Joint& joint) {
  std::vector<const RowSet*> able;
  for (const std::size_t least_rows : {problem.size() + 1, std::size_t{1}}) {
    for (const FitRows& part : joint.parts()) {
      if (part.rows.count() >= least_rows) able.push_back(&part.rows);
    }
    if (!able.empty()) break;
  }
  std::vector<const RowSet*> pilots(std::min(able.size(), kMostPilots));
  for (std::size_t k = 0; k < pilots.size(); ++k) pilots[k] = able[k * able.size() / pilots.size()];
  return pilots;
}

class SharedSearch {
 public:
  SharedSearch(const Problem& problem, const Joint& joint, const StartSearch& request)
      : problem_(problem),
        joint_(joint),
        request_(request),
        pilots_(choose_pilots(problem, joint)) {}

  FoundStart run() {
    const std::vector<FoundStart> fits = search_each(problem_, request_, pilots_);
    const std::optional<Twins>& twins = fits.front().twins;
    std::vector<Minimum> ends;
    for (const Vector& suggestion : suggestions(fits)) ends.push_back(try_on_pilots(suggestion));
    std::stable_sort(ends.begin(), ends.end(),
                     [](const Minimum& a, const Minimum& b) { return a.objective < b.objective; });

    FoundStart found{.rows_searched = joint_.row_count()};
    std::vector<const RowSet*> all;
    for (const FitRows& part : joint_.parts()) all.push_back(&part.rows);
    for (const Minimum& end : ends) {
      if (found.minima.empty() || is_worth_listing(end, found.minima.back())) {
        const Vector x = start_with_shared(to_vector(end.parameters), joint_, all);
        found.minima.push_back({to_std(x), end.objective, 0});
      }
      ++found.minima.back().times_reached;
    }
    // If only one of the two is shared, the groups together tell them apart.
    if (twins && problem_.is_shared[twins->first] == problem_.is_shared[twins->second])
      found.twins = twins;
    found.work = work_;
    return found;
  }

 private:
  [[nodiscard]] bool is_worth_listing(const Minimum& end, const Minimum& better) const {
    return request_.effort == Effort::thorough && std::isfinite(end.objective) &&
           problem_.is_lower(better.objective, end.objective, kSameFit);
  }

  /// A group whose turn came after a stop has no minima.
  std::vector<FoundStart> search_each(const Problem& problem, const StartSearch& request,
                                      const std::vector<const RowSet*>& groups) {
    std::vector<FoundStart> found(groups.size());
    parallel_for(groups.size(), [&](std::size_t g) {
      if (g == 0 || !problem.monitor.stopped())
        found[g] = search_for_start(problem, *groups[g], request);
    });
    for (const FoundStart& group : found) work_ += group.work;
    return found;
  }

  /// Values of all the model's parameters, no two with the same shared ones.
  [[nodiscard]] std::vector<Vector> suggestions(const std::vector<FoundStart>& pilots) const {
    std::vector<Vector> fits;
    for (const FoundStart& pilot : pilots) {
      if (!pilot.minima.empty()) fits.push_back(to_vector(pilot.minima[0].parameters));
    }
    if (fits.empty()) return {};
    Vector median(problem_.size());
    for (Index i = 0; i < median.size(); ++i) {
      std::vector<double> values(fits.size());
      for (std::size_t g = 0; g < fits.size(); ++g) values[g] = fits[g](i);
      median(i) = median_of(std::move(values));
    }

    std::vector<Vector> distinct{median};
    if (problem_.is_convex() || request_.effort == Effort::draw_only) return distinct;
    for (const Exchange& exchange : doubtful_exchanges(problem_)) {
      Vector exchanged = median;
      for (const auto& [i, j] : exchange) std::swap(exchanged(i), exchanged(j));
      fits.push_back(problem_.box.project(exchanged));
    }
    for (const Vector& fit : fits) {
      const auto is_same = [&](const Vector& known) {
        return known(joint_.shared()) == fit(joint_.shared());
      };
      if (std::none_of(distinct.begin(), distinct.end(), is_same)) distinct.push_back(fit);
    }
    // What the user gave for the shared parameters is where they start.
    const auto is_given = [&](Index i) { return request_.given[i].has_value(); };
    if (std::all_of(joint_.shared().begin(), joint_.shared().end(), is_given)) distinct.resize(1);
    for (Vector& suggestion : distinct) {
      for (const Index i : joint_.shared())
        suggestion(i) = request_.given[i].value_or(suggestion(i));
    }
    return distinct;
  }

  /// The variables of `joint`, whose `groups` are each searched with the shared parameters held as
  /// in `parameters`. A group without a fit takes the rest of those too.
  Vector start_with_shared(const Vector& parameters, const Joint& joint,
                           const std::vector<const RowSet*>& groups) {
    Problem held = problem_;
    held.box = held.box.written_out(parameters.size());
    StartSearch request{.given = request_.given,
                        .effort = std::min(request_.effort, Effort::normal)};
    for (const Index i : joint.shared())
      request.given[i] = held.box.low(i) = held.box.high(i) = parameters(i);

    Vector x = joint.for_every_group(parameters);
    if (joint.own().empty()) return x;
    const std::vector<FoundStart> fits = search_each(held, request, groups);
    for (std::size_t g = 0; g < fits.size(); ++g) {
      if (!fits[g].minima.empty()) x(joint.places(g)) = to_vector(fits[g].minima[0].parameters);
    }
    return x;
  }

  /// Gives the first pilot's parameters at the end of a joint descent.
  Minimum try_on_pilots(const Vector& suggestion) {
    if (request_.effort == Effort::draw_only || problem_.monitor.stopped())
      return {to_std(suggestion), kInfinity};
    const Joint pilots(problem_, pilots_, {});
    const auto objective = pilots.objective(*problem_.compiled);
    const Point end = descend_roughly(*objective, start_with_shared(suggestion, pilots, pilots_),
                                      {pilots.box(), {}, problem_.monitor}, kRoughSteps);
    work_ += objective->work();
    return {to_std(pilots.parameters_of(0, end.x)), end.usable() ? end.value : kInfinity};
  }

  const Problem& problem_;
  const Joint& joint_;
  const StartSearch& request_;
  std::vector<const RowSet*> pilots_;
  Work work_;
};

}  // namespace

FoundStart search_for_start(const Problem& problem, const Joint& joint,
                            const StartSearch& request) {
  if (joint.is_plain()) return search_for_start(problem, joint.parts()[0].rows, request);
  return SharedSearch(problem, joint, request).run();
}

}  // namespace talweg
