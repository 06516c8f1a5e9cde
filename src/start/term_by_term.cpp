#include "start/term_by_term.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "formula/structure.hpp"
#include "linalg/inverse.hpp"
#include "solve/short_descents.hpp"
#include "start/multistart.hpp"
#include "start/pattern.hpp"

namespace talweg {
namespace {

/// In standard errors. A term that fits only noise, at the best of many places, reaches about 4.
constexpr double kWeak = 5;

constexpr std::int64_t kStepsOfExchange = 25;  // A good exchange shows in a few.

bool is_nonlinear(const Summand& term, const std::vector<bool>& is_linear) {
  return std::ranges::any_of(term.parameters, [&](std::size_t i) { return !is_linear[i]; });
}

/// How many standard errors the amplitude of each term is from zero, in a fit with this mean loss.
std::vector<double> term_strengths(std::span<const Summand> terms,
                                   const std::vector<bool>& is_linear, const Vector& x,
                                   const Curvature& factor, double loss, std::size_t rows) {
  std::vector<Index> all(x.size());
  std::iota(all.begin(), all.end(), 0);
  const Inverse inverse = invert(factor, all, kExactResolution);
  const double scatter = std::sqrt(2 * loss / static_cast<double>(rows));
  std::vector<double> strengths(terms.size());
  for (std::size_t k = 0; k < terms.size(); ++k) {
    for (const std::size_t i : terms[k].parameters) {
      const auto place = static_cast<Index>(i);
      if (!is_linear[i] || inverse.undetermined[i]) continue;
      const double error = scatter * inverse.root.row_length(place);
      strengths[k] = std::fmax(strengths[k], std::abs(x(place)) / error);
    }
  }
  return strengths;
}

/// Some terms of a model, as a least-squares problem of their own.
class PartialSum {
 public:
  /// `held` and x are in terms of the whole model's parameters.
  PartialSum(const Problem& whole, const std::vector<Summand>& terms, const std::vector<bool>& held,
             const Vector& x)
      : model_(model_of(whole.model, terms, parameters_)),
        problem_(model_, options_, whole.monitor) {
    if (whole.box.bounded())
      problem_.box = {whole.box.low(parameters_), whole.box.high(parameters_)};
    for (Index k = 0; k < std::ssize(parameters_); ++k) {
      if (!held[parameters_[k]]) continue;
      problem_.box = problem_.box.written_out(std::ssize(parameters_));
      problem_.given[k] = problem_.box.low(k) = problem_.box.high(k) = x(parameters_[k]);
    }
  }

  /// Each changes these terms' parameters in x. The first says whether it found any.
  bool search(const Rows& rows, Vector& x, Effort effort, Random& random, Work& work) const {
    const SeparableModel separable(model_, *problem_.squares, problem_.box);
    const FoundStart found = multistart(problem_, separable, {rows, rows},
                                        {.given = problem_.given, .effort = effort}, random);
    work += found.work;
    if (!found.minima.empty()) x(parameters_) = to_vector(found.minima[0].parameters);
    return !found.minima.empty();
  }

  /// Returns the end, with its factor.
  Point descend(const Rows& rows, Vector& x, std::int64_t steps, Work& work) const {
    const LocalRows local(rows);
    const FitRows data(*problem_.squares, local, {});
    FitObjective squares(*problem_.squares, data);
    Point end =
        descend_roughly(squares, x(parameters_), {problem_.box, {}, problem_.monitor}, steps);
    if (end.usable()) x(parameters_) = end.x;
    work += squares.work();
    return end;
  }

 private:
  static Model model_of(Model model, const std::vector<Summand>& terms,
                        std::vector<Index>& parameters) {
    NodeId sum = model.graph.constant(0);
    for (const Summand& term : terms) {
      sum = model.graph.apply(term.is_subtracted ? Op::subtract : Op::add, sum, term.node);
      parameters.insert(parameters.end(), term.parameters.begin(), term.parameters.end());
    }
    std::sort(parameters.begin(), parameters.end());
    parameters.erase(std::unique(parameters.begin(), parameters.end()), parameters.end());
    model.prediction =
        model.graph.rewrite(sum, [&](NodeId /*id*/, const Node& node) -> std::optional<NodeId> {
          if (node.op != Op::parameter) return std::nullopt;
          const auto place =
              std::lower_bound(parameters.begin(), parameters.end(), Index{node.index});
          return model.graph.parameter(place - parameters.begin());
        });
    model.form = LossForm::squares;
    const std::vector<std::string> names = std::exchange(model.parameters, {});
    for (const Index i : parameters) model.parameters.push_back(names[i]);
    return model;
  }

