#include "formula/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <variant>

#include "formula/lexer.hpp"
#include "formula/parser.hpp"
#include "formula/spell_number.hpp"
#include "formula/tidy.hpp"
#include "support/diagnostics.hpp"

namespace talweg {
namespace {

/// How tightly a piece of text holds together, as in the parser's grammar.
enum class Tightness { comparison, sum, product, power, atom };

/// A value still to be written, in brackets if it is looser than its place needs.
struct Unwritten {
  Scaled value;
  Tightness needed = Tightness::comparison;
};

using Fragment = std::variant<std::string, Unwritten>;

/// One level of an expression.
struct Phrase {
  Tightness tightness = Tightness::atom;
  std::vector<Fragment> fragments;

  void add(std::string text) { fragments.emplace_back(std::move(text)); }
  void add(Scaled value, Tightness needed) { fragments.emplace_back(Unwritten{value, needed}); }
  void add(const Phrase& inner, Tightness needed) {
    if (inner.tightness < needed) add("(");
    fragments.insert(fragments.end(), inner.fragments.begin(), inner.fragments.end());
    if (inner.tightness < needed) add(")");
  }
};

Phrase word_phrase(std::string text) { return {Tightness::atom, {std::move(text)}}; }

Phrase product_phrase(const std::vector<Phrase>& factors) {
  if (factors.size() <= 1) return factors.empty() ? word_phrase("1") : factors.front();
  Phrase phrase{Tightness::product};
  for (const Phrase& factor : factors) {
    if (!phrase.fragments.empty()) phrase.add("*");
    phrase.add(factor, Tightness::power);
  }
  return phrase;
}

class FormulaPrinter {
 public:
  FormulaPrinter(const Terms& terms, std::span<const std::string> names)
      : terms_(terms), names_(names) {}

  std::string print(Scaled root) {
    std::string text;
    std::vector<Fragment> pending{Unwritten{root}};
    while (!pending.empty()) {
      const Fragment next = std::move(pending.back());
      pending.pop_back();
      if (const auto* unwritten = std::get_if<Unwritten>(&next)) {
        Phrase phrase;
        phrase.add(scaled(unwritten->value), unwritten->needed);
        std::move(phrase.fragments.rbegin(), phrase.fragments.rend(), std::back_inserter(pending));
      } else {
        text += std::get<std::string>(next);
      }
      // Each pending fragment will take at least a byte.
      if (printed_ + text.size() + pending.size() > kMostPrintedBytes) refuse_long_formulas();
    }
    printed_ += text.size();
    return text;
  }

 private:
  [[nodiscard]] Phrase scaled(Scaled value) const {
    if (value.is_zero()) return word_phrase("0");
    if (value.number == 1 && terms_[value.term].op != Op::multiply) return bare(value.term);

    std::vector<Scaled> factors = terms_.factors(value.term);
    std::ranges::stable_sort(factors, {}, [this](const Scaled& f) { return factor_rank(f); });
    const bool in_fraction = std::ranges::any_of(factors, [](Scaled f) { return f.number < 0; });
    const SpelledNumber coefficient = spell_number(std::abs(value.number), in_fraction);
    std::vector<Phrase> above;
    std::vector<Phrase> below;
    std::ranges::transform(coefficient.above, std::back_inserter(above), number_word);
    std::ranges::transform(coefficient.below, std::back_inserter(below), number_word);
    for (const Scaled& factor : factors) {
      (factor.number < 0 ? below : above).push_back(raised(factor.term, std::abs(factor.number)));
    }
    if (value.number > 0 && below.empty()) return product_phrase(above);

    Phrase phrase{Tightness::product};
    if (value.number < 0) phrase.add("-");
    phrase.add(product_phrase(above), Tightness::product);
    if (!below.empty()) {
      phrase.add("/");
      phrase.add(product_phrase(below), Tightness::power);
    }
    return phrase;
  }

  static Phrase number_word(const std::string& text) {
    return {text.find('^') == std::string::npos ? Tightness::atom : Tightness::power, {text}};
  }

  /// Names in alphabetical order, then brackets, then functions.
  [[nodiscard]] std::pair<int, std::string_view> factor_rank(Scaled factor) const {
    const Term& term = terms_[factor.term];
    if (std::abs(factor.number) == 0.5) return {2, {}};
    if (term.op == Op::parameter) return {0, names_[term.index]};
    return {term.op == Op::add ? 1 : 3, {}};
  }

