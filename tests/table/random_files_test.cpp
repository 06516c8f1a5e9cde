// Random tables, written with a random mix of all that people and instruments put around them.
#include <fmt/format.h>

#include <numeric>

#include "support/property.hpp"
#include "support/random.hpp"
#include "table/reading.hpp"

namespace talweg::test {
namespace {

class RandomFile {
 public:
  /// An `ambiguous` file also gets lines that a reader may refuse, but must not misread.
  RandomFile(std::uint64_t seed, bool ambiguous) : random_(seed) {
    const std::size_t rows = random_.chance(0.01) ? 20'000 : 5 + random_.below(30);
    cells.resize(2 + random_.below(3));
    if (random_.chance(0.2)) content += "\xef\xbb\xbf";
    add_preamble();
    add_header();
    const std::size_t odd_row = ambiguous ? 1 + random_.below(rows) : 0;
    for (std::size_t i = 1; i <= rows; ++i) {
      add_row(i);
      if (random_.chance(0.05)) add_line(one_of({"", "# a remark", "#Total" + separator_ + "7"}));
      if (i == odd_row) add_odd_lines(i == rows);
    }
    add_footer();
    if (random_.chance(0.2)) content.resize(content.size() - line_end_.size());
  }

  [[nodiscard]] std::size_t line_count() const {
    return std::count(content.begin(), content.end(), line_end_.back()) +
           (content.ends_with(line_end_) ? 0 : 1);
  }

  std::string content;
  std::vector<std::string> names;
  Cells cells;

 private:
  using Texts = std::vector<std::string>;

  std::string one_of(const Texts& choices) { return choices[random_.below(choices.size())]; }

  std::string number(double value) const {
    std::string text = fmt::format("{}", value);
    if (decimal_comma_) std::replace(text.begin(), text.end(), '.', ',');
    return text;
  }

  void add_line(const std::string& line) { content += line + line_end_; }

  void add_fields(const Texts& fields) {
    std::string line;
    for (std::size_t j = 0; j < fields.size(); ++j)
      line += (j > 0 ? separator_ : "") + (quoted_ ? '"' + fields[j] + '"' : fields[j]);
    add_line(line + (trailing_ ? separator_ : ""));
  }

  void add_cells(Texts fields, const std::string& id, const std::string& remark) {
    if (has_remarks_) fields.insert(remarks_last_ ? fields.end() : fields.begin() + 1, remark);
    if (has_ids_) fields.insert(fields.begin(), id);
    add_fields(fields);
  }

  void add_settings() {
    for (std::size_t count = random_.below(5); count > 0; --count)
      add_fields(
          {one_of({"Gain", "Exposure", "Mode"}), one_of({"3", "0.25", "fast", "2024-03-01"})});
  }

  void add_other_table() {
    add_line("");
    add_line("[Other]");
    Texts fields(2 + random_.below(4));
    for (std::size_t j = 0; j < fields.size(); ++j) fields[j] = fmt::format("other{}", j);
    add_fields(fields);
    for (std::size_t rows = 1 + random_.below(100); rows > 0; --rows) {
      for (std::string& field : fields) field = number(random_.normal());
      add_fields(fields);
    }
  }

  void add_preamble() {
    if (random_.chance(0.3)) add_line("Measured in room 5, with \"care");
    if (random_.chance(0.3)) add_settings();
    if (has_header_ && random_.chance(0.2)) add_other_table();
    if (!has_header_ || random_.chance(0.3)) add_line(one_of({"[Data]", ">>>>>Begin<<<<<"}));
  }

  void add_header() {
    const std::size_t first = has_ids_ ? 2 : 1;
    for (std::size_t j = 0; j < cells.size(); ++j) {
      const std::size_t place = first + j + (has_remarks_ && !remarks_last_ && j > 0 ? 1 : 0);
      names.push_back(has_header_ ? fmt::format("v{}", j) : fmt::format("c{}", place));
    }
    if (!has_header_) return;
    add_cells(names, "id", "remark");
    for (std::size_t rows = random_.chance(0.3) ? 1 + random_.below(3) : 0; rows > 0; --rows)
      add_cells(Texts(names.size(), one_of({"[mV]", "1/s", "Avg", "%"})), "-", "-");
  }

