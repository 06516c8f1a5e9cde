// Times a solver's descent to a given objective, for cases/lbfgs_large.py.
#pragma once

#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "lbfgs/functions.hpp"
#include "program.hpp"

namespace bench {

struct Descent {
  double (*function)(const double* x, double* gradient, std::size_t size) = nullptr;
  std::vector<double> x;  ///< The start; the solver leaves its answer here.
  double target = 0;      ///< The objective at which to stop.
  int pairs = 0;          ///< How many a peer should remember; 0 leaves its default.
  std::int64_t evaluations = 0;

  double evaluate(const double* point, double* gradient) {
    ++evaluations;
    return function(point, gradient, x.size());
  }
};

inline Descent read_descent(const Json& job) {
  Descent descent;
  descent.x.resize(job.at("size").get<std::size_t>());
  descent.target = job.at("target");
  descent.pairs = job.value("pairs", 0);
  const std::string name = job.at("function");
  if (name == "rosenbrock") {
    descent.function = rosenbrock;
    for (std::size_t i = 0; i < descent.x.size(); ++i) descent.x[i] = i % 2 == 0 ? -1.2 : 1;
  } else if (name == "chain") {
    descent.function = chain;
    std::mt19937 random(1);
    for (double& value : descent.x) value = std::uniform_real_distribution<double>(0, 2)(random);
  } else {
    throw std::invalid_argument("no function " + name);
  }
  return descent;
}

/// Returns the exit code.
inline int answer_descent_job(void (*solve)(Descent&)) {
  return answer_job([&](const Json& job) -> Json {
    Descent descent = read_descent(job);
    const double seconds = seconds_of([&] { solve(descent); });
    std::vector<double> gradient(descent.x.size());
    const double objective = descent.function(descent.x.data(), gradient.data(), gradient.size());
    return {{"seconds", seconds}, {"objective", objective}, {"evaluations", descent.evaluations}};
  });
}

}  // namespace bench
