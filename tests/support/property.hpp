#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace talweg::test {

/// Checks a RapidCheck property on `cases` inputs, always the same ones.
template <class Property>
void check_property(int cases, Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  rc::detail::TestListenerAdapter listener;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(),
                                                parameters, listener);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace talweg::test
