#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#define TALWEG_API __attribute__((visibility("default")))

namespace talweg {

/// Bad input: a formula, a file or an option. The message names the cause and the place.
class TALWEG_API InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Values by name, such as `{{"a", 1}, {"b", 2}}`.
using Values = std::map<std::string, double, std::less<>>;

TALWEG_API std::string_view version();

}  // namespace talweg
