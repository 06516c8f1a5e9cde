// The library's texts hold a code wherever they name an option. A front end's OptionNamer turns the
// codes into its own terms. Users' text cannot pass for a code, since `printable` escapes control
// characters.
#pragma once

#include <fmt/format.h>

#include <string>

#include "talweg/result.hpp"

namespace talweg {

/// The code for an option with a value. One without is simply formatted: fmt::format("{}",
/// Option::by).
std::string set_to(Option option, std::string_view value);

std::string with_options_named(std::string_view coded, const OptionNamer& namer);

/// Does so for the messages and notes.
void name_options(Result& result, const OptionNamer& namer);

/// Throws an InputError with the formatted message if `wrong`.
template <class... Arguments>
void refuse_if(bool wrong, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (wrong) throw InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace talweg

template <>
struct fmt::formatter<talweg::Option> : fmt::formatter<std::string_view> {
  auto format(talweg::Option option, format_context& context) const {
    return formatter<std::string_view>::format(talweg::set_to(option, ""), context);
  }
};
