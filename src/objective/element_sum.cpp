#include "objective/element_sum.hpp"

#include <algorithm>
#include <cfenv>

#include "kernel/block_runner.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

using Place = ElementSum::Place;

SparseIndex leading_variable(const Elements::Part& part, std::size_t row) {
  return part.inputs.front().first_variable + part.label(row);
}

/// Some rows of one form, with the outputs of its program.
struct Chunk {
  std::size_t form = 0;
  std::size_t first = 0;
  std::size_t count = 0;
  std::vector<double> gathered;
  Matrix outputs;  ///< A column for each.
};

void run_on_chunk(const Elements& form, const Program& program, std::span<const double> x,
                  double factor, Chunk& chunk) {
  const Rows rows = form.gather(x, chunk.first, chunk.count, chunk.gathered);
  const std::vector<double> scalars = program.scalars<double>(x);
  // The columns are read side by side, and so must not be a power of two apart.
  constexpr std::size_t kCacheLine = 8;
  chunk.outputs.resize(static_cast<Index>(chunk.count + kCacheLine), std::ssize(program.outputs));
  BlockRunner runner(program, rows, scalars);
  for (std::size_t begin = 0; begin < chunk.count;) {
    const auto count = static_cast<Index>(runner.run(begin, chunk.count));
    for (Index k = 0; k < chunk.outputs.cols(); ++k) {
      chunk.outputs.col(k).segment(static_cast<Index>(begin), count) =
          factor * scalars[program.outputs[k].scale] *
          Eigen::Map<const Vector>(runner.cores()[k], count);
    }
    begin += count;
  }
}

void add_slopes(const Elements& form, const Chunk& chunk, Index output, Vector& gradient) {
  for (const Elements::Part& part : form.parts) {
    for (const Elements::Input& input : part.inputs) {
      const auto slopes = chunk.outputs.col(output++).head(static_cast<Index>(chunk.count));
      double* variables = gradient.data() + input.first_variable;
      if (part.labels.empty()) {
        *variables += slopes.sum();
        continue;
      }
      for (Index i = 0; i < slopes.size(); ++i)
        variables[part.labels[chunk.first + i]] += slopes(i);
    }
  }
}

/// Adds the entries of one form's program to the values of the matrix.
class CurvatureAdder {
 public:
  CurvatureAdder(const Elements& form, const ElementProgram& program, const SparseLayout& layout,
                 const std::vector<std::vector<Place>>& places)
      : layout_(layout) {
    std::vector<std::pair<std::size_t, Elements::Input>> inputs;
    for (std::size_t a = 0; a < form.parts.size(); ++a) {
      for (const Elements::Input& input : form.parts[a].inputs) inputs.emplace_back(a, input);
      for (std::size_t b = 0; b <= a; ++b)
        blocks_.push_back({&form.parts[a], &form.parts[b], &places[blocks_.size()]});
    }
    Index output = std::ssize(program.program.outputs) - std::ssize(program.entries);
    for (const auto& [i, j] : program.entries) {
      const auto [a, later] = inputs[i];
      const auto [b, earlier] = inputs[j];
      Entry entry{output++, later.first_variable, earlier.first_variable,
                  offset_in_node(form.parts[a], later), offset_in_node(form.parts[b], earlier)};
      if (a == b && entry.later_offset < entry.earlier_offset)
        std::swap(entry.later_offset, entry.earlier_offset);
      blocks_[a * (a + 1) / 2 + b].entries.push_back(entry);
    }
  }

  void add(const Chunk& chunk, Vector& values) const {
    std::vector<std::pair<const double*, Index>> moves;  // From an output to a place in the block.
    for (const Block& block : blocks_) {
      SparseIndex height = 0;
      for (std::size_t i = 0; i < chunk.count && !block.entries.empty(); ++i) {
        const Place place = (*block.places)[chunk.first + i];
        if (place.height == 0) {
          add_one_by_one(block, chunk, i, values);
          continue;
        }
        if (std::exchange(height, place.height) != place.height) {
          moves.resize(block.entries.size());
          std::ranges::transform(block.entries, moves.begin(), [&](const Entry& entry) {
            return std::pair(chunk.outputs.col(entry.output).data(), entry.offset(height));
          });
        }
        double* first = values.data() + place.first;
        for (const auto& [output, offset] : moves) first[offset] += output[i];
      }
    }
  }

