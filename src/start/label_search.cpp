// The rows are divided into groups by some of their labels. Within a group, the pooled model is an
// ordinary small one: the parameters that those labels index are the group's own, and the rest are
// shared. So the search for groups serves, and each element starts at the median of its groups.
#include "start/label_search.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>

#include "model/indexing.hpp"
#include "rows/median.hpp"
#include "rows/sample.hpp"
#include "solve/short_descents.hpp"
#include "start/shared_search.hpp"

namespace talweg {
namespace {

using LabelColumns = std::set<std::size_t>;

/// Those of the place's elements that have a start and are not fixed.
std::vector<double> given_elements(const Indexing& indexing, const Indexing::Place& place,
                                   const PartialStart& given) {
  std::vector<double> values;
  for (std::size_t i = place.first; i < place.first + place.count; ++i) {
    if (const std::optional<double> value = given[i]; value && !indexing.held.contains(i))
      values.push_back(*value);
  }
  return values;
}

/// The pooled model under the problem's loss and scales. Each parameter has the widest of its
/// elements' bounds, and the median of their starts if most have one.
class PooledProblem {
 public:
  PooledProblem(const Problem& whole, const PartialStart& given)
      : model_(with_scales_of(whole.model)),
        options_(without_names(whole.options)),
        problem(Problem(model_, options_, whole.monitor).with_loss_scale(whole.loss_scale)) {
    const Indexing& indexing = *whole.model.indexing;
    if (whole.box.bounded()) problem.box = Box::everywhere(std::ssize(indexing.places));
    for (Index j = 0; j < std::ssize(indexing.places); ++j) {
      const Indexing::Place& place = indexing.places[j];
      const std::vector<double> values = given_elements(indexing, place, given);
      if (2 * values.size() > place.count) problem.given[j] = median_of(values);
      if (!whole.box.bounded()) continue;
      const Box own =
          whole.box.part(static_cast<Index>(place.first), static_cast<Index>(place.count));
      problem.box.low(j) = own.low.minCoeff();
      problem.box.high(j) = own.high.maxCoeff();
      if (problem.box.low(j) == problem.box.high(j)) problem.given[j] = problem.box.low(j);
    }
  }

 private:
  static Model with_scales_of(const Model& whole) {
    Model pooled = whole.indexing->pooled;
    for (std::size_t k = 0; k < pooled.responses.size(); ++k)
      pooled.responses[k].scale = whole.responses[k].scale;
    return pooled;
  }

  static FitOptions without_names(FitOptions options) {
    options.start.clear();
    options.shared.clear();
    options.solver.bounds.clear();
    options.solver.subject_to.clear();
    return options;
  }

  Model model_;
  FitOptions options_;

 public:
  Problem problem;
};

/// Some rows in memory, in runs that agree in the chosen columns.
class Grouping {
 public:
  Grouping(const Rows& rows, const LabelColumns& columns) : sorted_(sorted(rows, columns)) {
    const Rows& all = sorted_.rows();
    for (std::size_t first = 0, end = 1; first < all.count; ++end) {
      if (end < all.count && !is_before(all, columns, first, end)) continue;
      groups.push_back(all.slice(first, end - first));
      first = end;
    }
  }

  [[nodiscard]] double median_size() const {
    std::vector<double> sizes;
    for (const Rows& group : groups) sizes.push_back(static_cast<double>(group.count));
    return median_of(std::move(sizes));
  }

  std::vector<Rows> groups;

 private:
  static bool is_before(const Rows& rows, const LabelColumns& columns, std::size_t a,
                        std::size_t b) {
    for (const std::size_t j : columns) {
      if (rows.columns[j][a] != rows.columns[j][b]) return rows.columns[j][a] < rows.columns[j][b];
    }
    return false;
  }

  static RowSubset sorted(const Rows& rows, const LabelColumns& columns) {
    std::vector<std::size_t> order(rows.count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, [&](std::size_t a, std::size_t b) { return is_before(rows, columns, a, b); });
    return {rows, order};
  }

  RowSubset sorted_;
};

class LabelSearch {
 public:
  LabelSearch(const Problem& problem, const RowSet& rows, const StartSearch& request)
      : problem_(problem),
        indexing_(*problem.model.indexing),
        rows_(rows),
        request_(request),
        pooled_(problem, request.given),
        sample_(sample_of(rows)) {}

  FoundStart run() {
    std::vector<Vector> starts = request_.known;
    std::size_t groupings = 0;
    for (const LabelColumns& columns : ways_to_group()) {
      // Where labels cross, the finest groups that can be fitted have no rival.
      if (columns.empty() && groupings > 0) break;
      const std::optional<Vector> start = start_from_groups(columns);
      if (!start) continue;
      starts.push_back(*start);
      ++groupings;
      if (std::ranges::all_of(indexing_.places, [&](const auto& place) {
            return is_own(place, columns) || !place.column;
          }))
        break;
    }
    rank(starts);
    found_.rows_searched = rows_.count();
    return std::move(found_);
  }

 private:
  [[nodiscard]] RowSubset sample_of(const RowSet& rows) const {
    constexpr std::size_t kLeastRows = 100'000;
    constexpr std::size_t kRowsPerParameter = 200;
    Random random(problem_.options.solver.seed);
    return rows.take(stratified_sample(
        rows.count(), std::max(kLeastRows, kRowsPerParameter * problem_.size()), random));
  }

  /// By all the labels, by those of each parameter, and by none.
  [[nodiscard]] std::vector<LabelColumns> ways_to_group() const {
    std::vector<LabelColumns> ways(1);
    for (const Indexing::Place& place : indexing_.places)
      ways[0].insert(place.label_columns.begin(), place.label_columns.end());
    for (const Indexing::Place& place : indexing_.places) {
      LabelColumns own(place.label_columns.begin(), place.label_columns.end());
      if (!own.empty() && std::ranges::count(ways, own) == 0) ways.push_back(std::move(own));
    }
    ways.emplace_back();
    return ways;
  }

