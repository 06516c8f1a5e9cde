#include "solve/descend.hpp"

#include <algorithm>
#include <utility>

#include "solve/explain.hpp"
#include "solve/softening.hpp"
#include "solve/valley.hpp"
#include "solve/verdict.hpp"

namespace talweg {
namespace {

/// The methods that `auto` tries in turn, each taking over when the last has stalled.
std::vector<Method> relay_for(const Objective::Traits& traits) {
  const bool dense = traits.size <= kDenseVariables && traits.has_hessian;
  if (traits.has_factor) {
    if (!dense) return {Method::lm, Method::lbfgs};
    if (traits.may_have_kinks) return {Method::lm, Method::lbfgs, Method::newton};
    return {Method::lm, Method::newton};
  }
  if (dense) return {Method::newton, Method::lbfgs};
  if (traits.size <= kDenseVariables) return {Method::lbfgs, Method::newton};
  return {Method::lbfgs};
}

std::unique_ptr<Stepper> make_stepper(Terrain& terrain, Plan plan, Method method) {
  plan.method = method;
  switch (method) {
    case Method::lm: return make_trust_region(terrain, Need::factor);
    case Method::newton: return make_trust_region(terrain, Need::hessian);
    case Method::lbfgs: return make_lbfgs(terrain);
    default:
      if (plan.batch) return make_stochastic(terrain, plan);
      return plan.rate ? make_textbook(terrain, plan) : make_self_tuning(terrain, plan);
  }
}

class Descent {
 public:
  Descent(Objective& objective, const Vector& start, const Setting& setting, const Plan& plan)
      : terrain_(objective, setting.box, start, setting.monitor),
        setting_(setting),
        plan_(plan),
        explain_(terrain_, setting.names, plan),
        relay_(plan.method == Method::automatic ? relay_for(objective.traits())
                                                : std::vector{plan.method}),
        follows_recipe_(plan.rate || plan.batch) {}

  Run run() {
    const Work work_before = terrain_.objective().work();
    restart();
    point_ = terrain_.evaluate(terrain_.start(), stepper_->need());
    if (point_.usable()) {
      record();
      advance_to_end();
    } else {
      point_.value = kNaN;
      ending_ = {Status::stalled, "the objective or its gradient is not a number at the start"};
    }

    run_.status = ending_->status;
    run_.message = ending_->message;
    const bool went_astray = run_.status == Status::diverged || run_.status == Status::interrupted;
    const Point& shown = went_astray && best_.value < point_.value ? best_ : point_;
    run_.parameters = to_std(shown.x);
    run_.objective = shown.value;
    run_.factor.assign(shown.factor.data(), shown.factor.data() + shown.factor.size());
    run_.rate = plan_.rate;
    if (plan_.rate) run_.pace = pace();
    const Work& work = terrain_.objective().work();
    run_.work = {work.evaluations - work_before.evaluations, work.hessians - work_before.hessians};
    return std::move(run_);
  }

 private:
  void advance_to_end() {
    try {
      // Before its first evaluation, a step may decompose a large matrix.
      terrain_.heed_monitor();
      while (!ending_) advance();
    } catch (const Stopped&) {
      ending_ = {Status::interrupted, Monitor::kMessage};
    }
  }

  void advance() {
    if (run_.iterations >= step_budget(plan_)) return finish_at_limit();
    terrain_.complete(point_, stepper_->need());
    const Vector old_gradient = follows_recipe_ ? point_.gradient : Vector();
    const StepOutcome outcome =
        point_.has(stepper_->need()) ? stepper_->step(point_) : StepOutcome::settled;
    if (outcome == StepOutcome::blew_up) return finish_blown_up();
    if (outcome == StepOutcome::settled) return on_settled();

    if (follows_recipe_) reversals_ = old_gradient.dot(point_.gradient) < 0 ? reversals_ + 1 : 0;
    run_.method = method();
    count_step();
    constexpr std::int64_t kPatienceWithKinks = 50;
    if (!ending_ && run_.iterations % kPatienceWithKinks == 0 && soften()) return;
    constexpr std::int64_t kPatience = 300;
    if (ending_ || relay_.size() == 1 || ++steps_of_method_ < kPatience) return;
    if (point_.x.size() <= kDenseVariables) cut_crawl_short();
    hand_over();
  }

