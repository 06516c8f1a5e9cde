// Looks along a direction for what a function's model may have missed. Unlike the probes of
// probe.hpp it asks for values alone where it can, and takes its distances from the noise.
#pragma once

#include "verdict/function_model.hpp"

namespace talweg {

/// What the values show along a line through the point.
enum class LineShape { lower, enclosed, level, open_at_one_end };

class FunctionProber {
 public:
  FunctionProber(Evaluator& evaluator, const Point& point, const FunctionModel& model)
      : evaluator_(evaluator), point_(point), model_(model) {}

  /// Goes out both ways, from where the curvature predicts a clear rise. It stops at the first
  /// rise. Without noise, it goes no farther than the variables' own sizes, lest the function fail.
  LineShape probe(const Vector& direction, double curvature);

  /// For a direction whose curvature is unknown. Those of the model from `first_strong` on are
  /// minimised over, so that a curved valley is followed.
  LineShape probe_weak(const Vector& direction, Index first_strong);

  /// Newton's step along the directions that the model does not resolve. Their curvature is often
  /// right all the same, and a value can tell. Says whether it led lower.
  bool step_along_weak_directions();

  [[nodiscard]] const std::optional<Point>& lower() const { return lower_; }
  [[nodiscard]] bool has_seen_rise() const { return has_seen_rise_; }
  /// Whether a noisy function was not finite at the least distance that shows anything.
  [[nodiscard]] bool met_edge() const { return met_edge_; }

 private:
  LineShape follow_valley(const Vector& direction, Index first_strong);
  Point floor_near(const Vector& x, Index first_strong, int most_corrections);
  [[nodiscard]] bool ends_line(const Point& end, const Vector& step) const;
  bool has_lower_vertex(const Vector& step, const Point& ahead, const Point& behind);
  /// Keeps the point if it is lower by enough to go on for, and says so.
  bool keep_if_lower(const Point& other);

  Evaluator& evaluator_;
  const Point& point_;
  const FunctionModel& model_;
  std::optional<Point> lower_;
  bool has_seen_rise_ = false;
  bool met_edge_ = false;
};

}  // namespace talweg
