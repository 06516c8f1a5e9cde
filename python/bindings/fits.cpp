// Fits of formulas and of Python functions, and predictions.
#include <numeric>

#include "fields.hpp"
#include "options.hpp"
#include "talweg/detail/curve_function.hpp"
#include "talweg/files.hpp"
#include "without_gil.hpp"

namespace talweg::python {
namespace {

/// The fields of the Curve in _problem.py.
using CurveArgument = std::tuple<Names, Names, std::string, bool, nb::handle, bool>;
/// The fields of the Problem there: a formula or a Curve, columns or else paths, and keywords.
using ProblemArgument = std::tuple<nb::handle, ColumnArguments, Names, nb::dict>;

detail::VectorFunction function_on_rows(nb::handle on_rows, bool is_sparse,
                                        std::span<const std::size_t> rows) {
  const nb::gil_scoped_acquire held;
  const nb::object pair = on_rows(to_numpy(rows));
  detail::VectorFunction function{
      [values = nb::cast<Function>(pair[0])](detail::Input x) { return call(values, x); }};
  if (pair[1].is_none()) return function;
  if (is_sparse) {
    function.sparse_jacobian = std::bind_front(sparse_jacobian_of, nb::cast<Linearise>(pair[1]));
    return function;
  }
  function.jacobian = [slopes = nb::cast<Function>(pair[1]), values_at = function.values](
                          detail::Input x, Numbers& jacobian) {
    Numbers values = values_at(x);
    jacobian = call(slopes, x);
    return values;
  };
  return function;
}

/// Refers to its argument.
struct Problem {
  explicit Problem(const ProblemArgument& argument) {
    const auto& [model, arrays, paths, keywords] = argument;
    columns = columns_from(arrays);
    files = files_from(paths, keywords);
    options = fit_options_from(keywords);
    if (nb::isinstance<nb::str>(model)) {
      formula = nb::cast<std::string>(model);
      return;
    }
    const auto [names, predictors, response, gives_residuals, on_rows, is_sparse] =
        nb::cast<CurveArgument>(model);
    function = {names,           predictors, response,
                gives_residuals, is_sparse,  std::bind_front(function_on_rows, on_rows, is_sparse)};
  }

  template <class Work>
  auto run(const Work& work, bool in_parts) {
    return interruptibly(options.solver,
                         runs_side_by_side(options.solver, function.has_value(), in_parts), work);
  }

