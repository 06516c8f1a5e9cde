// A step is progress if it lowers the violation or the barrier's value against every point that is
// remembered (Fletcher and Leyffer, 2002). The rules and their numbers are those of Wächter and
// Biegler (2006), sections 2.3 and 2.4.
#pragma once

#include "solve/constrained/barrier.hpp"

namespace talweg {

class FilterLineSearch {
 public:
  /// Both are in their units. Either may be wrong by its noise.
  struct Merit {
    double violation = kNaN;
    double value = kNaN;
    double violation_noise = 0;
    double value_noise = 0;
  };

  struct Step {
    Point point;
    Merit from;
    Merit to;
    double length;  ///< As a share of the direction.
    double size;    ///< The largest share of its unit by which a level has moved.
  };

  struct Rules {
    Need need;            ///< What the next step expects of its point.
    bool is_monotone;     ///< Each step must also lower a penalty function.
    double longest_move;  ///< In the units.
  };

  FilterLineSearch(Evaluator& evaluator, Barrier& barrier, const Rules& rules)
      : evaluator_(evaluator), barrier_(barrier), rules_(rules) {}

  [[nodiscard]] Merit merit_of(const Point& point, const Vector& levels) const;

  /// Forgets all points, as it must when mu or the units change.
  void reset(const Point& point);

  /// Moves the barrier too, if it finds a step.
  std::optional<Step> search(const Point& point, const PrimalDual& direction);

 private:
  /// What is the same for all the trials along one direction.
  struct Line {
    const Point& point;
    Merit from;
    double slope;
    double to_limit;   ///< The share of the way to any limit that a step may go.
    double size;       ///< Of the whole step, in the units.
    Vector prices;     ///< The sizes of the multipliers after it.
    double most_rise;  ///< Of the objective, over it.
  };
  struct Trial {
    Point point;
    Vector levels;
    Merit merit;
  };

  Trial try_step(const Line& line, const PrimalDual& direction, double length);
  bool accept(const Line& line, Trial& trial, double length);
  [[nodiscard]] bool is_worth_its_price(const Line& line, const Trial& trial, double length) const;
  [[nodiscard]] bool is_monotone() const;
  bool passes_filter(const Line& line, const Merit& to, double length);
  std::optional<Step> correct(const Line& line, const PrimalDual& direction, Trial trial,
                              double length);
  Step take(const Line& line, Trial trial, const PrimalDual& direction, double length);
  [[nodiscard]] double shortest_step(const Line& line) const;

  Evaluator& evaluator_;
  Barrier& barrier_;
  Rules rules_;
  std::vector<Merit> filter_;
  double small_violation_ = 0;
  double most_violation_ = 0;
  double mu_ = 0;  ///< At the last step.
  int steps_with_mu_ = 0;
};

}  // namespace talweg