  std::vector<Index> parameters_;  ///< Their places in the whole model.
  FitOptions options_;
  Model model_;
  Problem problem_;
};

class ForwardSelection {
 public:
  ForwardSelection(const Problem& problem, const std::vector<bool>& is_linear, const Rows& rows,
                   const PartialStart& given, Random& random, Work& work)
      : problem_(problem),
        is_linear_(is_linear),
        rows_(rows),
        random_(random),
        work_(work),
        x_(Vector::Ones(std::ssize(given))),
        is_anchor_(given.size()) {
    for (Index i = 0; i < x_.size(); ++i) {
      x_(i) = given[i].value_or(1);
      is_anchor_[i] = given[i] && !is_linear[i];
    }
    for (Summand& term : summands(problem.model.graph, problem.model.prediction))
      (is_nonlinear(term, is_linear) ? terms_ : baseline_).push_back(std::move(term));
    put_background_first();
  }

  std::optional<Vector> run() {
    // Refitting all the terms so far at growing intervals costs a few times the last refit.
    constexpr double kRefitGrowth = 1.5;
    constexpr std::int64_t kRefitSteps = 8;
    double next_refit = 2;
    for (std::size_t count = 1; count <= terms_.size(); ++count) {
      if (problem_.monitor.stopped() || !place({count - 1}, first_indices(count - 1), x_))
        return std::nullopt;
      if (static_cast<double>(count) < next_refit || count == terms_.size()) continue;
      first_terms(count).descend(rows_, x_, kRefitSteps, work_);
      next_refit = kRefitGrowth * static_cast<double>(count);
    }
    const PartialSum all = first_terms(terms_.size());
    best_ = all.descend(rows_, x_, kStepsOfExchange, work_);
    exchange_weak_terms(all);
    exchange_weak_pairs(all);
    return x_;
  }

 private:
  /// A shape that comes only once is usually the background, which the others stand on. Of the
  /// rest, those with an anchor go first, so that no other takes their place.
  void put_background_first() {
    std::map<std::vector<Op>, int> counts;
    for (const Summand& term : terms_) ++counts[term.operations];
    const auto rank = [&](const Summand& term) {
      return std::pair(counts[term.operations] > 1, !has_anchor(term));
    };
    std::stable_sort(terms_.begin(), terms_.end(),
                     [&](const Summand& a, const Summand& b) { return rank(a) < rank(b); });
  }

  [[nodiscard]] bool has_anchor(const Summand& term) const {
    return std::ranges::any_of(term.parameters, [&](std::size_t i) { return is_anchor_[i]; });
  }

  [[nodiscard]] PartialSum first_terms(std::size_t count) const {
    std::vector<Summand> terms = baseline_;
    terms.insert(terms.end(), terms_.begin(), terms_.begin() + static_cast<Index>(count));
    return {problem_, terms, is_anchor_, x_};
  }

  static std::vector<std::size_t> first_indices(std::size_t count) {
    std::vector<std::size_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }

  /// Fits the `placed` terms and the baseline to what the `kept` terms at x leave of the response.
  bool place(const std::vector<std::size_t>& placed, const std::vector<std::size_t>& kept,
             Vector& x) {
    Graph graph = problem_.model.graph;
    NodeId left = problem_.model.response;
    // What a term shares with others, such as a common width, stays as they have it.
    std::vector<bool> held = is_anchor_;
    for (const std::size_t k : kept) {
      left = graph.apply(terms_[k].is_subtracted ? Op::add : Op::subtract, left, terms_[k].node);
      if (std::ranges::count(placed, k) > 0) continue;
      for (const std::size_t i : terms_[k].parameters) held[i] = true;
    }
    Vector unexplained(rows_.count);
    evaluate_rows(compile(graph, {&left, 1}, Program::Form::exact), rows_, as_span(x),
                  {unexplained.data(), rows_.count});
    Rows target = rows_;
    target.columns[problem_.model.response_column()] = unexplained.data();
    std::vector<Summand> terms = baseline_;
    for (const std::size_t k : placed) terms.push_back(terms_[k]);
    const Effort effort = placed.size() == 1 ? Effort::one_round : Effort::normal;
    return PartialSum(problem_, terms, held, x).search(target, x, effort, random_, work_);
  }

  [[nodiscard]] std::vector<double> strengths() const {
    return term_strengths(terms_, is_linear_, x_, best_.factor, best_.value, rows_.count);
  }

  /// The terms without an anchor.
  [[nodiscard]] std::vector<std::size_t> weakest_first() const {
    const std::vector<double> strength = strengths();
    std::vector<std::size_t> order = first_indices(terms_.size());
    std::erase_if(order, [&](std::size_t k) { return has_anchor(terms_[k]); });
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return strength[a] < strength[b]; });
    return order;
  }

