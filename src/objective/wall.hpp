// Users often fence a function in by returning a huge constant, such as 1e10, outside its domain.
// Differences across such a wall mean nothing, so once one is seen its values count as infinite.
#pragma once

#include <functional>

#include "objective/box.hpp"

namespace talweg {

class WallWatch {
 public:
  WallWatch(std::function<double(const Vector&)> f, const Box& box) : f_(std::move(f)), box_(box) {}

  /// `value` is f(x). It comes back as it is, or as infinity.
  double screen(const Vector& x, double value);

 private:
  bool is_wall(const Vector& x, double rise);

  std::function<double(const Vector&)> f_;
  const Box& box_;
  Vector lowest_x_;
  double lowest_ = kInfinity;
  double least_jump_ = 0;
  double wall_ = kInfinity;
};

}  // namespace talweg
