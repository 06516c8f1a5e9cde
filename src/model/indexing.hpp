// Parameters such as a[well], which stand for one of many on each row.
//
// The pooled model is the formula as it is written, with a[well] as one parameter. The model that
// is fitted has a[W1], a[W2] and so on in its place. If they are few, its graph chooses among them
// by the row's label, and it is a model like any other. If they are many, its graph keeps one
// parameter for a[well], whose value on each row is gathered into a column.
#pragma once

#include "model/model.hpp"

namespace talweg {

struct Indexing {
  /// On a row, a pooled parameter is the parameter `first`, plus the code in `column` if it has
  /// one. The code is -1 on the rows of a response that does not use it.
  struct Place {
    std::size_t first = 0;
    std::size_t count = 1;
    std::optional<std::size_t> column;
    std::vector<std::size_t> label_columns;  ///< That the code stands for.
    std::size_t in_graph = 0;  ///< Its number as a parameter of a gathered model's graph.
  };

  Model pooled;
  std::vector<Place> places;  ///< For each pooled parameter.
  /// The pooled parameters, in sets that have one column and always occur together.
  std::vector<std::vector<std::size_t>> parts;
  std::map<std::size_t, double> held;  ///< Elements that the user has fixed.
};

/// The pooled model, which one without an index is itself.
inline const Model& as_written(const Model& model) {
  return model.indexing ? model.indexing->pooled : model;
}

/// Of a parameter of that.
inline Indexing::Place place_of(const Model& model, std::size_t pooled) {
  return model.indexing ? model.indexing->places[pooled] : Indexing::Place{pooled};
}

}  // namespace talweg
