#include "solve/solve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solve/compare.hpp"
#include "solve/global.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {

namespace {

/// Newton's long steps can end on a plateau, or hard against a kink. L-BFGS then gets its own turn
/// from the start, since it takes another path.
Run descend_twice_if_needed(Objective& objective, const Vector& start, const Setting& setting,
                            Plan plan) {
  Run first = descend(objective, start, setting, plan);
  const bool began_with_newton = plan.method == Method::automatic &&
                                 objective.traits().has_hessian && !objective.traits().has_factor &&
                                 start.size() <= kDenseVariables;
  const bool final =
      first.converged() || first.status == Status::interrupted || std::isnan(first.objective);
  if (!began_with_newton || final || plan.steps) return first;
  plan.method = Method::lbfgs;
  Run second = descend(objective, start, setting, plan);
  Run& better = second.converged() && second.objective < first.objective ? second : first;
  better.work = objective.work();
  return std::move(better);
}

}  // namespace

Box make_box(const Bounds& bounds, std::span<const std::string> names, const PartialStart& start) {
  if (bounds.empty()) return {};
  Box box = Box::everywhere(std::ssize(names));
  const NameIndex index(names);
  for (const auto& [name, interval] : bounds) {
    const auto i = static_cast<Index>(index.at(name, "--bounds"));
    const auto [low, high] = interval;
    if (!(low <= high) || low == kInfinity || high == -kInfinity) {
      throw InputError(fmt::format("--bounds leaves {} no value: it runs from {} to {}",
                                   quoted_text(name), low, high));
    }
    if (const auto value = start[i]; value && (*value < low || *value > high)) {
      throw InputError(fmt::format("{} starts at {}, outside its bounds {}:{}", quoted_text(name),
                                   *value, low, high));
    }
    box.low(i) = low;
    box.high(i) = high;
  }
  return box;
}

Box make_box(std::span<const double> lower, std::span<const double> upper,
             std::span<const double> start) {
  if (lower.empty() && upper.empty()) return {};
  const auto side = [&](std::span<const double> given, double open) -> Vector {
    if (given.size() == start.size()) return to_vector(given);
    if (given.size() > 1)
      throw InputError(
          fmt::format("there are {} bounds for {} variables", given.size(), start.size()));
    return Vector::Constant(std::ssize(start), given.empty() ? open : given[0]);
  };
  Box box{side(lower, -kInfinity), side(upper, kInfinity)};
  for (Index i = 0; i < box.low.size(); ++i) {
    if (!(box.low(i) <= start[i] && start[i] <= box.high(i))) {
      throw InputError(fmt::format("x[{}] is {}, outside its bounds {}:{}", i, start[i], box.low(i),
                                   box.high(i)));
    }
  }
  return box;
}

Vector guess_start(Objective& objective, const PartialStart& start, const Box& box, Random random) {
  constexpr int kMostGuesses = 200;
  const bool complete = std::find(start.begin(), start.end(), std::nullopt) == start.end();
  Vector x(start.size());
  for (int guess = 0; guess < kMostGuesses; ++guess) {
    // The first guess is near 1; later ones spread over both signs and more and more decades.
    const double spread = std::pow(10, guess / 16.0);
    for (Index i = 0; i < x.size(); ++i) {
      const double size = random.uniform(0.5, 1.5) * random.log_uniform(1 / spread, spread);
      const double low = box.low_of(i);
      const double high = box.high_of(i);
      x(i) = guess == 0 ? size : random.sign() * size;
      if (std::isfinite(high - low)) {
        x(i) = random.uniform(low, high);
      } else if (x(i) <= low) {
        x(i) = low + size * std::max(1.0, std::abs(low));
      } else if (x(i) >= high) {
        x(i) = high - size * std::max(1.0, std::abs(high));
      }
      x(i) = start[i].value_or(x(i));
    }
    if (complete || objective.evaluate(x, Need::gradient).usable()) break;
  }
  return x;
}

Plan plan_from(const Options& options) {
  return {.method = methods_of(options).front(),
          .rate = options.rate,
          .momentum = options.momentum,
          .schedule = options.schedule,
          .steps = options.steps,
          .batch = options.batch,
          .seed = options.seed,
          .history = options.history || (options.figure && shows_descent(options))};
}

Result result_from(Run run, const Setting& setting) {
  Result result{std::move(run)};
  result.names.assign(setting.names.begin(), setting.names.end());
  if (!setting.box.bounded()) return result;
  const Vector x = to_vector(result.parameters);
  for (Index i = 0; i < setting.box.low.size(); ++i) {
    if (setting.box.touches(x, i))
      result.at_bound.push_back(setting.names.empty() ? fmt::format("x[{}]", i) : setting.names[i]);
  }
  return result;
}

Result solve(const ObjectiveFactory& make_objective, const Vector& start, const Setting& setting,
             const Options& options) {
  Result result;
  if (options.global) {
    result = search_globally(make_objective, start, setting, options);
  } else if (is_comparison(options.compare)) {
    result = compare(make_objective, start, setting, options);
  } else {
    result = result_from(
        descend_twice_if_needed(*make_objective(), start, setting, plan_from(options)), setting);
  }
  setting.monitor.mark_if_stopped(result);
  return result;
}

double Result::operator[](std::string_view name) const {
  return parameters[NameIndex(names).at(name, "the index")];
}

}  // namespace talweg
