#include "solve/solve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {

void check_options(const Options& options, const Objective::Traits& traits) {
  if (options.method == Method::lm && !traits.has_factor) {
    throw InputError("--method lm is for fits; to minimise a function, use newton or lbfgs");
  }
  if (options.rate && !(*options.rate > 0 && std::isfinite(*options.rate))) {
    throw InputError(fmt::format("--rate must be a positive number, not {}", *options.rate));
  }
  if (options.steps && *options.steps < 0) throw InputError("--steps cannot be negative");
}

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
  // A rate or a batch size alone asks for gradient descent.
  const bool implies_gd = options.method == Method::automatic && (options.rate || options.batch);
  return {.method = implies_gd ? Method::gd : options.method,
          .rate = options.rate,
          .momentum = options.momentum,
          .schedule = options.schedule,
          .steps = options.steps,
          .batch = options.batch,
          .seed = options.seed,
          .history = options.history};
}

Result result_from(Run run, const Setting& setting) {
  Result result{std::move(run)};
  result.names.assign(setting.names.begin(), setting.names.end());
  const Vector x = to_vector(result.parameters);
  for (Index i = 0; i < setting.box.low.size(); ++i) {
    if (setting.box.touches(x, i)) result.at_bound.push_back(setting.names[i]);
  }
  return result;
}

Result solve(const ObjectiveFactory& make_objective, const Vector& start, const Setting& setting,
             const Options& options) {
  return result_from(descend(*make_objective(), start, setting, plan_from(options)), setting);
}

double Result::operator[](std::string_view name) const {
  return parameters[NameIndex(names).at(name, "the index")];
}

}  // namespace talweg
