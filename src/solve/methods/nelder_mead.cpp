// Nelder and Mead's simplex search (1965), which needs no slopes, with the coefficients of Gao and
// Han (2012). A simplex can collapse short of a minimum, so it is rebuilt until that gains nothing.
#include <algorithm>

#include "solve/stepper.hpp"
#include "support/random.hpp"

namespace talweg {
namespace {

class NelderMead final : public Stepper {
 public:
  explicit NelderMead(Evaluator& evaluator)
      : evaluator_(evaluator),
        order_(static_cast<double>(std::max<Index>(evaluator.traits().size, 2))) {}

  [[nodiscard]] Need need() const override { return Need::value; }

  /// A step ends when the best vertex changes.
  StepOutcome step(Point& point) override {
    // Each vertex may be replaced this often without a new best before the simplex is given up.
    constexpr Index kMostIdleRounds = 100;
    constexpr int kMostFruitless = 3;
    for (Index idle = 0;; ++idle) {
      if (vertices_.empty() || has_collapsed() || idle > kMostIdleRounds * point.x.size()) {
        fruitless_ = vertices_.empty() || clearly_lower(point, built_at_) ? 0 : fruitless_ + 1;
        if (fruitless_ == kMostFruitless) return StepOutcome::settled;
        build_around(point);
        idle = 0;
      } else {
        replace_worst();
      }
      std::stable_sort(vertices_.begin(), vertices_.end(),
                       [](const Point& a, const Point& b) { return a.value < b.value; });
      if (vertices_.front().value < point.value) {
        point = vertices_.front();
        return StepOutcome::moved;
      }
    }
  }

 private:
  Point vertex_at(Vector x) {
    Point vertex = evaluator_.evaluate(std::move(x), Need::value);
    if (!std::isfinite(vertex.value)) vertex.value = kInfinity;
    return vertex;
  }

  /// In random directions, so that it does not collapse the same way again. The point itself is no
  /// vertex, since a best vertex on a wall or a kink draws all the others onto itself.
  void build_around(const Point& point) {
    constexpr double kEdge = 0.1;  // Of each variable's size.
    const Vector sizes = evaluator_.path().scales(point.x);
    const Box& box = evaluator_.box();
    built_at_ = point;
    vertices_.clear();
    while (std::ssize(vertices_) <= point.x.size()) {
      Vector move(point.x.size());
      for (Index i = 0; i < move.size(); ++i) {
        move(i) = kEdge * sizes(i) * random_.normal();
        if (box.blocks(point.x, i, move(i))) move(i) = -move(i);
      }
      Point vertex = vertex_at(point.x + move);
      vertices_.push_back(vertex.usable() ? std::move(vertex) : vertex_at(point.x - move));
    }
  }

  [[nodiscard]] bool has_collapsed() const {
    const Point& best = vertices_.front();
    if (vertices_.back().value - best.value <= best.noise) return true;
    const Vector near = kOnBound * evaluator_.path().scales(best.x) + kLastBits * best.x.cwiseAbs();
    return std::all_of(vertices_.begin(), vertices_.end(), [&](const Point& vertex) {
      return ((vertex.x - best.x).array().abs() <= near.array()).all();
    });
  }

  void replace_worst() {
    const double expansion = 1 + 2 / order_;
    const double contraction = 0.75 - 0.5 / order_;
    const double shrinking = 1 - 1 / order_;
    Point& worst = vertices_.back();
    const std::span<const Point> others(vertices_.data(), vertices_.size() - 1);
    Vector centroid = Vector::Zero(worst.x.size());
    for (const Point& vertex : others) centroid += vertex.x / static_cast<double>(others.size());
    const Vector away = centroid - worst.x;

    Point reflected = vertex_at(centroid + away);
    if (reflected.value < others.front().value) {
      Point expanded = vertex_at(centroid + expansion * away);
      worst = std::move(expanded.value < reflected.value ? expanded : reflected);
      return;
    }
    if (reflected.value < others.back().value) {
      worst = std::move(reflected);
      return;
    }
    const double side = reflected.value < worst.value ? 1 : -1;
    Point contracted = vertex_at(centroid + side * contraction * away);
    if (contracted.value < std::min(reflected.value, worst.value)) {
      worst = std::move(contracted);
      return;
    }
    const Vector best = others.front().x;
    for (Point& vertex : std::span(vertices_).subspan(1))
      vertex = vertex_at(best + shrinking * (vertex.x - best));
  }

  Evaluator& evaluator_;
  double order_;
  std::vector<Point> vertices_;  ///< Best first.
  Point built_at_;
  int fruitless_ = 0;  ///< Simplices in a row that have found nothing lower.
  Random random_{0};
};

}  // namespace

std::unique_ptr<Stepper> make_nelder_mead(Evaluator& evaluator) {
  return std::make_unique<NelderMead>(evaluator);
}

}  // namespace talweg
