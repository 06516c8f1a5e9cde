#include "table/layout.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace talweg {

WantedNames::WantedNames(std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (name.empty()) continue;
    if (key_.empty()) key_ = case_folded(name);
    folded_.insert(case_folded(name));
  }
}

bool WantedNames::contains(std::string_view name) const {
  return folded_.contains(case_folded(name));
}

bool WantedNames::are_ascii() const {
  return std::all_of(folded_.begin(), folded_.end(), is_ascii);
}

std::size_t WantedNames::count_among(Fields cells) const {
  std::set<std::string> found;
  for (const std::string_view cell : cells) {
    if (std::string name = case_folded(cell); folded_.contains(name)) found.insert(std::move(name));
  }
  return found.contains(key_) ? found.size() : 0;
}

}  // namespace talweg
