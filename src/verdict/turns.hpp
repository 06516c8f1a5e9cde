// When a method gives way to the next, in a descent that goes on until it is verified.
#pragma once

#include "solve/descent.hpp"
#include "verdict/verdict.hpp"

namespace talweg {

/// A method that suits its problem is done well before.
inline constexpr std::int64_t kStepsBeforeNextMethod = 300;

class Turns {
 public:
  Turns(Descent& descent, const Plan& plan) : descent_(descent), plan_(plan) {}

  /// Whether the method has had its steps, and another could take over.
  [[nodiscard]] bool is_crawling() const;
  /// The first turn on a callable, as make_lbfgs describes.
  [[nodiscard]] bool is_thrifty() const;

  /// For a verdict without a lower point. It starts a method that may yet do better, if there is
  /// one, and says so.
  bool try_another(const Verdict& verdict);

 private:
  [[nodiscard]] bool wants_simplex(const Verdict& verdict) const;

  Descent& descent_;
  const Plan& plan_;
  std::size_t stalls_ = 0;
  std::optional<Point> before_simplex_;
};

}  // namespace talweg
