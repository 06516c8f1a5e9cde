// The calls that take a formula.
#include <numeric>

#include "convert.hpp"
#include "talweg/many.hpp"

namespace talweg::python {
namespace {

using cli::Command;
using ColumnArguments = std::vector<ColumnArgument>;
using Paths = std::vector<std::string>;

auto fit_formula(const std::string& formula, const ColumnArguments& columns, const Paths& paths,
                 const Words& words, nb::handle callback) {
  cli::Arguments arguments = arguments_from(Command::fit, words, callback);
  arguments.data.paths = paths;
  return without_gil([&] {
    const FitResult result = paths.empty() ? fit(formula, columns_from(columns), arguments.fit)
                                           : fit(formula, arguments.data, arguments.fit);
    auto texts = texts_of(result);
    texts["model"] = to_json(result.model);
    return texts;
  });
}

/// What curve_fit needs, without the cost of writing a report.
nb::dict fit_curve(const std::string& formula, const ColumnArguments& columns, const Words& words) {
  const cli::Arguments arguments = arguments_from(Command::fit, words);
  const FitResult result =
      without_gil([&] { return fit(formula, columns_from(columns), arguments.fit); });
  const auto& root = result.model.curves[0].covariance_root;
  std::vector<double> covariance;
  for (const std::vector<double>& a : root) {
    for (const std::vector<double>& b : root)
      covariance.push_back(std::inner_product(a.begin(), a.end(), b.begin(), 0.0));
  }
  nb::dict answer;
  answer["names"] = result.names;
  answer["parameters"] = to_numpy(result.parameters);
  answer["covariance"] = to_numpy(covariance);
  answer["regular"] = !root.empty() && result.undetermined.empty() && result.at_bound.empty();
  answer["status"] = std::string(to_string(result.status));
  answer["message"] = result.message;
  answer["evaluations"] = result.work.evaluations;
  answer["rows_skipped"] = result.rows_skipped;
  return answer;
}

nb::dict fit_many_series(const std::string& formula, const ColumnArguments& predictors,
                         const std::string& response, const Array& values,
                         const std::map<std::string, Array>& starts, const Words& words) {
  const cli::Arguments arguments = arguments_from(Command::fit, words);
  ManySeries series{response, span_of(values)};
  for (const auto& [name, start] : starts) series.starts[name] = span_of(start);
  const ManyFits fits = without_gil(
      [&] { return fit_many(formula, columns_from(predictors), series, arguments.fit); });
  // Codes and one list of names, since a Python string for each series would take long.
  std::vector<double> codes;
  for (const Status status : fits.statuses) codes.push_back(static_cast<int>(status));
  std::vector<std::string> status_names;
  for (int code = 0; code <= static_cast<int>(Status::interrupted); ++code)
    status_names.emplace_back(to_string(static_cast<Status>(code)));
  nb::dict answer;
  answer["names"] = fits.names;
  answer["parameters"] = to_numpy(fits.parameters);
  answer["stderr"] = to_numpy(fits.standard_errors);
  answer["rss"] = to_numpy(fits.rss);
  answer["status_codes"] = to_numpy(codes);
  answer["status_names"] = status_names;
  return answer;
}

auto minimize_formula(const std::string& formula, const Words& words, nb::handle callback) {
  const cli::Arguments arguments = arguments_from(Command::minimize, words, callback);
  return without_gil(
      [&] { return texts_of(minimize(formula, arguments.fit.start, arguments.fit.solver)); });
}

std::string diff_formula(const std::string& formula, const Words& words) {
  const cli::Arguments arguments = arguments_from(Command::diff, words);
  return without_gil(
      [&] { return to_json(diff(formula, arguments.at, arguments.diff, arguments.order)); });
}

nb::dict predict_with(const std::string& model, const ColumnArguments& columns, const Paths& paths,
                      const Words& words) {
  cli::Arguments arguments = arguments_from(Command::predict, words);
  arguments.data.paths = paths;
  const Prediction prediction = without_gil([&] {
    const FittedModel parsed = parse_fitted_model(model);
    return paths.empty() ? predict(parsed, columns_from(columns)) : predict(parsed, arguments.data);
  });
  nb::dict answer;
  answer["predicted"] = to_numpy(prediction.predicted);
  answer["confidence_low"] = to_numpy(prediction.confidence_low);
  answer["confidence_high"] = to_numpy(prediction.confidence_high);
  answer["prediction_low"] = to_numpy(prediction.prediction_low);
  answer["prediction_high"] = to_numpy(prediction.prediction_high);
  return answer;
}

/// The model's values at each of several sets of parameters, one after another.
nb::object evaluate_model(const std::string& formula, const ColumnArguments& columns,
                          const std::vector<std::string>& names,
                          const std::vector<std::vector<double>>& points) {
  FittedModel model{.formula = formula, .names = names};
  for (const ColumnArgument& column : columns) model.predictors.push_back(std::get<0>(column));
  std::vector<double> values;
  for (const std::vector<double>& point : points) {
    model.curves = {{.parameters = point}};
    const std::vector<double> predicted = predict(model, columns_from(columns)).predicted;
    values.insert(values.end(), predicted.begin(), predicted.end());
  }
  return to_numpy(values);
}

}  // namespace

void bind_formulas(nb::module_& module) {
  module.def("fit", fit_formula, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("fit_curve", fit_curve);
  module.def("fit_many", fit_many_series);
  module.def("minimize", minimize_formula, nb::arg(), nb::arg(), nb::arg().none());
  module.def("diff", diff_formula);
  module.def("predict", predict_with);
  module.def("evaluate", evaluate_model);
  module.def("load", [](const std::string& path) { return to_json(load(path)); });
  module.def("write_file",
             [](const std::string& path, const std::string& text) { write_file(path, text); });
}

}  // namespace talweg::python