 private:
  struct Entry {
    Index output;
    SparseIndex later_variable;  ///< These two for the label 0.
    SparseIndex earlier_variable;
    SparseIndex later_offset;  ///< These two from the part's leading variable, in positions.
    SparseIndex earlier_offset;

    [[nodiscard]] Index offset(Index height) const {
      return height > 0 ? later_offset + earlier_offset * height
                        : earlier_offset - later_offset * height;
    }
  };
  struct Block {
    const Elements::Part* later;
    const Elements::Part* earlier;
    const std::vector<Place>* places;
    std::vector<Entry> entries;
  };

  [[nodiscard]] SparseIndex offset_in_node(const Elements::Part& part,
                                           const Elements::Input& input) const {
    if (part.inputs.size() == 1) return 0;
    return layout_.positions()[input.first_variable + part.label(0)] -
           layout_.positions()[leading_variable(part, 0)];
  }

  void add_one_by_one(const Block& block, const Chunk& chunk, std::size_t i, Vector& values) const {
    for (const Entry& entry : block.entries) {
      const SparseIndex a = entry.later_variable + block.later->label(chunk.first + i);
      const SparseIndex b = entry.earlier_variable + block.earlier->label(chunk.first + i);
      if (std::max(a, b) >= layout_.size()) continue;
      // The entry's mirror image falls on the same place if two inputs are one variable.
      values.data()[layout_.place_of(a, b)] +=
          (a == b ? 2 : 1) * chunk.outputs(static_cast<Index>(i), entry.output);
    }
  }

  const SparseLayout& layout_;
  std::vector<Block> blocks_;
};

std::vector<Place> places_of_block(const Elements::Part& later, const Elements::Part& earlier,
                                   std::size_t rows, const SparsePattern& nodes,
                                   const SparseLayout& layout) {
  std::vector<Place> places(rows, {0, 0});
  for (std::size_t row = 0; row < rows; ++row) {
    const SparseIndex a = leading_variable(later, row);
    const SparseIndex b = leading_variable(earlier, row);
    if (std::max(a, b) >= layout.size() ||
        (&later != &earlier && nodes.node_of_variable[a] == nodes.node_of_variable[b]))
      continue;
    const auto [column, line] = std::minmax(layout.positions()[a], layout.positions()[b]);
    const SparseIndex height = layout.supernodes()[layout.owner_of(column)].height;
    places[row] = {static_cast<Index>(layout.place_of(a, b)),
                   line == layout.positions()[a] ? height : -height};
  }
  return places;
}

}  // namespace

std::vector<std::size_t> Elements::parameters() const {
  std::vector<std::size_t> all;
  for (const Elements::Part& part : parts) {
    for (const Input& input : part.inputs) all.push_back(input.parameter);
  }
  return all;
}

Rows Elements::gather(std::span<const double> x, std::size_t first, std::size_t count,
                      std::vector<double>& space) const {
  std::size_t columns = 0;
  for (const Elements::Part& part : parts) columns += part.labels.empty() ? 0 : part.inputs.size();
  space.resize(columns * count);
  Rows gathered = rows.slice(first, count);
  double* cell = space.data();
  for (const Elements::Part& part : parts) {
    if (part.labels.empty()) continue;
    for (const Input& input : part.inputs) {
      gathered.columns.push_back(cell);
      for (const SparseIndex label : std::span(part.labels).subspan(first, count))
        *cell++ = x[input.first_variable + label];
    }
  }
  return gathered;
}

ElementSum::Assembly ElementSum::plan_assembly() const {
  SparsePattern pattern = nodes_;
  const auto size = static_cast<SparseIndex>(pattern.node_of_variable.size());
  double blocks = 0;
  for (const Elements& form : forms_)
    blocks +=
        static_cast<double>(form.rows.count * form.parts.size() * (form.parts.size() + 1)) / 2;
  require_memory(blocks * (sizeof(Place) + 2 * sizeof(Edge)), "the pattern of the unknowns");
  for (const Elements& form : forms_) {
    for (std::size_t a = 0; a < form.parts.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        for (std::size_t row = 0; row < form.rows.count; ++row) {
          const SparseIndex i = leading_variable(form.parts[a], row);
          const SparseIndex j = leading_variable(form.parts[b], row);
          if (std::max(i, j) >= size) continue;
          const Edge edge{pattern.node_of_variable[i], pattern.node_of_variable[j]};
          if (pattern.edges.empty() || pattern.edges.back() != edge) pattern.edges.push_back(edge);
        }
      }
    }
  }
  Assembly assembly{std::make_shared<SparseLayout>(pattern)};
  for (const Elements& form : forms_) {
    auto& places = assembly.places.emplace_back();
    for (std::size_t a = 0; a < form.parts.size(); ++a) {
      for (std::size_t b = 0; b <= a; ++b)
        places.push_back(places_of_block(form.parts[a], form.parts[b], form.rows.count, nodes_,
                                         *assembly.layout));
    }
  }
  return assembly;
}

