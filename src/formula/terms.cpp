#include "formula/terms.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace talweg {
namespace {

bool has_singular_points(Op op) {
  constexpr std::array kSingular{Op::pow,    Op::polygamma, Op::log,      Op::log1p, Op::log2,
                                 Op::log10,  Op::asin,      Op::acos,     Op::acosh, Op::atanh,
                                 Op::lgamma, Op::tgamma,    Op::lambertw, Op::mod};
  return std::ranges::find(kSingular, op) != kSingular.end();
}

bool is_whole_exponent(double exponent) { return exponent == std::round(exponent); }

}  // namespace

bool is_comparison(Op op) {
  return op == Op::less || op == Op::less_equal || op == Op::equal || op == Op::not_equal;
}

TermId Terms::intern(Term term) {
  std::vector<std::uint64_t> key{static_cast<std::uint64_t>(term.op) << 32 | term.index};
  for (const Scaled& part : term.parts) {
    key.insert(key.end(), {part.term, std::bit_cast<std::uint64_t>(part.number)});
  }
  const auto [entry, added] = ids_.try_emplace(std::move(key), static_cast<TermId>(terms_.size()));
  if (added) {
    classify(term);
    terms_.push_back(std::move(term));
  }
  return entry->second;
}

void Terms::classify(Term& term) const {
  const Op op = term.op;
  term.may_vanish =
      is_comparison(op) || op == Op::select || op == Op::min || op == Op::max || op == Op::floor;
  term.piecewise = term.may_vanish || op == Op::abs || op == Op::sign || op == Op::mod;
  term.singular = has_singular_points(op);
  for (const Scaled& part : term.parts) {
    const Term& inner = terms_[part.term];
    term.piecewise |= inner.piecewise;
    term.singular |= inner.singular || !std::isfinite(part.number);
    if (op == Op::multiply) {
      term.degree += part.number * inner.degree;
      term.may_vanish |= inner.may_vanish && part.number > 0;
      term.singular |= part.number < 0 || !is_whole_exponent(part.number);
    } else if (op == Op::add) {
      term.degree = std::max(term.degree, inner.degree);
      term.may_vanish |= inner.piecewise;  // As x + abs(x) does.
    } else {
      term.may_vanish |= inner.may_vanish;
    }
  }
  if (!std::isfinite(term.degree)) term.degree = 0;
}

/// Adds up the numbers of equal terms, and drops those that come to zero.
std::vector<Scaled> Terms::collected(std::vector<Scaled> parts) {
  work_ += parts.size();
  std::ranges::stable_sort(parts, {}, &Scaled::term);
  std::vector<Scaled> distinct;
  for (const Scaled& part : parts) {
    if (!distinct.empty() && distinct.back().term == part.term) {
      distinct.back().number += part.number;
    } else {
      distinct.push_back(part);
    }
  }
  std::erase_if(distinct, [](const Scaled& part) { return part.is_zero(); });
  return distinct;
}

Scaled Terms::parameter(std::uint32_t index) {
  return {1, intern({.op = Op::parameter, .index = index, .degree = 1})};
}

Scaled Terms::call(Op op, std::vector<Scaled> arguments) {
  for (Scaled& argument : arguments) argument = sum({argument});
  if (op == Op::select) {
    const Scaled yes = arguments[1];
    const Scaled no = arguments[2];
    if (arguments[0].is_number()) return arguments[0].is_zero() ? no : yes;
    if (yes.term == no.term && yes.number == no.number) return yes;
  }
  if (std::ranges::all_of(arguments, &Scaled::is_number)) {
    arguments.resize(3);
    return {detail::apply(op, arguments[0].number, arguments[1].number, arguments[2].number)};
  }
  return {1, intern({.op = op, .parts = std::move(arguments)})};
}

/// The addends without the brackets of (a + b) and -(a + b), and perhaps of 2*(a + b).
std::vector<Scaled> Terms::opened(const std::vector<Scaled>& addends, bool multiples_too) {
  std::vector<Scaled> parts;
  for (const Scaled& addend : addends) {
    const Term& term = terms_[addend.term];
    const auto stays_in_range = [&](const Scaled& part) {
      return std::isnormal(addend.number * part.number);
    };
    if (term.op != Op::add || !(multiples_too || std::abs(addend.number) == 1) ||
        !std::ranges::all_of(term.parts, stays_in_range)) {
      parts.push_back(addend);
      continue;
    }
    for (const Scaled& part : term.parts) parts.push_back({addend.number * part.number, part.term});
  }
  return collected(std::move(parts));
}

Scaled Terms::sum(const std::vector<Scaled>& addends) {
  std::vector<Scaled> parts = opened(addends, false);
  // Multiplying out is worth it only if as many terms merge as it makes.
  if (std::vector<Scaled> expanded = opened(parts, true); expanded.size() <= parts.size()) {
    parts = std::move(expanded);
  }
  if (parts.size() <= 1) return parts.empty() ? Scaled{} : parts.front();
  return {1, intern({.op = Op::add, .parts = std::move(parts)})};
}

std::vector<Scaled> Terms::factors(TermId id) const {
  return terms_[id].op == Op::multiply ? terms_[id].parts : std::vector<Scaled>{{1, id}};
}

TermId Terms::from_factors(std::vector<Scaled> parts) {
  parts = collected(std::move(parts));
  if (parts.size() == 1 && parts.front().number == 1) return parts.front().term;
  return intern({.op = Op::multiply, .parts = std::move(parts)});
}

/// The value as one factor, which keeps its coefficient to itself.
TermId Terms::enclosed(Scaled value) {
  value = sum({value});
  return value.number == 1 && !value.is_number() ? value.term
                                                 : intern({.op = Op::add, .parts = {value}});
}

Scaled Terms::product(Scaled a, Scaled b) {
  if (a.is_zero() || b.is_zero()) return {};
  const double coefficient = a.number * b.number;
  if (!std::isnormal(coefficient)) return {1, from_factors({{1, enclosed(a)}, {1, enclosed(b)}})};
  if (a.is_number() || b.is_number()) return {coefficient, std::max(a.term, b.term)};
  std::vector<Scaled> parts = factors(a.term);
  for (const Scaled& factor : factors(b.term)) parts.push_back(factor);
  return {coefficient, from_factors(std::move(parts))};
}

Scaled Terms::power(Scaled base, double exponent) {
  const double coefficient = std::pow(base.number, exponent);
  if (base.is_number()) return {coefficient};
  // Only a whole power may go inside a product: sqrt(x^2) is not x.
  if (!is_whole_exponent(exponent) || !std::isnormal(coefficient)) {
    return {1, from_factors({{exponent, enclosed(base)}})};
  }
  std::vector<Scaled> parts = factors(base.term);
  for (Scaled& factor : parts) factor.number *= exponent;
  return {coefficient, from_factors(std::move(parts))};
}

}  // namespace talweg