  static bool is_own(const Indexing::Place& place, const LabelColumns& columns) {
    return place.column && std::ranges::all_of(place.label_columns,
                                               [&](std::size_t j) { return columns.contains(j); });
  }

  /// The element that a group has of one of its own parameters, if it uses that.
  static std::optional<std::size_t> element_of(const Rows& group, const Indexing::Place& place) {
    const double code = std::ranges::max(group.column(place.column.value()));
    return code < 0 ? std::nullopt : std::optional(place.first + static_cast<std::size_t>(code));
  }

  /// Crossed labels make far more groups than elements, and each needs only a few for its median.
  void thin_out(std::vector<Rows>& groups, const std::vector<Index>& own) const {
    constexpr int kGroupsPerElement = 5;
    std::ranges::stable_sort(groups, std::greater(), &Rows::count);
    std::vector<int> counts(problem_.size());
    std::vector<Rows> kept;
    for (Rows& group : groups) {
      std::vector<std::size_t> elements;
      for (const Index j : own) {
        if (const auto element = element_of(group, indexing_.places[j]))
          elements.push_back(*element);
      }
      if (!own.empty() && std::ranges::all_of(elements, [&](std::size_t i) {
            return counts[i] >= kGroupsPerElement;
          }))
        continue;
      for (const std::size_t i : elements) ++counts[i];
      kept.push_back(std::move(group));
    }
    groups = std::move(kept);
  }

  /// Nothing if the groups are too small to be fitted, or the model is nowhere finite.
  std::optional<Vector> start_from_groups(const LabelColumns& columns) {
    Problem& pooled = pooled_.problem;
    std::vector<Index> own;
    for (Index j = 0; j < std::ssize(indexing_.places); ++j) {
      pooled.is_shared[j] = !is_own(indexing_.places[j], columns);
      if (!pooled.is_shared[j]) own.push_back(j);
    }
    Grouping grouping(sample_.rows(), columns);
    // An earlier measurement of a parameter says nothing of the curve.
    const auto measurements = std::ranges::count_if(
        pooled.model.responses,
        [&](const Response& one) { return pooled.model.graph[one.observed].uses_parameters; });
    if (grouping.median_size() <= static_cast<double>(std::ssize(own) + measurements))
      return std::nullopt;
    thin_out(grouping.groups, own);

    std::deque<LocalRows> groups;
    std::vector<const RowSet*> pointers;
    for (const Rows& group : grouping.groups) pointers.push_back(&groups.emplace_back(group));
    const Joint joint(pooled, pointers, {});
    const FoundStart found = search_for_start(
        pooled, joint,
        {.given = pooled.given, .effort = std::min(request_.effort, Effort::normal)});
    found_.work += found.work;
    if (found.minima.empty()) return std::nullopt;
    return elements_from(joint, grouping.groups, to_vector(found.minima[0].parameters));
  }

  /// An element that is in no group takes the median of the others.
  [[nodiscard]] Vector elements_from(const Joint& joint, const std::vector<Rows>& groups,
                                     const Vector& x) const {
    std::vector<std::vector<double>> of_elements(problem_.size());
    std::vector<std::vector<double>> of_pooled(indexing_.places.size());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const Vector parameters = joint.parameters_of(g, x);
      for (Index j = 0; j < parameters.size(); ++j) of_pooled[j].push_back(parameters(j));
      for (const Index j : joint.own()) {
        if (const auto element = element_of(groups[g], indexing_.places[j]))
          of_elements[*element].push_back(parameters(j));
      }
    }
    Vector start(problem_.size());
    for (std::size_t j = 0; j < of_pooled.size(); ++j) {
      const Indexing::Place& place = indexing_.places[j];
      const double typical = median_of(of_pooled[j]);
      for (std::size_t i = place.first; i < place.first + place.count; ++i)
        start(static_cast<Index>(i)) = request_.given[i].value_or(
            of_elements[i].empty() ? typical : median_of(of_elements[i]));
    }
    return problem_.box.project(start);
  }

  /// By where a few steps on the whole model lead.
  void rank(const std::vector<Vector>& starts) {
    if (starts.size() == 1) return found_.minima.push_back({to_std(starts[0]), kInfinity, 1});
    const Joint joint(problem_, rows_);
    for (const Vector& start : starts) {
      const auto objective = joint.objective(*problem_.compiled);
      const Point end =
          descend_roughly(*objective, start, {problem_.box, {}, problem_.monitor}, kRoughSteps);
      found_.work += objective->work();
      if (end.usable()) found_.minima.push_back({to_std(end.x), end.value, 1});
    }
    std::ranges::stable_sort(found_.minima, {}, &Minimum::objective);
  }

  const Problem& problem_;
  const Indexing& indexing_;
  const RowSet& rows_;
  const StartSearch& request_;
  PooledProblem pooled_;
  RowSubset sample_;
  FoundStart found_;
};

}  // namespace

FoundStart search_by_labels(const Problem& problem, const RowSet& rows,
                            const StartSearch& request) {
  return LabelSearch(problem, rows, request).run();
}

bool has_start_for_each_label(const Problem& problem) {
  if (!problem.model.indexing) return false;
  const Indexing& indexing = *problem.model.indexing;
  return std::ranges::any_of(indexing.places, [&](const Indexing::Place& place) {
    const std::vector<double> values = given_elements(indexing, place, problem.given);
    return 2 * values.size() > place.count &&
           std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
  });
}

}  // namespace talweg
