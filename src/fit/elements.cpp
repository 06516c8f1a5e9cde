#include "fit/elements.hpp"

#include <algorithm>

#include "fit/prepare.hpp"
#include "formula/structure.hpp"
#include "support/diagnostics.hpp"
#include "table/label_tuples.hpp"

namespace talweg {
namespace {

RowLabels by_column(std::span<const std::string> columns, std::vector<std::string> labels) {
  RowLabels row;
  for (std::size_t k = 0; k < columns.size(); ++k) row[columns[k]] = std::move(labels[k]);
  return row;
}

/// The columns that index a parameter, and the responses on whose rows they do.
using Use = std::pair<std::vector<std::string>, std::vector<std::size_t>>;

/// Parameters that have the same uses, and so the same labels. One may have several, as the s of
/// s[home] - s[away] does.
struct LabelSet {
  std::vector<std::vector<std::string>> labels;  ///< One for each column of a use.
  std::map<Use, std::size_t> code_columns;
};

/// The same for all the names whose elements may be the same, as those of s[home] and s[away].
std::string pattern_of(const IndexedName& name) {
  return name.element_of(std::vector<std::string>(name.columns.size()));
}

class ElementLister {
 public:
  ElementLister(Dataset& data, Indexing& indexing)
      : data_(data), indexing_(indexing), pooled_(indexing.pooled) {}

  std::vector<std::string> run() {
    find_uses();
    indexing_.places.resize(pooled_.parameters.size());
    std::vector<std::size_t> single;  // Such as a[W1], which must wait for the elements of a.
    for (std::size_t j = 0; j < pooled_.parameters.size(); ++j) {
      const std::string& name = pooled_.parameters[j];
      if (data_.indexed.contains(name)) {
        place_indexed(j);
      } else if (name.ends_with(']') && has_indexed_base(data_.indexed, name)) {
        single.push_back(j);
      } else {
        indexing_.places[j].first = names_.size();
        names_.push_back(name);
        parts_[std::nullopt].push_back(j);
      }
    }
    for (auto& entry : parts_) indexing_.parts.push_back(std::move(entry.second));

    const NameIndex index(names_);
    for (std::size_t i = 0; i < names_.size(); ++i)
      refuse_if(index.find(names_[i]) != i, "the model has two parameters called {}; rename one",
                quoted_text(names_[i]));
    for (const std::size_t j : single) {
      indexing_.places[j].first = index.at(pooled_.parameters[j], "the formula");
      indexing_.parts.push_back({j});
    }
    return std::move(names_);
  }

 private:
  void find_uses() {
    uses_.resize(pooled_.parameters.size());
    for (std::size_t k = 0; k < pooled_.responses.size(); ++k) {
      for (const std::size_t j :
           leaves_of(pooled_.graph, Model::nodes_of(pooled_.responses[k]), Op::parameter)) {
        if (j < uses_.size()) uses_[j].second.push_back(k);
      }
    }
    for (std::size_t j = 0; j < uses_.size(); ++j) {
      const auto name = data_.indexed.find(pooled_.parameters[j]);
      if (name == data_.indexed.end()) continue;
      uses_[j].first = name->second.columns;
      uses_of_pattern_[pattern_of(name->second)].insert(uses_[j]);
    }
  }

  void place_indexed(std::size_t j) {
    const IndexedName& name = data_.indexed.at(pooled_.parameters[j]);
    const std::string pattern = pattern_of(name);
    const std::set<Use>& uses = uses_of_pattern_.at(pattern);
    if (!sets_.contains(uses)) sets_[uses] = read_labels(uses);
    const LabelSet& set = sets_.at(uses);
    if (firsts_.try_emplace(pattern, names_.size()).second) {
      for (const std::vector<std::string>& labels : set.labels)
        names_.push_back(name.element_of(labels));
    }
    indexing_.places[j] = {firsts_.at(pattern), set.labels.size(), set.code_columns.at(uses_[j]),
                           data_.columns_of_labels(name.columns)};
    parts_[indexing_.places[j].column].push_back(j);
  }

