// Poses in a plane, each an x, a y and a heading, that are known from their relative moves.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "program.hpp"

namespace bench {

struct PoseEdge {
  std::size_t from;
  std::size_t to;
  std::array<double, 3> move;  ///< As seen from the first pose.
  std::array<double, 3> weights;

  template <class T>
  bool operator()(const T* a, const T* b, T* residuals) const {
    using std::cos, std::sin;
    const T c = cos(a[2]);
    const T s = sin(a[2]);
    const T dx = b[0] - a[0];
    const T dy = b[1] - a[1];
    residuals[0] = (c * dx + s * dy - move[0]) * weights[0];
    residuals[1] = (c * dy - s * dx - move[1]) * weights[1];
    residuals[2] = (b[2] - a[2] - move[2]) * weights[2];
    return true;
  }
};

inline std::vector<PoseEdge> pose_edges(const Json& job) {
  std::vector<PoseEdge> edges;
  for (const Json& edge : job.at("edges"))
    edges.push_back({edge[0], edge[1], edge[2], job.at("weights")});
  return edges;
}

}  // namespace bench
