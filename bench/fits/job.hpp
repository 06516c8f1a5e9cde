// A fit that peers.py asks of a C++ peer.
#pragma once

#include <malloc.h>

#include <string>
#include <vector>

#include "columns.hpp"
#include "fits/curve.hpp"
#include "program.hpp"

namespace bench {

struct FitJob {
  explicit FitJob(const Json& job)
      : x(read_doubles(job.at("columns").at("x"))),
        y(read_doubles(job.at("columns").at("y"))),
        start(job.at("start").get<std::vector<double>>()),
        tolerance(job.at("tolerance")),
        threads(job.at("threads")) {}

  Rows rows() const { return {x.data(), y.data(), x.size()}; }

  std::vector<double> x, y, start;
  double tolerance;  ///< A step that lowers the sum of squares by less than this share is the last.
  int threads;
};

/// Spares the timed calls the page faults of fresh Jacobians and workspaces.
inline void keep_freed_pages() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

}  // namespace bench
