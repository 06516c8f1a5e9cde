#include "talweg/shapes.hpp"

#include <array>

namespace talweg {

// Saved models call these by name, so a definition must keep its values.
std::span<const NamedShape> named_shapes() {
  static constexpr auto kShapes = std::to_array<NamedShape>({
      {"Peaks", "The normal curve; its full width at half height is 2.3548*sigma",
       "gaussian(x, area, center, sigma) = area/(sigma*sqrt(2*pi))*exp(-((x - center)/sigma)^2/2)"},
      {"Peaks", "Gamma is the half width at half height",
       "lorentzian(x, area, center, gamma) = area/(pi*gamma)/(1 + ((x - center)/gamma)^2)"},
      {"Peaks", "A Gaussian convolved with a Lorentzian",
       "voigt(x, area, center, sigma, gamma) = area/(sigma*sqrt(2*pi))"
       "*faddeeva_re((x - center)/(sigma*sqrt(2)), gamma/(sigma*sqrt(2)))"},
      {"Peaks", "A Lorentzian's share and a Gaussian's, of one full width at half height",
       "pseudo_voigt(x, area, center, fwhm, share) = area*(share*lorentzian(x, 1, center, fwhm/2)"
       " + (1 - share)*gaussian(x, 1, center, fwhm/sqrt(8*log(2))))"},
      {"Peaks", "The exponentially modified Gaussian, whose tail has the time constant tau",
       "emg(x, area, center, sigma, tau) = area/(2*tau)*exp((sigma/tau)^2/2 - (x - center)/tau"
       " + logerfc((sigma/tau - (x - center)/sigma)/sqrt(2)))"},

      {"Dose and response", "The four-parameter logistic; it is half way at the dose ec50",
       "hill(dose, bottom, top, ec50, slope) = bottom + (top - bottom)/(1 + (ec50/dose)^slope)"},
      {"Dose and response", "The five-parameter logistic; it too is half way at ec50",
       "hill5(dose, bottom, top, ec50, slope, asymmetry) = bottom"
       " + (top - bottom)/(1 + (2^(1/asymmetry) - 1)*(ec50/dose)^slope)^asymmetry"},
      {"Dose and response", "A smooth step, as on the logarithm of a dose",
       "boltzmann(x, bottom, top, center, width) = bottom"
       " + (top - bottom)*sigmoid((x - center)/width)"},
      {"Dose and response", "An enzyme's rate, or binding to one site",
       "michaelis_menten(x, vmax, km) = vmax*x/(km + x)"},

      {"Growth", "Steepest at the midpoint, where it is half the capacity",
       "logistic_growth(t, capacity, rate, midpoint) = capacity*sigmoid(rate*(t - midpoint))"},
      {"Growth", "Steepest at the inflection, where it is 37% of the capacity",
       "gompertz(t, capacity, rate, inflection) = capacity*exp(-exp(-rate*(t - inflection)))"},
      {"Growth", "Logistic for a shape of 1, and Gompertz's as the shape nears 0",
       "richards(t, capacity, rate, inflection, shape) = capacity"
       "/(1 + shape*exp(-rate*(t - inflection)))^(1/shape)"},
      {"Growth", "From zero to a plateau",
       "saturation(t, plateau, tau) = plateau*(1 - exp(-t/tau))"},

      {"Decay", "The half-life is log(2)*tau", "decay(t, amplitude, tau) = amplitude*exp(-t/tau)"},
      {"Decay", "Kohlrausch's, for a spread of lifetimes",
       "stretched_decay(t, amplitude, tau, beta) = amplitude*exp(-(t/tau)^beta)"},
      {"Decay", "The frequency is in cycles, and the phase in radians",
       "damped_sine(t, amplitude, tau, frequency, phase) = amplitude*exp(-t/tau)"
       "*sin(2*pi*frequency*t + phase)"},
      {"Decay", "What is absorbed at the rate ka and removed at the rate ke",
       "bateman(t, amount, ka, ke) = amount*ka/(ka - ke)*(exp(-ke*t) - exp(-ka*t))"},
  });
  return kShapes;
}

}  // namespace talweg
