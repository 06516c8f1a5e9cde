#include "verdict/singular_fit.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "verdict/valley.hpp"

namespace talweg {
namespace {

/// An eigenvalue, scaled as for kNearlySingular, that is rounding error.
constexpr double kSingular = kExactResolution * kExactResolution;

constexpr std::size_t kMostTested = 4;  // Two merging terms have as many parameters.

bool has_factor(const Objective::Traits& traits) {
  return traits.has_factor || traits.is_sum_of_squares;
}

/// From J'J, or for a likelihood that has none from its Hessian.
QuadraticModel information_model(Evaluator& evaluator, Point point,
                                 const std::vector<Index>& free) {
  const Objective::Traits& traits = evaluator.traits();
  const Need need = has_factor(traits) ? Need::factor : Need::hessian;
  evaluator.complete(point, need);
  if (!point.has(need)) return {};
  if (need == Need::factor) point.hessian = {};
  return decomposed_model(evaluator, point, natural_scale(evaluator, point), free);
}

/// Whether rounding hides a change of the variable by its own size, once the others make up for it.
/// Only in a fit that is all but exact does a descent get so far. The directions that are singular
/// are left out, since they hide any change.
bool is_unresolved(const QuadraticModel& model, const Point& point, Index variable) {
  constexpr double kBarelyShows = 1e4;  // A change by a hundredth of its size then does not.
  double variance = 0;
  for (Index k = 0; k < model.curvatures.size(); ++k) {
    if (model.curvatures(k) >= kNearlySingular)
      variance += std::pow(model.directions(variable, k), 2) / model.curvatures(k);
  }
  const double size = point.x(variable);
  return size != 0 && size * size / (2 * variance) < kBarelyShows * least_measurable(point);
}

/// Where the others are likely to be if they go on as powers of the variable that is held.
Vector extrapolated(const Vector& before, const Vector& now) {
  const Eigen::ArrayXd ratios = now.array() / before.array();
  return (ratios > 0 && ratios.isFinite()).select(now.array() * ratios, now.array());
}

/// How far its size is from that of a pure number, and from that of the curve: the lesser.
double decades_from_ordinary(const Point& point, Index variable) {
  const double decade = std::log10(std::abs(point.x(variable)));
  return std::min(std::abs(decade), std::abs(decade - std::log10(point.terms)));
}

enum class Limit { infinity, zero };

double stride_towards(Limit limit) {
  return limit == Limit::infinity ? kLongStride : 1 / kLongStride;
}

class SingularFit {
 public:
  SingularFit(Evaluator& evaluator, const Point& point, std::vector<Index> free,
              const QuadraticModel& model)
      : evaluator_(evaluator), point_(point), free_(std::move(free)), model_(model) {}

  /// Whether the variable is on its way there.
  std::optional<Verdict> test(Index variable, Limit limit) {
    const double factor = stride_towards(limit);
    const double onward = factor * point_.x(variable);
    Settled floor = limit == Limit::infinity ? floor_farther_out(variable)
                                             : floor_at(evaluator_, point_.x, variable, onward);
    has_found_level_floor_ |= floor.at_rest && !is_raised(floor, point_);
    Point ahead = std::move(floor.point);
    if (clearly_lower(ahead, point_))
      return Verdict{.lower = stride_along_valley(evaluator_, std::move(ahead), variable, factor)};
    // A bound ends the way, as the user meant it to.
    if (!ahead.usable() || ahead.x(variable) != onward || clearly_lower(point_, ahead))
      return std::nullopt;
    if (limit == Limit::zero && has_minimum_near_zero(std::move(ahead), variable))
      return std::nullopt;
    return test_way_back(variable, limit);
  }

  /// Whether the tests have reached the valley's floor, since a rise above it proves nothing. Steps
  /// hardly move along a direction that J barely resolves, so there only a level floor counts.
  /// That may lie inward, since a bounded set of equal minima truly rises farther out.
  [[nodiscard]] bool has_found_floor() const {
    constexpr double kOverResolution = 100;  // A singular value then has one digit.
    const bool is_resolved =
        (model_.curvatures.array() > kOverResolution * model_.resolution).all();
    return has_rested_farther_out_ && (is_resolved || has_found_level_floor_);
  }

  /// Huge terms that cancel blur the loss, so that any point passes for a minimum. This looks for
  /// an equal fit with far smaller ones, where the verdict can see clearly.
  std::optional<Point> equal_with_smaller_terms(Index variable) {
    constexpr int kMostStrides = 27;  // They cover a double's sixteen digits.
    constexpr double kFarSmaller = 1e-3;
    Point here = point_;
    for (int stride = 0; stride < kMostStrides; ++stride) {
      Point next = floor_at(evaluator_, here.x, variable, here.x(variable) / kLongStride).point;
      if (!next.usable() || clearly_lower(point_, next) || !(next.terms < here.terms / 2)) break;
      here = std::move(next);
    }
    return here.terms < kFarSmaller * point_.terms ? std::optional(here) : std::nullopt;
  }

