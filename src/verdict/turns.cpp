#include "verdict/turns.hpp"

namespace talweg {

bool Turns::is_thrifty() const {
  return descent_.evaluator().traits().is_callable && descent_.is_first_turn();
}

bool Turns::is_crawling() const {
  // On a callable's kinks, BFGS and the simplex take many steps for each variable, and a new method
  // would lose all that they have learnt.
  constexpr std::int64_t kForEachVariable = 200;
  const Objective::Traits& traits = descent_.evaluator().traits();
  // Along a chain, Newton's method may need a step for each link, and any other needs more.
  if (traits.is_sparse && !traits.may_have_kinks && descent_.is_first_turn()) return false;
  const bool has_other =
      descent_.methods().front() != descent_.methods().back() ||
      (is_thrifty() && descent_.methods().size() > 1 && traits.has_few_variables());
  const bool is_patient =
      traits.is_callable && !is_thrifty() && descent_.method() != Method::newton;
  const std::int64_t most =
      kStepsBeforeNextMethod + (is_patient ? kForEachVariable * traits.size : 0);
  return has_other && descent_.steps_of_method() >= most;
}

bool Turns::try_another(const Verdict& verdict) {
  if (wants_simplex(verdict)) {
    before_simplex_ = descent_.point();
    descent_.let_stand_in(Method::simplex);
    return true;
  }
  if (verdict.kind != Verdict::Kind::sloping || ++stalls_ >= descent_.methods().size())
    return false;
  descent_.take_next_method();
  return true;
}

/// Where a callable has no usable slope, a search by values has its turn, and more if it gains.
bool Turns::wants_simplex(const Verdict& verdict) const {
  using enum Verdict::Kind;
  const Objective::Traits& traits = descent_.evaluator().traits();
  if (!traits.is_callable || !traits.has_few_variables() || plan_.method != Method::automatic ||
      !descent_.has_steps_left())
    return false;
  const bool was_fruitless = before_simplex_ && !clearly_lower(descent_.point(), *before_simplex_);
  if (was_fruitless || descent_.method() == Method::simplex) return false;

  const bool has_stalled = verdict.kind == sloping && stalls_ + 1 >= descent_.methods().size();
  // Differences smooth a kink over, so the full verdict may take any point of it for a minimum.
  const bool may_be_kink = verdict.refined ? verdict.kind == on_kink
                                           : verdict.is_minimum() && traits.gradient_is_estimated;
  return has_stalled || verdict.kind == edge || verdict.kind == plateau || may_be_kink;
}

}  // namespace talweg
