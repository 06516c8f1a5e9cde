// Python's arguments and results as the library's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <sstream>

#include "arguments.hpp"

namespace talweg::python {

namespace nb = nanobind;

using Array = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
/// A name, numbers or else texts, and whether the numbers are dates.
using ColumnArgument =
    std::tuple<std::string, std::optional<Array>, std::vector<std::string>, bool>;
/// Options as the command spells them, such as ("--start", "a=1").
using Words = std::vector<std::pair<std::string, std::string>>;

inline std::span<const double> span_of(const Array& array) { return {array.data(), array.size()}; }

/// A new one-dimensional NumPy array.
nb::object to_numpy(std::span<const double> values);

/// Views of the arguments, which must outlive them.
Columns columns_from(const std::vector<ColumnArgument>& arguments);

/// The options, set up to notice Ctrl-C and to call `callback(iteration, objective, parameters)`.
cli::Arguments arguments_from(cli::Command command, const Words& words,
                              nb::handle callback = nb::none());

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// The JSON, the report, the history as CSV, and the figure as JSON.
template <class AnyResult>
std::map<std::string, std::string> texts_of(const AnyResult& result) {
  std::ostringstream report;
  report << result;
  return {{"json", to_json(result)},
          {"report", report.str()},
          {"history", history_csv(result)},
          {"figure", to_json(result.figure)}};
}

void bind_formulas(nb::module_& module);
void bind_functions(nb::module_& module);

}  // namespace talweg::python
