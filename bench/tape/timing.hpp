// Times a tool's gradient, and the plain function, for cases/tape_gradient.py.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "program.hpp"
#include "tape/functions.hpp"

namespace bench {

/// The time of each of `repeats` calls, after one that is not timed.
template <class Call>
std::vector<double> time_calls(std::size_t repeats, const Call& call) {
  call();
  std::vector<double> seconds(repeats);
  for (double& elapsed : seconds) elapsed = seconds_of(call);
  return seconds;
}

template <class Function, class Tool>
Json time_gradient(const Function& f, const Tool& tool, std::size_t repeats) {
  // Volatile, so that the compiler can neither drop the plain calls nor merge them.
  const std::vector<double>* volatile point = &f.point;
  volatile double value = 0;
  const auto plain_seconds = time_calls(repeats, [&] { value = f(*point); });
  std::vector<double> gradient;
  const auto seconds = time_calls(repeats, [&] { gradient = tool(f, f.point); });
  return {{"plain_seconds", plain_seconds}, {"seconds", seconds}, {"gradient", gradient}};
}

/// `tool(f, x)` records f at x afresh, and returns the gradient.
template <class Tool>
Json run_tape_job(const Json& job, const Tool& tool) {
  const std::string name = job.at("function");
  const std::size_t repeats = job.at("repeats");
  if (name == "rosenbrock") return time_gradient(Rosenbrock(), tool, repeats);
  if (name == "logistic") return time_gradient(Logistic(), tool, repeats);
  if (name == "network") return time_gradient(Network(), tool, repeats);
  throw std::invalid_argument("no function " + name);
}

}  // namespace bench
