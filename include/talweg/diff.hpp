#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "talweg/base.hpp"

namespace talweg {

enum class Scheme { exact, forward, central };

struct DiffOptions {
  Scheme scheme = Scheme::exact;
  std::optional<double> step;  ///< Of a finite difference; by default it suits the size of x.
};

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

TALWEG_API std::string_view to_string(Scheme scheme);
TALWEG_API Scheme parse_scheme(std::string_view name);
TALWEG_API std::ostream& operator<<(std::ostream& out, const Derivatives& derivatives);
TALWEG_API std::string to_json(const Derivatives& derivatives);

}  // namespace talweg
