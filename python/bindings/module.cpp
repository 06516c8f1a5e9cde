#include "convert.hpp"

// nanobind turns InputError, an std::invalid_argument, into ValueError.
NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  module.attr("version") = std::string(talweg::version());
  talweg::python::bind_formulas(module);
  talweg::python::bind_functions(module);
}