  [[nodiscard]] Phrase raised(TermId base, double exponent) const {
    if (exponent == 0.5) return {Tightness::atom, {"sqrt(", Unwritten{{1, base}}, ")"}};
    if (exponent == 1) return {Tightness::power, {Unwritten{{1, base}, Tightness::power}}};
    return power_phrase({1, base}, {exponent});
  }

  [[nodiscard]] Phrase power_phrase(Scaled base, Scaled exponent) const {
    const Term& term = terms_[base.term];
    if (!base.is_number() && base.number == 1 && term.op == Op::parameter &&
        names_[term.index] == "e")
      return {Tightness::power, {"(e)^", Unwritten{exponent, Tightness::atom}}};  // Not Euler's.
    return {Tightness::power,
            {Unwritten{base, Tightness::atom}, "^", Unwritten{exponent, Tightness::atom}}};
  }

  /// Any term but a product.
  [[nodiscard]] Phrase bare(TermId id) const {
    const Term& term = terms_[id];
    if (term.op == Op::parameter) {
      const std::string& name = names_[term.index];
      const bool plain = is_plain_name(name) && name != "π";
      return word_phrase(plain ? name : '`' + name + '`');
    }
    if (term.op == Op::add) return sum(term.parts);
    if (term.op == Op::pow) return power_phrase(term.parts[0], term.parts[1]);
    if (is_comparison(term.op)) return comparison(term);
    Phrase phrase = word_phrase(std::string(detail::info(term.op).name) + '(');
    for (const Scaled& argument : term.parts) {
      if (phrase.fragments.size() > 1) phrase.add(", ");
      phrase.add(argument, Tightness::comparison);
    }
    phrase.add(")");
    return phrase;
  }

  /// Highest degree first and the number last, but led by a positive term if there is one.
  [[nodiscard]] Phrase sum(std::vector<Scaled> parts) const {
    std::ranges::stable_sort(parts, {}, [this](const Scaled& part) {
      return std::pair(part.is_number(), -terms_[part.term].degree);
    });
    const auto lead = std::ranges::find_if(parts, [](Scaled part) { return part.number > 0; });
    if (lead != parts.end()) std::rotate(parts.begin(), lead, lead + 1);
    Phrase phrase{Tightness::sum};
    for (Scaled part : parts) {
      if (!phrase.fragments.empty()) {
        phrase.add(part.number < 0 ? " - " : " + ");
        part.number = std::abs(part.number);
      }
      phrase.add(part, Tightness::product);
    }
    return phrase;
  }

  /// The graph holds x > 0 as 0 < x.
  static Phrase comparison(const Term& term) {
    const bool turned = term.parts[0].is_number();
    std::string symbol = term.op == Op::equal ? " == " : " != ";
    if (term.op == Op::less) symbol = turned ? " > " : " < ";
    if (term.op == Op::less_equal) symbol = turned ? " >= " : " <= ";
    return {Tightness::comparison,
            {Unwritten{term.parts[turned ? 1 : 0], Tightness::sum}, symbol,
             Unwritten{term.parts[turned ? 0 : 1], Tightness::sum}}};
  }

  const Terms& terms_;
  std::span<const std::string> names_;
  std::size_t printed_ = 0;
};

/// Depth is the only reason for which the parser can refuse printed text.
void check_printed_depth(const std::string& text) {
  if (std::ssize(text) < kDeepestNesting) return;
  try {
    parse_expression(text);
  } catch (const InputError&) {
    throw InputError(fmt::format(
        "the printed formulas would be nested deeper than the limit of {}; give a point with {}",
        kDeepestNesting, Option::at));
  }
}

}  // namespace

void refuse_long_formulas() {
  throw InputError(fmt::format(
      "the formulas are too large to print within the limit of {} MiB; give a point with {}",
      kMostPrintedBytes >> 20, Option::at));
}

std::vector<std::string> print_formulas(const Graph& graph, std::span<const NodeId> roots,
                                        std::span<const std::string> names) {
  Terms terms;
  const std::optional<std::vector<Scaled>> values = tidy(graph, roots, terms);
  if (!values) refuse_long_formulas();
  FormulaPrinter printer(terms, names);
  std::vector<std::string> texts;
  for (const Scaled& value : *values) check_printed_depth(texts.emplace_back(printer.print(value)));
  return texts;
}

}  // namespace talweg
