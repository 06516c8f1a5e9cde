// Python's arrays and functions as the library's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <sstream>

#include "talweg/data.hpp"
#include "talweg/detail/callable.hpp"

namespace talweg::python {

namespace nb = nanobind;

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;
using Array = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
/// For each column a name, numbers or else texts, and whether the numbers are dates.
using ColumnArguments = std::vector<std::tuple<std::string, std::optional<Array>, Names, bool>>;
/// A Python function from array to array, or empty for None. It may be copied without the GIL.
using Function = std::function<Array(nb::handle)>;

inline std::span<const double> span_of(const Array& array) { return {array.data(), array.size()}; }

/// A new one-dimensional NumPy array.
template <class Range, class Number = typename Range::value_type>
nb::object to_numpy(const Range& values) {
  // NumPy copies an array that has no owner.
  return nb::ndarray<nb::numpy, Number>(const_cast<Number*>(values.data()), {values.size()})
      .cast(nb::rv_policy::copy);
}

/// Views of the arguments, which must outlive them.
inline Columns columns_from(const ColumnArguments& arguments) {
  Columns columns;
  for (const auto& [name, numbers, texts, holds_dates] : arguments) {
    columns.push_back(
        {name, numbers ? span_of(*numbers) : std::span<const double>(), texts, holds_dates});
  }
  return columns;
}

/// The function runs with the GIL, and the solver around it without.
inline Numbers call(const Function& function, std::span<const double> x) {
  const nb::gil_scoped_acquire held;
  const Array values = function(to_numpy(x));
  return {values.data(), values.data() + values.size()};
}

using Integers = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig>;
/// Gives the values, and the Jacobian's three arrays in compressed rows.
using Linearise = std::function<std::tuple<Array, Integers, Integers, Array>(nb::handle)>;

inline Numbers sparse_jacobian_of(const Linearise& linearise, detail::Input x,
                                  detail::SparseJacobian& jacobian) {
  const nb::gil_scoped_acquire held;
  const auto [values, starts, columns, slopes] = linearise(to_numpy(x));
  jacobian.starts.assign(starts.data(), starts.data() + starts.size());
  jacobian.columns.assign(columns.data(), columns.data() + columns.size());
  jacobian.slopes.assign(slopes.data(), slopes.data() + slopes.size());
  return {values.data(), values.data() + values.size()};
}

template <class AnyResult>
std::string report_of(const AnyResult& result) {
  std::ostringstream report;
  report << result;
  return report.str();
}

}  // namespace talweg::python
