#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "talweg/base.hpp"
#include "talweg/scheme.hpp"

namespace talweg {

struct Derivatives {
  std::vector<std::string> names;
  std::vector<double> point;
  double value = 0;
  std::vector<double> gradient;
  Scheme scheme = Scheme::exact;
};

/// The value and gradient of a formula at a point that gives each of its names a value.
TALWEG_API Derivatives diff(std::string_view formula, const Values& point,
                            const DiffOptions& options = {});

TALWEG_API std::ostream& operator<<(std::ostream& out, const Derivatives& derivatives);
TALWEG_API std::string to_json(const Derivatives& derivatives);

}  // namespace talweg
