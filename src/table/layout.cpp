#include "table/layout.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace talweg {

WantedNames::WantedNames(const Wanted& wanted) {
  for (const std::string& key : wanted.keys) keys_.insert(case_folded(key));
  for (const std::string& name : wanted.others) folded_.insert(case_folded(name));
  folded_.insert(keys_.begin(), keys_.end());
  for (auto* names : {&keys_, &folded_})
    std::erase_if(*names,
                  [](const std::string& name) { return name.empty() || is_by_place(name); });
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
  const auto is_found = [&](const std::string& key) { return found.contains(key); };
  return std::ranges::any_of(keys_, is_found) ? found.size() : 0;
}

}  // namespace talweg