  /// Says whether it took a step.
  bool soften() {
    const bool suitable = plan_.method == Method::automatic && terrain_.traits().may_have_kinks &&
                          point_.x.size() <= kDenseVariables &&
                          run_.iterations < step_budget(plan_);
    if (!suitable || softenings_left_ == 0) return false;
    std::optional<Point> lower = descend_softened(terrain_, point_);
    // The rounding suits the scale known so far, so a success may be bettered later.
    softenings_left_ = lower ? softenings_left_ - 1 : 0;
    if (!lower) return false;
    point_ = std::move(*lower);
    count_step();
    restart();
    return true;
  }

  /// A long crawl usually follows a curved valley, along which some variable changes its size.
  void cut_crawl_short() {
    Eigen::ArrayXd growth = (point_.x.array() / leg_start_.array()).log();
    growth = growth.isFinite().select(growth, 0);
    Index variable = 0;
    if (growth.abs().maxCoeff(&variable) == 0) return;
    Point ahead =
        stride_along_valley(terrain_, point_, variable, growth(variable) > 0 ? 3 : 1.0 / 3);
    if (!clearly_lower(ahead, point_) || run_.iterations >= step_budget(plan_)) return;
    point_ = std::move(ahead);
    count_step();
  }

  [[nodiscard]] Method method() const { return relay_[leg_ % relay_.size()]; }

  void restart() {
    stepper_ = make_stepper(terrain_, plan_, method());
    steps_of_method_ = 0;
    leg_start_ = point_.x.size() > 0 ? point_.x : terrain_.start();
    if (run_.iterations == 0) run_.method = method();
  }

  void hand_over() {
    ++leg_;
    restart();
  }

  void record() {
    terrain_.visit(point_);
    if (follows_recipe_ && !(best_.value <= point_.value)) best_ = point_;
    if (plan_.history) {
      run_.history.push_back({point_.value, point_.gradient.stableNorm(), to_std(point_.x)});
    }
  }

  void count_step() {
    ++run_.iterations;
    record();
    constexpr double kRunaway = 1e100;
    const double done = follows_recipe_ || plan_.steps ? static_cast<double>(run_.iterations) /
                                                             static_cast<double>(step_budget(plan_))
                                                       : 0;
    if (!setting_.monitor.after_step({run_.iterations, point_.value, as_span(point_.x)}, done)) {
      ending_ = {Status::interrupted, Monitor::kMessage};
    } else if (point_.value < -kRunaway * kRunaway) {
      ending_ = explain_.ran_away(point_);
    } else if (point_.x.squaredNorm() > kRunaway * kRunaway &&
               terrain_.largest_growth(point_.x).second > kRunaway) {
      finish_blown_up();
    }
  }

  void on_settled() {
    if (!follows_recipe_ && terrain_.objective().sharpen(point_)) {
      Point sharper = terrain_.evaluate(point_.x, stepper_->need());
      if (sharper.usable()) point_ = std::move(sharper);
      return restart();
    }
    if (!follows_recipe_) snap_to_bounds();
    constexpr int kStrictRescues = 3;
    Strictness strictness =
        rescues_ < kStrictRescues ? Strictness::last_digit : Strictness::eight_digits;
    Verdict verdict = judge(terrain_, point_, follows_recipe_ ? Strictness::brief : strictness);
    remaining_ = verdict.remaining;

    const bool unresolved =
        verdict.kind == Verdict::Kind::sloping || verdict.kind == Verdict::Kind::on_kink;
    if ((unresolved || rescues_ > kStrictRescues) && soften()) return;
    if (follows_recipe_ && verdict.kind == Verdict::Kind::sloping) {
      // The recipe goes on untouched, unless it has not moved since it last settled.
      if (std::exchange(settled_at_, run_.iterations) == run_.iterations) {
        ending_ = explain_.judged(point_, verdict);
      }
      return;
    }
    const int most_rescues = 60 + 2 * static_cast<int>(std::min(point_.x.size(), kDenseVariables));
    if (verdict.lower && rescues_++ < most_rescues) {
      point_ = std::move(*verdict.lower);
      count_step();
      return verdict.kind == Verdict::Kind::sloping && !is_last_digits(verdict) ? hand_over()
                                                                                : restart();
    }
    if (verdict.kind == Verdict::Kind::sloping && ++stalls_ < relay_.size()) return hand_over();
    ending_ = explain_.judged(point_, verdict);
  }

