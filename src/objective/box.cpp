#include "objective/box.hpp"

#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {

Box read_box(const Bounds& bounds, std::span<const std::string> names,
             const NameIndex::MayLack& may_lack) {
  if (bounds.empty()) return {};
  Box box = Box::everywhere(std::ssize(names));
  NameIndex(names).for_each(bounds, Option::bounds, may_lack,
                            [&](std::size_t i, Interval interval) {
                              box.low(static_cast<Index>(i)) = interval.low;
                              box.high(static_cast<Index>(i)) = interval.high;
                            });
  return box;
}

void check_box(const Box& box, std::span<const std::string> names, const PartialStart& start) {
  for (Index i = 0; i < box.low.size(); ++i) {
    const double low = box.low(i);
    const double high = box.high(i);
    if (!(low <= high) || low == kInfinity || high == -kInfinity) {
      throw InputError(fmt::format("{} leaves {} no value: it runs from {} to {}", Option::bounds,
                                   quoted_text(names[i]), low, high));
    }
    if (const auto value = start[i]; value && (*value < low || *value > high)) {
      throw InputError(fmt::format("{} starts at {}, outside its bounds {}:{}",
                                   quoted_text(names[i]), *value, low, high));
    }
  }
}

Box make_box(const Bounds& bounds, std::span<const std::string> names, const PartialStart& start) {
  Box box = read_box(bounds, names, {});
  check_box(box, names, start);
  return box;
}

Box make_box(std::span<const double> lower, std::span<const double> upper,
             std::span<const double> start) {
  refuse_if(start.empty(), "the start has no variables");
  refuse_if(!to_vector(start).allFinite(), "the start must be finite");
  if (lower.empty() && upper.empty()) return {};
  const auto side = [&](std::span<const double> given, double open) -> Vector {
    if (given.size() == start.size()) return to_vector(given);
    if (given.size() > 1)
      throw InputError(
          fmt::format("there are {} bounds for {} variables", given.size(), start.size()));
    return Vector::Constant(std::ssize(start), given.empty() ? open : given[0]);
  };
  Box box{side(lower, -kInfinity), side(upper, kInfinity)};
  for (Index i = 0; i < box.low.size(); ++i) {
    if (!(box.low(i) <= start[i] && start[i] <= box.high(i))) {
      throw InputError(fmt::format("x[{}] is {}, outside its bounds {}:{}", i, start[i], box.low(i),
                                   box.high(i)));
    }
  }
  return box;
}

}  // namespace talweg
