// The functions to differentiate, each written once for any type of number.
#pragma once

#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

namespace bench {

inline std::vector<double> uniform_values(std::size_t count, double reach, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-reach, reach);
  std::vector<double> values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

/// Many variables, and only cheap operations.
struct Rosenbrock {
  std::vector<double> point = uniform_values(100'000, 2, 1);

  template <class T>
  T operator()(const std::vector<T>& x) const {
    T sum = 0.0;
    for (std::size_t i = 0; i < x.size(); i += 2) {
      const T valley = x[i + 1] - x[i] * x[i];
      const T offset = 1.0 - x[i];
      sum += 100.0 * valley * valley + offset * offset;
    }
    return sum;
  }
};

/// The negative log-likelihood of a logistic regression: mostly weights times constants.
struct Logistic {
  static constexpr std::size_t kRows = 10'000;
  static constexpr std::size_t kFeatures = 20;
  std::vector<double> point = uniform_values(kFeatures, 1, 1);
  std::vector<double> features = uniform_values(kRows * kFeatures, 1, 2);
  std::vector<double> labels = uniform_values(kRows, 1, 3);  ///< The sign is the class.

  template <class T>
  T operator()(const std::vector<T>& weights) const {
    using std::exp, std::log;
    T sum = 0.0;
    for (std::size_t row = 0; row < kRows; ++row) {
      T logit = 0.0;
      for (std::size_t j = 0; j < kFeatures; ++j)
        logit += weights[j] * features[row * kFeatures + j];
      sum += log(1.0 + exp(std::copysign(1.0, -labels[row]) * logit));
    }
    return sum;
  }
};

/// The squared error of a network with two hidden tanh layers.
struct Network {
  static constexpr std::size_t kRows = 256;
  static constexpr std::size_t kInputs = 8;
  static constexpr std::size_t kWidth = 16;
  std::vector<double> point =
      uniform_values((kInputs + 1) * kWidth + (kWidth + 1) * kWidth + kWidth + 1, 0.5, 1);
  std::vector<double> inputs = uniform_values(kRows * kInputs, 1, 2);
  std::vector<double> targets = uniform_values(kRows, 1, 3);

  /// Takes a bias and `count` weights from `next`.
  template <class T, class Input>
  static T neuron(const T*& next, const Input* input, std::size_t count) {
    T sum = *next++;
    for (std::size_t j = 0; j < count; ++j) sum += *next++ * input[j];
    return sum;
  }

  template <class T>
  T operator()(const std::vector<T>& weights) const {
    using std::tanh;
    std::vector<T> first(kWidth);
    std::vector<T> second(kWidth);
    T sum = 0.0;
    for (std::size_t row = 0; row < kRows; ++row) {
      const T* next = weights.data();
      for (T& unit : first) unit = tanh(neuron(next, &inputs[row * kInputs], kInputs));
      for (T& unit : second) unit = tanh(neuron(next, first.data(), kWidth));
      const T error = neuron(next, second.data(), kWidth) - targets[row];
      sum += error * error;
    }
    return sum;
  }
};

}  // namespace bench