  /// A label counts only on the rows of the responses that use it.
  LabelSet read_labels(const std::set<Use>& uses) {
    Table& table = data_.table;
    LabelSet set;
    std::unordered_map<std::string, std::size_t> known;
    for (const Use& use : uses) {
      const std::vector<std::size_t> columns = data_.columns_of_labels(use.first);
      std::vector<std::size_t> with_mark = columns;
      if (use.second.size() < pooled_.responses.size())
        with_mark.push_back(mark_rows_of(use.second));
      const std::vector<LabelTuple> tuples = distinct_tuples(table, with_mark);
      std::vector<double> codes;
      for (const LabelTuple& tuple : tuples) {
        std::vector<std::string> labels = labels_of(table, columns, tuple);
        const auto [entry, is_new] = known.try_emplace(joined_labels(labels), known.size());
        if (is_new) set.labels.push_back(std::move(labels));
        codes.push_back(static_cast<double>(entry->second));
      }
      set.code_columns[use] = add_tuple_column(table, with_mark, tuples);
      NumberColumn& coded = table.columns.back();
      coded.labels.clear();
      coded.values.transform([&](double code) {
        return std::isnan(code) ? -1 : codes[static_cast<std::size_t>(code)];
      });
    }
    return set;
  }

  /// Adds a column that has one label on the rows of these responses, and elsewhere none.
  std::size_t mark_rows_of(std::span<const std::size_t> responses) {
    Model& model = data_.model;
    Expr mark{&model.graph, model.graph.constant(kNaN)};
    for (const std::size_t k : responses)
      mark = choose(is_row_of(model, model.graph, k), constant_like(mark, 0), mark);
    add_computed_column(data_, mark.id);
    data_.table.columns.back().labels = {""};
    return data_.table.columns.size() - 1;
  }

  Dataset& data_;
  Indexing& indexing_;
  const Model& pooled_;
  std::vector<Use> uses_;  ///< Of each pooled parameter.
  std::map<std::string, std::set<Use>> uses_of_pattern_;
  std::map<std::set<Use>, LabelSet> sets_;
  std::map<std::string, std::size_t> firsts_;  ///< Of each pattern's elements among the names.
  std::map<std::optional<std::size_t>, std::vector<std::size_t>> parts_;  ///< By their columns.
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> list_elements(Dataset& data, Indexing& indexing) {
  return ElementLister(data, indexing).run();
}

std::vector<RowLabels> distinct_labels(const Dataset& data, std::span<const std::string> columns) {
  if (columns.empty()) return {{}};
  const std::vector<std::size_t> places = data.columns_of_labels(columns);
  std::vector<RowLabels> all;
  for (const LabelTuple& tuple : distinct_tuples(data.table, places))
    all.push_back(by_column(columns, labels_of(data.table, places, tuple)));
  return all;
}

void forget_absent_elements(FitResult& result, const Dataset& data) {
  if (!data.group_column) return;
  std::set<std::pair<std::string, std::string>> present;  // A group, and an element.
  for (const auto& [text, name] : data.indexed) {
    std::vector<std::size_t> columns = data.columns_of_labels(name.columns);
    columns.push_back(*data.group_column);
    for (const LabelTuple& tuple : distinct_tuples(data.table, columns)) {
      std::vector<std::string> labels = labels_of(data.table, columns, tuple);
      present.emplace(labels.back(), name.element_of(std::span(labels).first(name.columns.size())));
    }
  }
  for (std::size_t g = 0; g < result.groups.size(); ++g) {
    FitResult& group = result.groups[g];
    for (Curve* curve : {&group.model.curves[0], &result.model.curves[g]}) {
      for (std::size_t i = 0; i < curve->parameters.size(); ++i) {
        const std::string& name = group.names[i];
        if (has_indexed_base(data.indexed, name) && !present.contains({group.group, name}) &&
            std::ranges::count(group.undetermined, name) > 0)
          curve->parameters[i] = kNaN;
      }
    }
  }
}

}  // namespace talweg