  std::string formula;
  std::optional<detail::CurveFunction> function;
  Columns columns;
  Files files;
  FitOptions options;
};

/// `compiled` is the problem's formula, and null for a function.
FitResult fit_one(const ProblemArgument& argument, const CompiledFit* compiled) {
  Problem p(argument);
  const auto work = [&] {
    if (p.function) return detail::fit_function(*p.function, p.columns, p.options);
    return p.files.paths.empty() ? compiled->fit(p.columns, p.options)
                                 : compiled->fit(p.files, p.options);
  };
  return p.run(work, !p.options.by.empty() || p.options.profile);
}

std::string fit_figure(const FitResult& result, const ProblemArgument& argument,
                       const nb::dict& plot) {
  Problem p(argument);
  p.options.solver.plot = plot_options_from(plot);
  return to_json(interruptibly(p.options.solver, false, [&] {
    if (p.function) return detail::figure_of(result, *p.function, p.columns, p.options);
    return p.files.paths.empty() ? figure_of(result, p.columns, p.options)
                                 : figure_of(result, p.files, p.options);
  }));
}

/// It works on a copy, since another thread may be reading the result.
nb::tuple fitted_and_residuals(FitResult result, const ProblemArgument& argument) {
  Problem p(argument);
  interruptibly(p.options.solver, false, [&] {
    if (p.function) return detail::add_residuals(result, *p.function, p.columns, p.options);
    return p.files.paths.empty() ? add_residuals(result, p.columns, p.options)
                                 : add_residuals(result, p.files, p.options);
  });
  nb::list of_responses;
  for (const FittedResponse& response : result.responses)
    of_responses.append(
        nb::make_tuple(response.name, to_numpy(response.fitted), to_numpy(response.residuals)));
  return nb::make_tuple(to_numpy(result.fitted), to_numpy(result.residuals), of_responses,
                        to_numpy(result.leverage));
}

/// A list of words and an index into it for each series, since a string for each would take long.
template <class Enum>
nb::tuple coded(const std::vector<Enum>& values) {
  std::vector<std::string_view> words;
  std::vector<int> codes;
  for (const Enum value : values) {
    codes.push_back(static_cast<int>(value));
    while (std::ssize(words) <= codes.back())
      words.push_back(to_string(static_cast<Enum>(words.size())));
  }
  return nb::make_tuple(words, to_numpy(codes));
}

nb::dict fit_series(const ProblemArgument& argument, const std::string& response,
                    const Array& values, const std::map<std::string, Array>& starts) {
  Problem p(argument);
  ManySeries series{response, span_of(values)};
  for (const auto& [name, start] : starts) series.starts[name] = span_of(start);
  const auto work = [&] {
    return p.function ? detail::fit_many(*p.function, p.columns, series, p.options)
                      : fit_many(p.formula, p.columns, series, p.options);
  };
  const ManyFits fits = p.run(work, true);
  Numbers ends;
  for (const auto [low, high] : fits.profile_intervals) ends.insert(ends.end(), {low, high});
  nb::dict answer;
  answer["names"] = fits.names;
  answer["parameters"] = to_numpy(fits.parameters);
  answer["stderr"] = to_numpy(fits.standard_errors);
  answer["covariance"] = to_numpy(fits.covariances);
  answer["profile_intervals"] = to_numpy(ends);
  answer["undetermined"] = to_numpy(fits.undetermined);
  Numbers derived;
  for (const DerivedQuantity& quantity : fits.derived)
    derived.insert(derived.end(), {quantity.value, quantity.standard_error,
                                   quantity.profile_interval.low, quantity.profile_interval.high});
  answer["derived_names"] = fits.derived_names;
  answer["derived"] = to_numpy(derived);
  answer["rss"] = to_numpy(fits.rss);
  answer["status"] = coded(fits.statuses);
  answer["reason"] = coded(fits.reasons);
  answer["messages"] = fits.messages;
  return answer;
}

nb::tuple bands_of(const PredictedResponse& found) {
  return nb::make_tuple(to_numpy(found.predicted), to_numpy(found.confidence_low),
                        to_numpy(found.confidence_high), to_numpy(found.prediction_low),
                        to_numpy(found.prediction_high));
}

nb::tuple predict_with(const std::string& model, const ColumnArguments& columns, const Names& paths,
                       const nb::dict& keywords) {
  const Files files = files_from(paths, keywords);
  const PredictOptions options = predict_options_from(keywords);
  const Prediction found = without_gil([&] {
    try {
      const FittedModel parsed = parse_fitted_model(model);
      return paths.empty() ? predict(parsed, columns_from(columns), options)
                           : predict(parsed, files, options);
    } catch (const InputError& error) {
      throw InputError(error.message(options.option_namer));
    }
  });
  nb::dict responses;
  for (const PredictedResponse& response : found.responses)
    responses[response.name.c_str()] = bands_of(response);
  const SolvedPredictor& solved = found.solved;
  return nb::make_tuple(bands_of(found), responses,
                        nb::make_tuple(to_numpy(solved.values), to_numpy(solved.low),
                                       to_numpy(solved.high), solved.remarks));
}

double largest_finite_size(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

/// Whether a trace gives what its function did, up to rounding. One value may stand for all.
bool agree(std::span<const double> traced, std::span<const double> real) {
  // The two round differently, and terms may cancel.
  constexpr double kOfValue = 1e-8;
  constexpr double kOfLargest = 1e-11;
  if (real.size() != 1 && real.size() != traced.size()) return false;
  // Most rows agree without it, so it is found only for the first that does not.
  std::optional<double> largest;
  for (std::size_t row = 0; row < traced.size(); ++row) {
    const double value = real[real.size() == 1 ? 0 : row];
    if (!std::isfinite(value)) {
      if (std::isfinite(traced[row])) return false;
      continue;
    }
    const double excess = std::abs(traced[row] - value) - kOfValue * std::abs(value);
    if (excess <= 0) continue;
    if (!largest) largest = largest_finite_size(real);
    if (!(excess <= kOfLargest * *largest)) return false;
  }
  return true;
}

bool agrees_at(const CompiledFit& formula, const ColumnArguments& columns, const Names& names,
               const Numbers& point, const Array& real) {
  Values parameters;
  for (std::size_t i = 0; i < names.size(); ++i) parameters.emplace(names[i], point.at(i));
  return agree(formula.evaluate(columns_from(columns), parameters), span_of(real));
}

std::vector<std::size_t> places_of(const FitResult& result, const Names& names) {
  std::vector<std::size_t> places;
  for (const std::string& name : names)
    places.push_back(std::ranges::find(result.names, name) - result.names.begin());
  return places;
}

Numbers values_in_order(const FitResult& result, const Names& names) {
  Numbers values;
  for (const std::size_t i : places_of(result, names)) values.push_back(result.parameters.at(i));
  return values;
}

/// Or None. Unlike the result's own, it has numbers for undetermined parameters, as SciPy's has.
nb::object covariance_in_order(const FitResult& result, const Names& names) {
  const std::vector<Numbers>& root = result.model.curves.at(0).covariance_root;
  if (root.empty()) return nb::none();
  const std::vector<std::size_t> places = places_of(result, names);
  Numbers covariance;
  for (const std::size_t i : places) {
    for (const std::size_t j : places)
      covariance.push_back(
          std::inner_product(root.at(i).begin(), root.at(i).end(), root.at(j).begin(), 0.0));
  }
  return nb::ndarray<nb::numpy, double>(covariance.data(), {names.size(), names.size()})
      .cast(nb::rv_policy::copy);
}

}  // namespace

void bind_fits(nb::module_& module) {
  nb::class_<CompiledFit>(module, "CompiledFit")
      .def(nb::init<std::string>(), nb::call_guard<nb::gil_scoped_release>())
      .def("agrees_at", agrees_at);
  module.def("agree", [](const Array& traced, const Array& real) {
    return agree(span_of(traced), span_of(real));
  });
  module.def("all_finite", [](const Array& values) {
    return std::ranges::all_of(span_of(values), [](double value) { return std::isfinite(value); });
  });
  // The attributes are those that curve_fit needs, which spares it all the fields.
  nb::class_<FitResult, Result>(module, "FitResult")
      .def("fields", fields_of<FitResult>)
      .def("report", report_of<FitResult>)
      .def("model", [](const FitResult& result) { return to_json(result.model); })
      .def("table",
           [](const FitResult& result, const std::string& path) {
             return parameter_table(result, table_format_of(path));
           })
      .def_ro("message", &FitResult::message)
      .def_ro("undetermined", &FitResult::undetermined)
      .def_ro("rows_skipped", &FitResult::rows_skipped)
      .def_prop_ro("converged", [](const FitResult& result) { return result.converged(); })
      .def_prop_ro("evaluations", [](const FitResult& result) { return result.work.evaluations; })
      .def("values", values_in_order)
      .def("covariance", covariance_in_order);
  module.def("fit", fit_one, nb::arg("problem"), nb::arg("compiled") = nb::none());
  module.def("fit_figure", fit_figure);
  module.def("fitted_and_residuals", fitted_and_residuals);
  module.def("fit_many", fit_series);
  module.def("predict", predict_with);
  module.def("load", [](const std::string& path) { return to_json(load(path)); });
  module.def("parse_start", parse_start);
  module.def("write_file", write_file);
}

}  // namespace talweg::python