  std::string remark() {
    if (random_.chance(0.7)) return "fine";
    if (quoted_) return one_of({"a, b; c" + line_end_ + "7", "say \"\"when\"\""});
    return one_of({"\"", "\"Big\"one", unpaired_quote_});
  }

  void add_row(std::size_t row) {
    Texts fields;
    for (std::vector<double>& column : cells) {
      column.push_back(random_.sign() * random_.log_uniform(1e-3, 1e6));
      fields.push_back(number(column.back()));
    }
    add_cells(fields, fmt::format("S{}", row), remark());
  }

  void add_totals(const std::string& label) {
    Texts fields;
    for (const std::vector<double>& column : cells)
      fields.push_back(number(std::accumulate(column.begin(), column.end(), 0.0)));
    if (!has_ids_) fields[0] = label;
    add_cells(fields, label, "-");
  }

  void add_odd_lines(bool is_last) {
    if (random_.chance(0.3)) add_line("");
    const std::size_t kind = random_.below(4);
    if (kind == 0) return add_totals(is_last ? one_of({"All", "Europe", "Average"}) : "Subtotal");
    for (std::size_t count = 1 + random_.below(2); count > 0; --count) {
      if (kind == 1) add_line(one_of({"paused", "17", "1.5e", "ERR" + separator_ + "ERR"}));
      if (kind == 2) add_cells(Texts(cells.size(), one_of({"<0.1", "OVER", "lost"})), "S0", "-");
      if (kind == 3) add_line("after" + separator_ + "lunch");
    }
  }

  void add_footer() {
    if (random_.chance(0.3)) {
      add_totals(one_of({"Total", "Mean", "Summe"}));
      if (random_.chance(0.5)) add_totals(one_of({"SD", "CV%", "Max"}));
    }
    if (random_.chance(0.3)) add_line(one_of({"[End]", ">>>>>End<<<<<", "End of data"}));
    if (random_.chance(0.3)) {
      add_line("");
      add_settings();
    }
    if (has_header_ && random_.chance(0.2)) add_other_table();
  }

  Random random_;
  std::string separator_ = one_of({",", ", ", ";", "\t", " | ", "   "});
  std::string line_end_ = one_of({"\n", "\r\n", "\r"});
  bool quoted_ = random_.chance(0.3);
  bool decimal_comma_ = (quoted_ || separator_[0] != ',') && random_.chance(0.4);
  bool trailing_ = random_.chance(0.2);
  bool has_header_ = random_.chance(0.8);
  bool has_ids_ = random_.chance(0.4);
  bool has_remarks_ = random_.chance(0.4);
  std::string unpaired_quote_ = one_of({"12\"", "\"open"});
  bool remarks_last_ = random_.chance(0.5);
};

void check_random_files(bool ambiguous) {
  check_property(400, [ambiguous] {
    const RandomFile file(
        *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())), ambiguous);
    RC_LOG() << testing::PrintToString(file.content.substr(0, 2000));
    Table table;
    try {
      table = read_table(file.content, file.names);
    } catch (const InputError& refusal) {
      if (!ambiguous) RC_FAIL(refusal.what());
      RC_ASSERT(std::string(refusal.what()).find(", line ") != std::string::npos);
      return;
    }
    std::size_t lines = table.row_count;
    const bool same = cells_of(table) == file.cells;
    RC_ASSERT(same);
    for (const auto& [kind, count] : table.other_lines) lines += count;
    RC_ASSERT(lines == file.line_count());
  });
}

TEST(RandomFiles, ReadAsTheCleanTableWithEveryLineCounted) { check_random_files(false); }

TEST(RandomFiles, WithAnOddLineReadAsTheCleanTableOrAreRefused) { check_random_files(true); }

}  // namespace
}  // namespace talweg::test
