// Minima and derivatives, of formulas and of Python functions.
#include "options.hpp"
#include "talweg/detail/callable.hpp"
#include "talweg/diff.hpp"
#include "talweg/minimize.hpp"
#include "without_gil.hpp"

namespace talweg::python {
namespace {

using detail::Input;

detail::ScalarFunction scalar_from(const Function& value, const Function& gradient = {}) {
  detail::ScalarFunction function{[&value](Input x) {
    const Numbers result = call(value, x);
    if (result.size() != 1) throw InputError("the function must return one number");
    return result[0];
  }};
  if (!gradient) return function;
  function.gradient = [&gradient, value_at = function.value](Input x, std::span<double> slopes) {
    const double result = value_at(x);
    const Numbers found = call(gradient, x);
    if (found.size() != slopes.size())
      throw InputError("the gradient must have one number for each variable");
    std::copy(found.begin(), found.end(), slopes.begin());
    return result;
  };
  return function;
}

Result minimize_formula(const std::string& formula, const nb::dict& keywords) {
  FitOptions options = fit_options_from(keywords);
  return interruptibly(options.solver, runs_side_by_side(options.solver, false),
                       [&] { return minimize(formula, options.start, options.solver); });
}

Result minimize_function(const Function& value, const Function& gradient, const Numbers& start,
                         const nb::dict& keywords) {
  Options options = solver_options_from(keywords);
  return interruptibly(options, runs_side_by_side(options, true), [&] {
    return detail::minimize_function(scalar_from(value, gradient), start, options);
  });
}

/// `objective` is the formula or the function.
std::string descent_figure(const Result& result, nb::handle objective, const nb::dict& keywords) {
  const Options options = solver_options_from(keywords);
  if (nb::isinstance<nb::str>(objective)) {
    const auto formula = nb::cast<std::string>(objective);
    return without_gil([&] { return to_json(figure_of(result, formula, options)); });
  }
  const auto value = nb::cast<Function>(objective);
  return without_gil(
      [&] { return to_json(detail::figure_of(result, scalar_from(value), options)); });
}

std::string diff_formula(const std::string& formula, const Values& at, bool hessian,
                         const nb::dict& keywords) {
  const DiffOptions options = diff_options_from(keywords);
  const DiffOrder order = hessian ? DiffOrder::hessian : DiffOrder::gradient;
  return without_gil([&] { return to_json(diff(formula, at, options, order)); });
}

/// Column by column.
nb::object differences(const Function& function, const Numbers& x, bool hessian,
                       const nb::dict& keywords) {
  const DiffOptions options = diff_options_from(keywords);
  if (hessian) return to_numpy(detail::hessian_of(scalar_from(function), x, options));
  return to_numpy(
      detail::jacobian_of({[&](Input at) { return call(function, at); }}, x, options).slopes);
}

}  // namespace

void bind_minima(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def("json", nb::overload_cast<const Result&>(to_json))
      .def("report", report_of<Result>)
      .def("history", history_csv);
  module.def("minimize", minimize_formula);
  module.def("minimize_function", minimize_function, nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  module.def("descent_figure", descent_figure);
  module.def("diff", diff_formula);
  module.def("differences", differences);
}

}  // namespace talweg::python
