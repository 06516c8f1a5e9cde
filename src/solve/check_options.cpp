#include <fmt/format.h>

#include <algorithm>

#include "solve/compare.hpp"
#include "solve/solve.hpp"

namespace talweg {
namespace {

void check_numbers(const Options& options) {
  std::vector<double> rates = options.compare.rates;
  if (options.rate) rates.push_back(*options.rate);
  for (const double rate : rates) {
    if (!(rate > 0 && std::isfinite(rate))) {
      throw InputError(fmt::format("--rate must be a positive number, not {}", rate));
    }
  }
  if (options.momentum && !(*options.momentum >= 0 && *options.momentum < 1)) {
    throw InputError(
        fmt::format("--momentum must be at least 0 and under 1, not {}", *options.momentum));
  }
  if (options.steps && *options.steps < 0) throw InputError("--steps cannot be negative");
  if (options.batch && *options.batch < 1) throw InputError("--batch must be 1 or more");
}

bool has_rate(const Options& options) {
  return options.rate || !options.compare.rates.empty() || options.compare.scan_rates;
}

}  // namespace

std::vector<Method> methods_of(const Options& options) {
  if (!options.compare.methods.empty()) return options.compare.methods;
  if (options.method != Method::automatic) return {options.method};
  if (options.momentum) return {Method::momentum};
  return {has_rate(options) || options.batch ? Method::gd : Method::automatic};
}

bool shows_descent(const Options& options) {
  return methods_of(options).front() != Method::automatic || is_comparison(options.compare);
}

void refuse_unnamed_bounds(const Options& options) {
  if (options.lower.empty() && options.upper.empty()) return;
  throw InputError(
      "the variables of a formula are bounded by name, with bounds and not lower and upper");
}

void check_options(const Options& options, const Objective::Traits& traits) {
  check_numbers(options);
  const std::vector<Method> methods = methods_of(options);
  const auto uses = [&](Method method) {
    return std::count(methods.begin(), methods.end(), method) > 0;
  };
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw InputError(message);
  };
  const bool first_order = std::any_of(methods.begin(), methods.end(), is_first_order);

  refuse_if(uses(Method::lm) && !traits.has_factor,
            "--method lm is for fits; to minimise a function, use newton or lbfgs");
  refuse_if(options.batch && !traits.has_factor, "--batch is for fits, which have rows to sample");
  refuse_if((has_rate(options) || options.batch) && !first_order,
            "--rate and --batch are for the methods gd, momentum, nesterov and adam");
  refuse_if(
      options.momentum && !uses(Method::momentum) && !uses(Method::nesterov) && !uses(Method::adam),
      "--momentum is for the methods momentum, nesterov and adam");
  refuse_if(options.schedule != Schedule::constant && !has_rate(options),
            "--schedule needs a --rate to vary");
  refuse_if(options.global && is_comparison(options.compare),
            "--global cannot be combined with a list of methods or rates");
  if ((uses(Method::newton) || uses(Method::lm)) && traits.size > kMostDenseVariables) {
    throw InputError(
        fmt::format("newton and lm are limited to {} unknowns, and there are {}; use lbfgs",
                    kMostDenseVariables, traits.size));
  }
}

}  // namespace talweg