  /// Places terms anew, and keeps the result if it is better. Says whether it is a different fit.
  bool exchange(const PartialSum& all, const std::vector<std::size_t>& placed,
                const std::vector<std::size_t>& kept) {
    Vector trial = x_;
    if (!place(placed, kept, trial)) return false;
    Point end = all.descend(rows_, trial, kStepsOfExchange, work_);
    if (!end.usable() || end.value >= best_.value) return false;
    // A descent that merely went on from the old fit gains less than a row is worth.
    const bool differs = end.value < best_.value * (1 - 1 / static_cast<double>(rows_.count));
    x_ = std::move(trial);
    best_ = std::move(end);
    return differs;
  }

  void exchange_weak_terms(const PartialSum& all) {
    constexpr std::size_t kTriesIfPatternLeft = 4;
    std::size_t failures = 0;
    for (std::size_t tries = 0; tries < 2 * terms_.size() && best_.has(Need::factor); ++tries) {
      const std::vector<std::size_t> order = weakest_first();
      const std::size_t patience =
          leaves_pattern(problem_, LocalRows(rows_), x_) ? kTriesIfPatternLeft : 1;
      if (failures >= std::min(patience, order.size()) || problem_.monitor.stopped()) return;
      // The old term stays in meanwhile, or the new one would just fill its hole.
      failures = exchange(all, {order[failures]}, first_indices(terms_.size())) ? 0 : failures + 1;
    }
  }

  /// One wide term may cover two features, and a second cut the dip between them. The two cancel,
  /// which makes them the weakest, and neither can move alone.
  void exchange_weak_pairs(const PartialSum& all) {
    for (std::size_t tries = 0; tries < terms_.size() / 2 && best_.has(Need::factor); ++tries) {
      const std::vector<std::size_t> order = weakest_first();
      if (order.size() < 2 || problem_.monitor.stopped()) return;
      if (strengths()[order[1]] > kWeak && !leaves_pattern(problem_, LocalRows(rows_), x_)) return;
      std::vector<std::size_t> kept = first_indices(terms_.size());
      std::erase_if(kept, [&](std::size_t k) { return k == order[0] || k == order[1]; });
      if (!exchange(all, {order[0], order[1]}, kept)) return;
    }
  }

  const Problem& problem_;
  const std::vector<bool>& is_linear_;
  const Rows& rows_;
  Random& random_;
  Work& work_;
  Vector x_;
  Point best_;                     ///< Of all the terms at x_, once they are placed.
  std::vector<bool> is_anchor_;    ///< Given, and not linear.
  std::vector<Summand> baseline_;  ///< The terms that are linear in their parameters.
  std::vector<Summand> terms_;
};

}  // namespace

std::size_t count_nonlinear_terms(const Model& model, const std::vector<bool>& is_linear) {
  return std::ranges::count_if(summands(model.graph, model.prediction),
                               [&](const Summand& term) { return is_nonlinear(term, is_linear); });
}

double weakest_amplitude(std::span<const Summand> terms, const std::vector<bool>& is_linear,
                         const Run& fit, std::size_t rows) {
  const std::vector<double> strengths =
      term_strengths(terms, is_linear, to_vector(fit.parameters), *fit.factor, fit.objective, rows);
  double weakest = kInfinity;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (is_nonlinear(terms[k], is_linear)) weakest = std::min(weakest, strengths[k]);
  }
  return weakest;
}

bool has_weak_term(const Problem& problem, const Run& fit, std::size_t rows) {
  const Model& model = problem.model;
  if (model.function || !fit.factor) return false;
  // A lone weak peak leaves most of the variance. That gives it away in least squares, but counts
  // may leave that much even when the fit is right.
  const bool has_counts_on_background =
      model.form == LossForm::counts && problem.prepared->terms.size() > 1;
  const std::ptrdiff_t least_terms = has_counts_on_background ? 1 : 2;
  // Most small fits are spared the rest.
  const auto has_shape = [](const Summand& term) { return term.parameters.size() > 1; };
  if (std::ranges::count_if(problem.prepared->terms, has_shape) < least_terms) return false;
  std::vector<Summand> terms;
  std::ranges::copy_if(problem.prepared->terms, std::back_inserter(terms), has_shape);
  const std::vector<bool> is_linear =
      affine_parameters(model.graph, model.prediction, std::vector(fit.parameters.size(), true));
  std::erase_if(terms, [&](const Summand& term) { return !is_nonlinear(term, is_linear); });
  if (std::ssize(terms) < least_terms) return false;
  return weakest_amplitude(terms, is_linear, fit, rows) < kWeak;
}

std::optional<Vector> fit_term_by_term(const Problem& problem, const SeparableModel& separable,
                                       const Rows& rows, const PartialStart& given, Random& random,
                                       Work& work) {
  return ForwardSelection(problem, separable.is_linear, rows, given, random, work).run();
}

}  // namespace talweg
