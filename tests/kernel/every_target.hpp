#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace talweg::test {

/// Runs `check` once on each instruction set that this processor has.
template <class Check>
void on_every_target(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace talweg::test
