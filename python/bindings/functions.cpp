// The calls that take a Python function. It runs with the GIL, and the solver around it without.
#include <numeric>

#include "convert.hpp"
#include "kernel/row_sums.hpp"
#include "solve/covariance.hpp"
#include "solve/objective.hpp"
#include "weighting.hpp"

namespace talweg::python {
namespace {

using detail::Input;
using Numbers = std::vector<double>;

Numbers call(nb::handle function, Input x) {
  const nb::gil_scoped_acquire held;
  const auto values = nb::cast<Array>(function(to_numpy(x)));
  return {values.data(), values.data() + values.size()};
}

/// `gradient` may be None. Both must return arrays of float64.
detail::ScalarFunction scalar_from(nb::handle value, nb::handle gradient) {
  detail::ScalarFunction function{[value](Input x) {
    const Numbers result = call(value, x);
    if (result.size() != 1) throw InputError("the function must return one number");
    return result[0];
  }};
  if (gradient.is_none()) return function;
  function.gradient = [gradient, value_at = function.value](Input x, std::span<double> slopes) {
    const double result = value_at(x);
    const Numbers found = call(gradient, x);
    if (found.size() != slopes.size())
      throw InputError("the gradient must have one number for each variable");
    std::copy(found.begin(), found.end(), slopes.begin());
    return result;
  };
  return function;
}

/// `jacobian` may be None, and returns the transposed matrix.
detail::VectorFunction residuals_from(nb::handle residuals, nb::handle jacobian,
                                      const Weighting& weighting) {
  detail::VectorFunction function{[residuals, &weighting](Input x) {
    Vector values = to_vector(call(residuals, x));
    Matrix none;
    weighting.apply(values, none);
    return to_std(values);
  }};
  if (jacobian.is_none()) return function;
  function.jacobian = [residuals, jacobian, &weighting](Input x, Numbers& cells) {
    Vector values = to_vector(call(residuals, x));
    cells = call(jacobian, x);
    if (cells.size() != values.size() * x.size())
      throw InputError(
          "the Jacobian must have a row for each point and a column for each parameter");
    Matrix slopes = Eigen::Map<Matrix>(cells.data(), values.size(), std::ssize(x));
    weighting.apply(values, slopes);
    cells.assign(slopes.data(), slopes.data() + slopes.size());
    return to_std(values);
  };
  return function;
}

Options options_within(const Words& words, const Numbers& lower, const Numbers& upper,
                       nb::handle callback) {
  Options options = arguments_from(cli::Command::minimize, words, callback).fit.solver;
  options.lower = lower;
  options.upper = upper;
  return options;
}

auto minimize_python(nb::handle value, nb::handle gradient, const Numbers& start,
                     const Numbers& lower, const Numbers& upper, const Words& words,
                     nb::handle callback) {
  const Options options = options_within(words, lower, upper, callback);
  const detail::ScalarFunction function = scalar_from(value, gradient);
  return without_gil([&] { return texts_of(detail::minimize_function(function, start, options)); });
}

auto solve_squares(nb::handle residuals, nb::handle jacobian, const Weighting& weighting,
                   const Numbers& start, const Numbers& lower, const Numbers& upper,
                   const Words& words, nb::handle callback) {
  const Options options = options_within(words, lower, upper, callback);
  const detail::VectorFunction function = residuals_from(residuals, jacobian, weighting);
  return without_gil(
      [&] { return texts_of<Result>(detail::minimize_squares(function, start, options)); });
}

/// The covariance as SciPy forms it, over all parameters whether or not they are on a bound.
nb::dict linearise(nb::handle residuals, nb::handle jacobian, const Weighting& weighting,
                   const Numbers& x, const Numbers& lower, const Numbers& upper, bool absolute) {
  const detail::VectorFunction function = residuals_from(residuals, jacobian, weighting);
  const detail::Slopes found =
      detail::jacobian_of(function, x,
                          {.scheme = function.jacobian ? Scheme::exact : Scheme::central,
                           .lower = lower,
                           .upper = upper});
  const Index size = std::ssize(x);
  const Index rows = std::ssize(found.values);
  Matrix factor = Matrix::Zero(size, size);
  merge_factors(factor, Eigen::Map<const Matrix>(found.slopes.data(), rows, size));
  if (!factor.allFinite()) factor.setZero();
  std::vector<Index> all(x.size());
  std::iota(all.begin(), all.end(), 0);
  const InverseInformation inverse =
      invert_information(factor, all, function.jacobian ? kExactResolution : kEstimatedResolution);
  const double rss = to_vector(found.values).squaredNorm();
  Matrix covariance = inverse.root * inverse.root.transpose();
  if (!absolute) covariance *= rows > size ? rss / static_cast<double>(rows - size) : kNaN;

  nb::dict answer;
  answer["covariance"] = to_numpy({covariance.data(), x.size() * x.size()});
  answer["undetermined"] =
      std::vector<int>(inverse.undetermined.begin(), inverse.undetermined.end());
  answer["residuals"] = to_numpy(found.values);
  answer["rss"] = rss;
  return answer;
}

/// Column by column.
nb::object differences(nb::handle function, const Numbers& x, const Words& words) {
  const cli::Arguments arguments = arguments_from(cli::Command::diff, words);
  if (arguments.order == DiffOrder::hessian)
    return to_numpy(detail::hessian_of(scalar_from(function, nb::none()), x, arguments.diff));
  return to_numpy(
      detail::jacobian_of({[function](Input at) { return call(function, at); }}, x, arguments.diff)
          .slopes);
}

}  // namespace

void bind_functions(nb::module_& module) {
  const auto required = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<Weighting>(module, "Weighting")
      .def("__init__",
           [](Weighting* self, const Array& sigma, const std::string& loss, double scale) {
             new (self) Weighting(span_of(sigma), sigma.ndim() == 2, loss, scale);
           });
  module.def("minimize_function", minimize_python, required, optional, required, required, required,
             required, optional);
  module.def("least_squares", solve_squares, required, optional, required, required, required,
             required, required, optional);
  module.def("linearise", linearise, required, optional, required, required, required, required,
             required);
  module.def("differences", differences);
}

}  // namespace talweg::python