  /// A variable that has all but reached a bound is put on it, if that costs nothing.
  void snap_to_bounds() {
    const Box& box = terrain_.box();
    if (!box.bounded()) return;
    const Vector near = 1e-12 * terrain_.travel();
    Vector x = ((point_.x - box.low).array() < near.array()).select(box.low, point_.x);
    x = ((box.high - x).array() < near.array()).select(box.high, x);
    if (x == point_.x) return;
    Point snapped = terrain_.evaluate(x, stepper_->need());
    if (snapped.usable() && !clearly_lower(point_, snapped)) point_ = std::move(snapped);
  }

  [[nodiscard]] bool is_last_digits(const Verdict& verdict) const {
    return verdict.remaining <= 4 * point_.noise;
  }

  void finish_at_limit() {
    const Verdict verdict = judge(terrain_, point_, Strictness::brief);
    remaining_ = verdict.remaining;
    constexpr double kSuspectGrowth = 1e12;
    const double drop = terrain_.drop_to(point_);
    const double first_value = point_.value + drop;
    if (verdict.is_minimum()) {
      ending_ = explain_.judged(point_, verdict);
    } else if (follows_recipe_ && -drop > 10 * (first_value - best_.value) &&
               -drop > std::abs(best_.value) && -drop > 10 * point_.noise) {
      ending_ = explain_.diverged(run_.iterations);
    } else if (!follows_recipe_ && terrain_.largest_growth(point_.x).second > kSuspectGrowth) {
      ending_ = explain_.ran_away(point_);
    } else {
      ending_ = explain_.out_of_steps(point_, verdict, pace());
    }
  }

  void finish_blown_up() {
    const bool falling =
        !follows_recipe_ ||
        (point_.value <= best_.value && reversals_ == 0 &&
         (terrain_.met_minus_infinity() || terrain_.largest_growth(point_.x).second > 1e50));
    ending_ = falling ? explain_.ran_away(point_) : explain_.diverged(run_.iterations + 1);
  }

  [[nodiscard]] Pace pace() const {
    if (ending_ && ending_->status == Status::diverged) return Pace::diverging;
    if (ending_ && ending_->status == Status::converged) return Pace::good;
    const double drop = terrain_.drop_to(point_);
    if (remaining_ > 0 && remaining_ <= 1e-4 * drop) return Pace::good;
    const bool climbed = clearly_lower(best_, point_);
    const bool zigzags = reversals_ >= std::clamp<std::int64_t>(run_.iterations, 1, 3);
    return zigzags || climbed ? Pace::oscillating : Pace::too_small;
  }

  Terrain terrain_;
  const Setting& setting_;
  const Plan& plan_;
  Explainer explain_;
  std::vector<Method> relay_;
  bool follows_recipe_;  ///< The steps are prescribed, so the value may rise.

  std::unique_ptr<Stepper> stepper_;
  Point point_;
  Point best_;
  Vector leg_start_;  ///< Where the present method took over.
  Run run_;
  std::optional<Ending> ending_;
  std::size_t leg_ = 0;
  std::size_t stalls_ = 0;
  std::int64_t steps_of_method_ = 0;
  std::int64_t settled_at_ = -1;
  std::int64_t reversals_ = 0;  ///< How many steps in a row have turned the gradient round.
  int rescues_ = 0;             ///< Better points that the verdict found.
  int softenings_left_ = 4;
  double remaining_ = kNaN;
};

}  // namespace

std::int64_t step_budget(const Plan& plan) {
  if (plan.steps) return *plan.steps;
  if (plan.batch) return 1000;
  return is_first_order(plan.method) && !plan.rate ? 50'000 : 10'000;
}

Run descend(Objective& objective, const Vector& start, const Setting& setting, const Plan& plan) {
  return Descent(objective, start, setting, plan).run();
}

Point descend_roughly(Objective& objective, const Vector& start, const Setting& setting,
                      std::int64_t steps, double tolerance) {
  Terrain terrain(objective, setting.box, start, setting.monitor);
  const auto stepper = make_stepper(terrain, {}, relay_for(objective.traits()).front());
  Point point = terrain.evaluate(start, stepper->need());
  if (!point.usable()) return point;
  terrain.visit(point);
  double last_gain = 0;
  for (std::int64_t step = 1; step <= steps && !setting.monitor.stopped(); ++step) {
    const double before = point.value;
    try {
      if (stepper->step(point) != StepOutcome::moved) break;
    } catch (const Stopped&) {
      break;
    }
    terrain.visit(point);
    const double gain = before - point.value;
    const double size = objective.traits().has_factor ? point.value : terrain.drop_to(point);
    if (gain <= tolerance * size && gain <= last_gain) break;
    last_gain = gain;
  }
  return point;
}

}  // namespace talweg
