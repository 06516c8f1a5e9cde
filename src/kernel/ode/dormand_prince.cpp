#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include "kernel/ode/ode_stepper.hpp"

namespace talweg {
namespace {

class DormandPrince final : public OdeStepper {
 public:
  DormandPrince(Rates& rates, const ErrorScales& scales)
      : rates_(rates),
        scales_(scales),
        first_rates_(rates.size()),
        last_rates_(rates.size()),
        error_(rates.size()) {}

  [[nodiscard]] int error_order() const override { return 5; }
  [[nodiscard]] int cost() const override { return 1; }

  void restart(double time, const Augmented& y) override {
    rates_.evaluate(time, y.data(), first_rates_.data());
  }

  double attempt(double time, double length, const Augmented& from, Augmented& to) override {
    const auto system = [this](const Augmented& y, Augmented& rates, double at) {
      rates_.evaluate(at, y.data(), rates.data());
    };
    begin_ = time;
    end_ = time + length;
    method_.do_step(system, from, first_rates_, time, to, last_rates_, length, error_);
    return scales_.norm(error_.data(), from.data(), to.data());
  }

  void interpolate(double time, const Augmented& from, const Augmented& to,
                   Augmented& y) const override {
    method_.calc_state(time, y, from, first_rates_, begin_, to, last_rates_, end_);
  }

  void accept() override { first_rates_.swap(last_rates_); }

 private:
  Rates& rates_;
  const ErrorScales& scales_;
  boost::numeric::odeint::runge_kutta_dopri5<Augmented> method_;
  Augmented first_rates_;
  Augmented last_rates_;
  Augmented error_;
  double begin_ = 0;
  double end_ = 0;
};

}  // namespace

std::unique_ptr<OdeStepper> make_dormand_prince(Rates& rates, const ErrorScales& scales) {
  return std::make_unique<DormandPrince>(rates, scales);
}

}  // namespace talweg