std::size_t ElementSum::count_saturated(std::span<const ElementProgram* const> programs,
                                        std::span<const double> x) const {
  std::size_t count = 0;
  std::vector<double> space;
  std::vector<double> registers;
  for (std::size_t k = 0; k < forms_.size(); ++k) {
    const Program& program = programs[k]->program;
    const Rows rows = forms_[k].gather(x, 0, forms_[k].rows.count, space);
    for (std::size_t row = 0; row < rows.count; ++row) {
      std::feclearexcept(FE_UNDERFLOW | FE_OVERFLOW);
      program.compute_scalars(x, registers);
      run_row(program, rows, row, registers);
      count += std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0 ? 1 : 0;
    }
  }
  return count;
}

SparseSums ElementSum::sum(std::span<const ElementProgram* const> programs, Order order,
                           std::span<const double> x, double factor) const {
  constexpr std::size_t kCellsPerChunk = 1 << 15;  // They stay in the L2 cache.
  constexpr std::size_t kLeastChunkRows = 256;     // A block of the kernel.
  const Assembly* assembly = nullptr;
  std::vector<CurvatureAdder> adders;
  Vector values;
  if (order == Order::curvature) {
    assembly = &assembly_.get(mutex_, [this] { return plan_assembly(); });
    values.setZero(static_cast<Index>(assembly->layout->value_count()));
    for (std::size_t k = 0; k < forms_.size(); ++k)
      adders.emplace_back(forms_[k], *programs[k], *assembly->layout, assembly->places[k]);
  }
  const Index sum_count = programs.front()->sum_count;
  SparseSums sums{Vector::Zero(sum_count), Vector::Zero(order == Order::value ? 0 : std::ssize(x))};
  Vector lost = Vector::Zero(sum_count);

  std::size_t cells = 0;
  for (std::size_t k = 0; k < forms_.size(); ++k)
    cells += forms_[k].rows.count * programs[k]->program.outputs.size();
  std::vector<Chunk> chunks(cells > 2 * kCellsPerChunk ? 2 * thread_count() : 1);
  std::size_t form = 0;
  std::size_t row = 0;
  const auto fetch = [&](std::size_t slot) {
    for (; form < forms_.size() && row == forms_[form].rows.count; ++form) row = 0;
    if (form == forms_.size()) return false;
    const std::size_t blocks =
        kCellsPerChunk / kLeastChunkRows / programs[form]->program.outputs.size();
    Chunk& chunk = chunks[slot];
    chunk.form = form;
    chunk.first = row;
    chunk.count = std::min(std::clamp<std::size_t>(blocks, 1, 8) * kLeastChunkRows,
                           forms_[form].rows.count - row);
    row += chunk.count;
    return true;
  };
  const auto work = [&](std::size_t slot) {
    Chunk& chunk = chunks[slot];
    run_on_chunk(forms_[chunk.form], programs[chunk.form]->program, x, factor, chunk);
  };
  const auto finish = [&](std::size_t slot) {
    const Chunk& chunk = chunks[slot];
    // Kahan's compensation, since the chunks may be thousands.
    const Vector more =
        chunk.outputs.topLeftCorner(chunk.count, sum_count).colwise().sum().transpose() + lost;
    const Vector total = sums.plain + more;
    lost = total.array().isFinite().select(more - (total - sums.plain), 0);
    sums.plain = total;
    if (order != Order::value) add_slopes(forms_[chunk.form], chunk, sum_count, sums.gradient);
    if (order == Order::curvature) adders[chunk.form].add(chunk, values);
  };
  pipeline(chunks.size(), fetch, work, finish);

  if (order != Order::value) sums.gradient.conservativeResize(std::ssize(nodes_.node_of_variable));
  if (order == Order::curvature) sums.curvature.emplace(assembly->layout, std::move(values));
  return sums;
}

}  // namespace talweg