  /// Very far out, the floor may be lost either way. But parameters that are truly redundant leave
  /// J just as singular anywhere, so it is tried with all that have run off scaled back together.
  bool is_singular_only_far_out(Index variable) {
    // Of the way back to the start. Too short a way leaves the model as degenerate as it was, and
    // the whole may lead off the data, so several are tried.
    constexpr std::array kSharesOfDecades{0.5, 0.75, 0.9, 1.0};
    const Path& path = evaluator_.path();
    const double growth = path.growth(point_.x, variable);
    const bool is_singular = has_factor(evaluator_.traits()) && model_.first_positive() > 0;
    if (!is_singular || !(growth > kFarGrowth)) return false;
    return std::ranges::any_of(kSharesOfDecades, [&](double share) {
      Vector x = point_.x;
      for (Index i = 0; i < x.size(); ++i) {
        if (has_run_off(path, point_.x, i)) x(i) /= std::pow(growth, share);
      }
      const Point nearer = evaluator_.evaluate(std::move(x), Need::factor);
      return nearer.usable() && is_less_singular(nearer, variable);
    });
  }

  /// A search may itself have started far out, where an amplitude has grown or shrunk by hundreds
  /// of decades to make up for a rate. Growth then shows nothing, so J is tried with that variable
  /// at 1, and the other `suspects` at other sizes. Their ratios are kept, since a true minimum may
  /// be singular because two rates are equal, or one amplitude is negligible beside another.
  bool is_singular_only_at_extreme(Index variable, const std::vector<Index>& suspects) {
    constexpr double kExtreme = 30;  // Decades: the range of the SI prefixes.
    // From half the range of a double on, overflow may hide that the floor is level.
    constexpr double kNearOverflow = 150;
    // A term that reaches one row reaches several within some of these.
    constexpr std::array kFactors{1.0, 0.1, 10.0, 1e-2, 1e2, 1e-3, 1e3, 1e-4, 1e4};
    const double decades = decades_from_ordinary(point_, variable);
    if (!has_factor(evaluator_.traits()) ||
        !(decades > (has_found_level_floor_ ? kExtreme : kNearOverflow)))
      return false;
    // It may only stand for zero.
    const Settled at_zero = floor_at(evaluator_, point_.x, variable, 0);
    if (at_zero.point.usable() && at_zero.point.x(variable) == 0 && !is_raised(at_zero, point_))
      return false;

    return std::ranges::any_of(kFactors, [&](double factor) {
      Vector x = point_.x;
      for (Index i = 0; i < x.size(); ++i) {
        if (decades_from_ordinary(point_, i) > decades / 2) {
          x(i) /= std::abs(point_.x(variable));
        } else if (std::ranges::count(suspects, i) > 0) {
          x(i) *= factor;
        }
      }
      const Point there = evaluator_.evaluate(evaluator_.box().project(x), Need::factor);
      return there.usable() && is_less_singular(there, variable);
    });
  }

 private:
  /// The floor a long stride away.
  Settled floor_farther_out(Index variable) {
    const double value = kLongStride * point_.x(variable);
    Settled floor = floor_from_guesses(evaluator_, point_, {point_.x, on_tangent(variable, value)},
                                       variable, value);
    if (is_raised(floor, point_)) floor = out_in_short_strides(variable);
    has_rested_farther_out_ |= floor.at_rest;
    return floor;
  }

  /// Where the most singular direction leads. That keeps a difference of huge terms as it is, where
  /// moving one of them alone may leave the model's domain.
  [[nodiscard]] Vector on_tangent(Index variable, double value) const {
    const auto tangent = model_.directions.col(0);
    return point_.x + (value - point_.x(variable)) / tangent(variable) * tangent;
  }

  /// A long stride loses the floor if another variable makes up for it by growing many decades,
  /// which takes all its digits. So here none may grow by much more than this one.
  Settled out_in_short_strides(Index variable) {
    constexpr int kStrides = 8;  // Each is by a fifth, over which the tangent leads near the floor.
    Box capped = evaluator_.box().written_out(point_.x.size());
    const Vector cap = kLongStride * kLongStride * evaluator_.path().positive_lengths(point_.x);
    capped.low = capped.low.cwiseMax(-cap);
    capped.high = capped.high.cwiseMin(cap);
    Evaluator within(evaluator_.objective(), capped, evaluator_.monitor(), evaluator_.path());
    Settled floor{point_};
    for (int stride = 1; stride <= kStrides; ++stride) {
      const double growth = std::pow(kLongStride, static_cast<double>(stride) / kStrides);
      floor = floor_at(within, floor.point.x, variable, growth * point_.x(variable));
      if (is_raised(floor, point_) || clearly_lower(floor.point, point_)) break;
    }
    return floor;
  }

