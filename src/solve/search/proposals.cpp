// The moves are those of multistart, basin hopping, differential evolution and genetic algorithms.
// Their numbers are odds and ranges, not tolerances: they change how soon a minimum is met, and
// never the verdict on it.
#include "solve/search/proposals.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// Cumulative odds of the moves. Each suits another kind of function, so none is rare.
constexpr double kFresh = 0.2;
constexpr double kScan = 0.42;
constexpr double kHop = 0.65;
constexpr double kDifference = 0.8;
constexpr double kCrossover = 0.92;

class Proposer {
 public:
  Proposer(Objective& objective, const Box& box, const Vector& start, const Basins& basins,
           Random random)
      : objective_(objective),
        box_(box),
        start_(start),
        ranked_(basins.ranked()),
        random_(random) {}

  Vector propose() {
    constexpr std::size_t kLeastKnown = 4;
    const double choice = random_.uniform();
    if (ranked_.empty() || choice < kFresh) return fresh();
    if (choice < kScan) return scan_one_variable();
    if (choice < kHop || ranked_.size() < kLeastKnown) return hop();
    if (choice < kDifference) return shift_by_difference();
    return choice < kCrossover ? crossover() : average();
  }

 private:
  /// Uniform between two bounds; otherwise outward from the start, over several decades.
  double draw(Index i) {
    const double low = box_.low_of(i);
    const double high = box_.high_of(i);
    if (std::isfinite(high - low)) {
      const bool spans_decades = low > 0 && high > 1000 * low;
      return spans_decades && random_.chance(0.5) ? random_.log_uniform(low, high)
                                                  : random_.uniform(low, high);
    }
    double x = start_(i) + random_.normal() * spread_ * (start_(i) != 0 ? std::abs(start_(i)) : 1);
    if (x < low) x = 2 * low - x;
    return x > high ? 2 * high - x : x;
  }

  /// How many times its start an unbounded variable may stray.
  void draw_spread() { spread_ = random_.log_uniform(0.1, 1000); }

  Vector anywhere() {
    draw_spread();
    Vector x(start_.size());
    for (Index i = 0; i < x.size(); ++i) x(i) = draw(i);
    return x;
  }

  template <class Candidate>
  Vector lowest_of(int count, const Candidate& candidate) {
    Vector best = box_.project(candidate());
    if (count == 1) return best;
    double least = objective_.evaluate(best, Need::value).value;
    for (int k = 1; k < count; ++k) {
      Point point = objective_.evaluate(box_.project(candidate()), Need::value);
      if (point.value < least || std::isnan(least)) {
        least = point.value;
        best = std::move(point.x);
      }
    }
    return best;
  }

  /// One of the better minima, with ranks spread evenly on a log scale.
  const Vector& one_of_better(double among = 20) {
    const double count = std::min(among, static_cast<double>(ranked_.size()));
    const auto rank = static_cast<std::size_t>(random_.log_uniform(1, count + 1)) - 1;
    return ranked_[std::min(rank, ranked_.size() - 1)].x;
  }

  const Vector& any_of_best(std::size_t among) {
    return ranked_[random_.below(std::min(among, ranked_.size()))].x;
  }

  Vector fresh() {
    return lowest_of(random_.chance(0.5) ? 1 : 12, [&] { return anywhere(); });
  }

  Vector scan_one_variable() {
    Vector x = one_of_better(3);
    const auto i = static_cast<Index>(random_.below(x.size()));
    draw_spread();
    return lowest_of(random_.chance(0.5) ? 3 : 12, [&] {
      x(i) = draw(i);
      return x;
    });
  }

  /// A jump in a random direction, from very short to a third of the region.
  Vector hop() {
    const Vector& from = one_of_better(5);
    const double length = random_.log_uniform(0.002, 0.3);
    const double share = random_.chance(0.5) ? 1 : 2.0 / static_cast<double>(from.size());
    return lowest_of(random_.chance(0.5) ? 1 : 5, [&] {
      Vector x = from;
      const Vector span = anywhere() - anywhere();
      const auto surely = static_cast<Index>(random_.below(x.size()));
      for (Index i = 0; i < x.size(); ++i) {
        if (i == surely || random_.chance(share)) x(i) += length * span(i);
      }
      return x;
    });
  }

  /// Where minima lie on a lattice, the difference of two leads from a third to a fourth.
  Vector shift_by_difference() {
    const double factor = random_.chance(0.5) ? 1 : random_.uniform(0.2, 1);
    return lowest_of(4, [&]() -> Vector {
      const Vector& from = one_of_better();
      const Vector& head = any_of_best(30);
      return from + factor * (head - any_of_best(30));
    });
  }

  Vector crossover() {
    return lowest_of(4, [&] {
      Vector x = one_of_better();
      const Vector& other = any_of_best(60);
      for (Index i = 0; i < x.size(); ++i) x(i) = random_.chance(0.4) ? other(i) : x(i);
      return x;
    });
  }

  /// Minima that surround the bottom of a funnel have it near their mean.
  Vector average() {
    const auto count = static_cast<int>(random_.log_uniform(2, 40));
    Vector sum = Vector::Zero(start_.size());
    for (int k = 0; k < count; ++k) sum += any_of_best(4 * static_cast<std::size_t>(count));
    return sum / count;
  }

  Objective& objective_;
  const Box& box_;
  const Vector& start_;
  const std::vector<Basin>& ranked_;
  Random random_;
  double spread_ = 1;
};

}  // namespace

Vector propose_start(Objective& objective, const Box& box, const Vector& start,
                     const Basins& basins, Random random) {
  return Proposer(objective, box, start, basins, random).propose();
}

}  // namespace talweg
