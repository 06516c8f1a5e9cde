// What the JSON writers share. nlohmann/json writes numbers that read back exactly, and null for
// any that is not finite.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "talweg/data.hpp"
#include "talweg/result.hpp"

namespace talweg {

using Json = nlohmann::ordered_json;

/// An object from name to value, or an array if there are no names.
template <class Range>
Json by_name(std::span<const std::string> names, const Range& values) {
  if (names.empty() && !values.empty()) return values;
  Json::object_t object;
  object.reserve(names.size());
  // Appending skips the search for duplicates, which takes quadratic time.
  for (std::size_t i = 0; i < names.size(); ++i) object.emplace_back(names[i], values[i]);
  return object;
}

Json result_json(const Result& result);

Json origins_json(const std::map<std::string, DateOrigin>& origins);

std::string json_text(const Json& json);

}  // namespace talweg