  /// One level stride towards zero may only have come back from far out. And zero itself is a value
  /// like any other, unless the model breaks down there.
  bool has_minimum_near_zero(Point here, Index variable) {
    constexpr int kFurtherStrides = 2;  // With the first, they cover nearly two decades.
    for (int stride = 0; stride < kFurtherStrides; ++stride) {
      here = floor_at(evaluator_, here.x, variable, here.x(variable) / kLongStride).point;
      if (clearly_lower(point_, here)) return true;
    }
    const Point at_zero = floor_at(evaluator_, here.x, variable, 0).point;
    return at_zero.usable() && at_zero.x(variable) == 0 && !clearly_lower(point_, at_zero);
  }

  /// The variable has run away if, on the way back, the loss rises and the singularity fades.
  std::optional<Verdict> test_way_back(Index variable, Limit limit) {
    const auto runaway =
        limit == Limit::infinity ? Verdict::Kind::levels_off : Verdict::Kind::shrinks_away;
    double factor = 1 / stride_towards(limit);
    Point last_level = point_;
    // The strides lengthen, so that these cover 54 decades. A variable may have run farther.
    constexpr int kLeastStrides = 24;
    constexpr int kStridesOfOneLength = 6;
    Vector before = point_.x;
    Vector x = point_.x;
    const auto is_still_far = [&] {
      return limit == Limit::infinity && has_run_off(evaluator_.path(), x, variable);
    };
    for (int stride = 0; stride < kLeastStrides || is_still_far(); ++stride) {
      Vector expected = extrapolated(before, x);
      if (stride > 0 && stride % kStridesOfOneLength == 0) {
        // A stride of twice the length takes the others twice as far.
        factor *= factor;
        expected = extrapolated(x, expected);
      }
      const double value = factor * x(variable);
      Settled back = floor_from_guesses(
          evaluator_, point_, {expected, x, on_tangent(variable, value)}, variable, value);
      if (!back.point.usable() || back.point.x(variable) != value) break;
      if (clearly_lower(back.point, point_)) return Verdict{.lower = std::move(back.point)};
      if (!clearly_lower(point_, back.point)) {
        last_level = back.point;
      } else if (!back.at_rest && !has_factor(evaluator_.traits())) {
        break;  // A Hessian is singular only on the floor.
      } else if (is_less_singular(back.point, variable)) {
        if (valley_ends(evaluator_, point_, last_level, back.point, variable)) break;
        return Verdict{runaway, variable};
      }
      before = std::exchange(x, back.point.x);
    }
    return std::nullopt;
  }

  /// Whether the variable has become resolved as it shrank, or some direction that is nearly
  /// singular at the point has gained three digits.
  bool is_less_singular(const Point& there, Index variable) {
    constexpr double kGain = 1e6;
    const QuadraticModel model = information_model(evaluator_, there, free_);
    const Vector& gained = model.curvatures;
    if (gained.size() != model_.curvatures.size()) return gained.size() > model_.curvatures.size();
    const bool has_shrunk = std::abs(there.x(variable)) < std::abs(point_.x(variable));
    if (has_shrunk && is_unresolved(model_, point_, variable) &&
        !is_unresolved(model, there, variable))
      return true;
    const Eigen::ArrayXd here = model_.curvatures.array().max(
        has_factor(evaluator_.traits()) ? kSingular : model_.resolution);
    return (here < kNearlySingular && gained.array() > kGain * here).any();
  }

