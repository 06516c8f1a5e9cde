// Expressions as sums of products, in which like terms and factors are collected. Unlike the
// graph's, these rules are those of algebra: x/x is 1, though it was undefined at 0.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "formula/graph.hpp"

namespace talweg {

using TermId = std::uint32_t;

/// The empty product.
inline constexpr TermId kUnitTerm = 0;

/// A term with a number: its coefficient or, among the factors of a product, its exponent.
struct Scaled {
  double number = 0;
  TermId term = kUnitTerm;

  [[nodiscard]] bool is_number() const { return term == kUnitTerm; }
  [[nodiscard]] bool is_zero() const { return number == 0; }
};

struct Term {
  /// `add` for a sum and `multiply` for a product, with any number of parts. The parts of any other
  /// operation are its arguments.
  Op op = Op::multiply;
  std::uint32_t index = 0;  ///< Of a parameter.
  std::vector<Scaled> parts;
  double degree = 0;        ///< As a polynomial, for ordering sums.
  bool piecewise = false;   ///< It holds a branch, a comparison or a kink.
  bool may_vanish = false;  ///< It may be zero over a whole region.
  bool singular = false;    ///< It may be infinite or undefined, overflow apart.
};

bool is_comparison(Op op);

/// Equal terms are stored once, and after their parts.
class Terms {
 public:
  Terms() { intern({}); }

  [[nodiscard]] const Term& operator[](TermId id) const { return terms_[id]; }
  /// The parts that have been handled so far, as a measure of time and memory.
  [[nodiscard]] std::size_t work() const { return work_; }

  Scaled parameter(std::uint32_t index);
  Scaled call(Op op, std::vector<Scaled> arguments);
  Scaled sum(const std::vector<Scaled>& addends);
  Scaled product(Scaled a, Scaled b);
  Scaled power(Scaled base, double exponent);

  /// The factors of a term, with their exponents.
  [[nodiscard]] std::vector<Scaled> factors(TermId id) const;

 private:
  TermId intern(Term term);
  void classify(Term& term) const;
  std::vector<Scaled> collected(std::vector<Scaled> parts);
  std::vector<Scaled> opened(const std::vector<Scaled>& addends, bool multiples_too);
  TermId from_factors(std::vector<Scaled> parts);
  TermId enclosed(Scaled value);

  std::deque<Term> terms_;
  std::map<std::vector<std::uint64_t>, TermId> ids_;
  std::size_t work_ = 0;
};

}  // namespace talweg
