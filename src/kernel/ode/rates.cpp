#include "kernel/ode/rates.hpp"

#include <algorithm>

namespace talweg {
namespace {

/// The floor of NaN is a mode like any other.
bool is_same_mode(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

Rates::Rates(const CompiledSystem& system)
    : system_(system),
      width_(system.sensitivities.width()),
      rates_(system.rates),
      slopes_(system.jacobian),
      initial_(system.initial),
      switches_(system.switches),
      others_(system.other_count()) {
  if (system.jump) jump_.emplace(*system.jump);
}

double Rates::begin(std::span<const double> inputs, Augmented& initial) {
  for (SensitiveFunction::Runner* runner : {&rates_, &slopes_, &initial_, &switches_})
    runner->set_inputs(inputs);
  if (jump_) jump_->set_inputs(inputs);
  initial.resize(size() + width_);
  initial_.evaluate(nullptr, others_, initial.data());
  const double time = initial[size()];
  initial.resize(size());
  // Each reads only earlier ones, so each round settles one more at least.
  std::ranges::fill(modes(), 0);
  while (due_switch(time, initial)) std::ranges::copy(due_modes(initial), modes().begin());
  return time;
}

const Matrix& Rates::jacobian(double time, const Augmented& y) {
  others_[0] = time;
  slopes_.run(y.data(), width_, others_);
  const auto count = static_cast<Index>(system_.state_count);
  jacobian_.setZero(count, count);
  slopes_.for_each_slope([this](Index i, Index j, double slope) {
    if (std::isfinite(slope)) jacobian_(i, j) = slope;
  });
  return jacobian_;
}

std::vector<double> Rates::due_modes(const Augmented& y) {
  switches_.run(y.data(), width_, others_);
  std::vector<double> due(system_.switch_count);
  for (std::size_t k = 0; k < due.size(); ++k) due[k] = switches_.value(k);
  return due;
}

std::optional<std::size_t> Rates::due_switch(double time, const Augmented& y) {
  others_[0] = time;
  switches_.run(y.data(), width_, others_);
  for (std::size_t k = 0; k < system_.switch_count; ++k) {
    if (!is_same_mode(switches_.value(k), modes()[k])) return k;
  }
  return std::nullopt;
}

double Rates::change_of_level(std::size_t number, double time, const Augmented& y, double length) {
  Augmented ahead(y.size());
  evaluate(time, y.data(), ahead.data());
  for (std::size_t i = 0; i < y.size(); ++i) ahead[i] = y[i] + length * ahead[i];
  due_switch(time, y);
  const double before = level(number);
  due_switch(time + length, ahead);
  return level(number) - before;
}

void Rates::pass_switch(std::size_t number, double time, Augmented& y) {
  const std::size_t count = system_.switch_count;
  others_[0] = time;
  std::vector<double> of_jump = others_;
  std::vector<double> due = due_modes(y);
  of_jump[1 + 2 * count] = static_cast<double>(number);
  of_jump[2 + 2 * count] = level(number);

  // Another that is due by itself at this instant has a jump of its own.
  modes()[number] = due[number];
  for (bool has_changed = true; has_changed;) {
    const std::vector<double> before = std::exchange(due, due_modes(y));
    has_changed = false;
    for (std::size_t k = number + 1; k < count; ++k) {
      if (is_same_mode(due[k], before[k])) continue;
      modes()[k] = due[k];
      has_changed = true;
    }
  }
  if (!jump_) return;
  std::ranges::copy(modes(), &of_jump[1 + count]);
  Augmented after(y.size());
  jump_->evaluate(y.data(), of_jump, after.data());
  y = std::move(after);
}

}  // namespace talweg