  Evaluator& evaluator_;
  const Point& point_;
  std::vector<Index> free_;
  const QuadraticModel& model_;
  bool has_rested_farther_out_ = false;
  bool has_found_level_floor_ = false;
};

/// A search may have chosen a fit's start, but that of a formula shows which variables have run.
bool may_have_run(const Evaluator& evaluator, const Point& point, Index variable) {
  constexpr double kRunOut = 1000;  // Times the start.
  return evaluator.traits().is_fit || evaluator.path().growth(point.x, variable) >= kRunOut;
}

/// Of the variables that take part in singular directions, those with the largest shares.
std::vector<Index> singular_variables(const LocalModel& local, const Vector& shares) {
  constexpr double kLeastRelativeShare =
      0.1;  // Of the largest; less may be an eigenvector's error.
  std::vector<Index> suspects(local.evaluator.traits().border_size());
  std::iota(suspects.begin(), suspects.end(), 0);
  std::stable_sort(suspects.begin(), suspects.end(),
                   [&](Index a, Index b) { return shares(a) > shares(b); });
  const double least = kLeastRelativeShare * shares(suspects.front());
  std::erase_if(suspects, [&](Index i) {
    return shares(i) == 0 || shares(i) < least || local.point.x(i) == 0 ||
           !may_have_run(local.evaluator, local.point, i);
  });
  suspects.resize(std::min(suspects.size(), kMostTested));
  return suspects;
}

std::vector<Index> unresolved_variables(const LocalModel& local, const QuadraticModel& model) {
  std::vector<Index> suspects;
  // Noise hides ordinary variables too, and a long stride may make the function fail.
  if (local.evaluator.objective().relative_noise() > kStepForExactGradient) return suspects;
  for (Index i = 0; i < local.evaluator.traits().border_size(); ++i) {
    if (suspects.size() < kMostTested && is_unresolved(model, local.point, i) &&
        may_have_run(local.evaluator, local.point, i))
      suspects.push_back(i);
  }
  return suspects;
}

/// A linear predictor runs off only as the weights of some rows vanish. What is just as singular
/// where all its parameters are zero comes from redundant columns.
bool has_only_redundant_columns(Evaluator& evaluator, const std::vector<Index>& free,
                                Index singular) {
  if (!evaluator.traits().has_linear_predictor) return false;
  Point at_zero = evaluator.evaluate(Vector::Zero(evaluator.traits().size), Need::factor);
  if (!at_zero.usable()) return false;
  const QuadraticModel model = information_model(evaluator, std::move(at_zero), free);
  return model.insensitive.empty() &&
         (model.curvatures.array() < kNearlySingular).count() == singular;
}

}  // namespace

std::optional<Verdict> test_singular_fit(const LocalModel& local) {
  Evaluator& evaluator = local.evaluator;
  const Point& point = local.point;
  const QuadraticModel& known = local.model;
  const Objective::Traits& traits = evaluator.traits();
  const bool has_information = has_factor(traits) || (traits.is_fit && traits.can_afford_hessian());
  if (!has_information || traits.quadratic ||
      !may_have_run(evaluator, point, evaluator.path().largest_growth(point.x).variable))
    return std::nullopt;
  const std::vector<Index> free = evaluator.free_variables(point);
  const bool is_known = !point.has(Need::hessian) && !known.is_estimated;
  const QuadraticModel rebuilt =
      is_known ? QuadraticModel() : information_model(evaluator, point, free);
  const QuadraticModel& model = is_known ? known : rebuilt;
  const Index singular = (model.curvatures.array() < kNearlySingular).count();
  const std::vector<Index> unresolved = unresolved_variables(local, model);
  if (unresolved.empty() &&
      (singular == 0 || has_only_redundant_columns(evaluator, free, singular)))
    return std::nullopt;

  Vector shares = (model.scale.asDiagonal() * model.directions.leftCols(singular)).rowwise().norm();
  const std::vector<Index> suspects = singular_variables(local, shares);
  shares(unresolved).setOnes();
  const Box box = box_along(evaluator, point, shares);
  Evaluator along(evaluator.objective(), box, evaluator.monitor(), evaluator.path());
  SingularFit fit(along, point, free, model);
  for (const Limit limit : {Limit::infinity, Limit::zero}) {
    for (const Index variable : suspects) {
      if (std::optional<Verdict> verdict = fit.test(variable, limit)) return verdict;
    }
  }
  // One that is unresolved because it is all but zero stays level on the way back.
  for (const Index variable : unresolved) {
    if (std::optional<Verdict> verdict = fit.test(variable, Limit::infinity)) return verdict;
  }
  for (const Index variable : suspects) {
    if (std::optional<Point> clearer = fit.equal_with_smaller_terms(variable))
      return Verdict{.lower = std::move(clearer)};
  }
  for (const Index variable : suspects) {
    if (fit.is_singular_only_far_out(variable)) return Verdict{Verdict::Kind::levels_off, variable};
    if (fit.is_singular_only_at_extreme(variable, suspects)) {
      const bool is_huge = std::abs(point.x(variable)) > 1;
      return Verdict{is_huge ? Verdict::Kind::levels_off : Verdict::Kind::shrinks_away, variable};
    }
  }
  // So far out, a minimum is claimed only on evidence.
  const auto is_far = [&](Index variable) {
    return has_run_off(evaluator.path(), point.x, variable);
  };
  if (!suspects.empty() && std::ranges::all_of(suspects, is_far) && !fit.has_found_floor())
    return Verdict{Verdict::Kind::sloping};
  return std::nullopt;
}

}  // namespace talweg
