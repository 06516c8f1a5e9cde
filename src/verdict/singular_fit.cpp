#include "verdict/singular_fit.hpp"

#include <algorithm>
#include <numeric>

#include "verdict/valley.hpp"

namespace talweg {
namespace {

/// Eigenvalues of J'J with its diagonal scaled to 1. The first is under the least of NIST's
/// problems, and the second is rounding error.
constexpr double kNearlySingular = 1e-10;
constexpr double kSingular = kExactResolution * kExactResolution;

QuadraticModel gauss_newton_model(Evaluator& evaluator, Point point,
                                  const std::vector<Index>& free) {
  evaluator.complete(point, Need::factor);
  if (!point.has(Need::factor)) return {};
  point.hessian = {};
  return decomposed_model(evaluator, point, natural_scale(evaluator, point), free);
}

/// Where the others are likely to be if they go on as powers of the variable that is held.
Vector extrapolated(const Vector& before, const Vector& now) {
  const Eigen::ArrayXd ratios = now.array() / before.array();
  return (ratios > 0 && ratios.isFinite()).select(now.array() * ratios, now.array());
}

class SingularFit {
 public:
  SingularFit(Evaluator& evaluator, const Point& point, std::vector<Index> free, Vector curvatures)
      : evaluator_(evaluator),
        point_(point),
        free_(std::move(free)),
        curvatures_(std::move(curvatures)) {}

  /// Whether the variable is on its way to infinity, or for a `factor` under 1 to zero.
  std::optional<Verdict> test(Index variable, double factor) {
    const double onward = factor * point_.x(variable);
    Point ahead = floor_at(evaluator_, point_.x, variable, onward).point;
    if (clearly_lower(ahead, point_))
      return Verdict{.lower = stride_along_valley(evaluator_, std::move(ahead), variable, factor)};
    // A bound ends the way, as the user meant it to.
    if (!ahead.usable() || ahead.x(variable) != onward || clearly_lower(point_, ahead))
      return std::nullopt;
    if (!fades_on_way_back(variable, 1 / factor)) return std::nullopt;
    return Verdict{factor > 1 ? Verdict::Kind::levels_off : Verdict::Kind::shrinks_away, variable};
  }

 private:
  bool fades_on_way_back(Index variable, double factor) {
    constexpr int kMostStrides = 27;  // Long ones then cover a double's sixteen digits.
    Vector before = point_.x;
    Vector x = point_.x;
    for (int stride = 0; stride < kMostStrides; ++stride) {
      const double value = factor * x(variable);
      Settled back = floor_at(evaluator_, extrapolated(before, x), variable, value);
      if (!back.point.usable() || clearly_lower(point_, back.point)) {
        Settled plain = floor_at(evaluator_, x, variable, value);
        if (!(back.point.value <= plain.point.value)) back = std::move(plain);
      }
      if (!back.point.usable() || back.point.x(variable) != value) return false;
      if (clearly_lower(point_, back.point) && is_less_singular(back.point)) return true;
      before = std::exchange(x, back.point.x);
    }
    return false;
  }

  /// Whether some direction that is nearly singular at the point has gained three digits.
  bool is_less_singular(const Point& there) {
    constexpr double kGain = 1e6;
    const Vector gained = gauss_newton_model(evaluator_, there, free_).curvatures;
    if (gained.size() != curvatures_.size()) return gained.size() > curvatures_.size();
    const Eigen::ArrayXd here = curvatures_.array().max(kSingular);
    return (here < kNearlySingular && gained.array() > kGain * here).any();
  }

  Evaluator& evaluator_;
  const Point& point_;
  std::vector<Index> free_;
  Vector curvatures_;
};

}  // namespace

std::optional<Verdict> test_singular_fit(const LocalModel& local) {
  constexpr Index kMostTested = 4;     // Two merging terms have as many parameters.
  constexpr double kLeastShare = 0.1;  // Of the largest; less may be an eigenvector's error.
  const auto& [evaluator, point, known] = local;
  if (!evaluator.traits().has_factor || evaluator.traits().quadratic) return std::nullopt;
  const std::vector<Index> free = evaluator.free_variables(point);
  const bool is_known = !point.has(Need::hessian) && !known.is_estimated;
  const QuadraticModel rebuilt =
      is_known ? QuadraticModel() : gauss_newton_model(evaluator, point, free);
  const QuadraticModel& model = is_known ? known : rebuilt;
  const Index singular = (model.curvatures.array() < kNearlySingular).count();
  if (singular == 0) return std::nullopt;

  const Vector shares =
      (model.scale.asDiagonal() * model.directions.leftCols(singular)).rowwise().norm();
  std::vector<Index> suspects(evaluator.traits().border_size());
  std::iota(suspects.begin(), suspects.end(), 0);
  std::stable_sort(suspects.begin(), suspects.end(),
                   [&](Index a, Index b) { return shares(a) > shares(b); });
  const double least = kLeastShare * shares(suspects.front());
  std::erase_if(suspects, [&](Index i) { return shares(i) < least || point.x(i) == 0; });
  suspects.resize(std::min(std::ssize(suspects), kMostTested));

  const Box box = box_along(evaluator, point, shares);
  Evaluator along(evaluator.objective(), box, evaluator.monitor(), evaluator.path());
  SingularFit fit(along, point, free, model.curvatures);
  for (const double factor : {kLongStride, 1 / kLongStride}) {
    for (const Index variable : suspects) {
      if (std::optional<Verdict> verdict = fit.test(variable, factor)) return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace talweg
