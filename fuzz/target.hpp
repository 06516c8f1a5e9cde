#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "talweg/base.hpp"

/// Each target defines this. It may refuse its input with an InputError, and in no other way.
void fuzz(std::string_view input);

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const talweg::InputError&) {
    return 0;
  }
  return 0;
}
