find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(talweg_tests ${sources})
target_include_directories(talweg_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(talweg_tests PRIVATE
  TALWEG_COMMAND="$<TARGET_FILE:talweg_command>"
  TALWEG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code is not worth optimising, and compiles much faster so.
target_compile_options(talweg_tests PRIVATE -O0)
target_precompile_headers(talweg_tests PRIVATE <gmock/gmock.h> <Eigen/Core> <fmt/format.h>
                          <nlohmann/json.hpp>)
target_link_libraries(talweg_tests PRIVATE talweg_objects talweg_settings GTest::gmock_main
                      rapidcheck fmt::fmt PkgConfig::Highway nlohmann_json::nlohmann_json)
add_dependencies(talweg_tests talweg_command)
gtest_discover_tests(talweg_tests DISCOVERY_MODE PRE_TEST)
