file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /src/platform/[^/]*$)

add_library(talweg_objects OBJECT ${sources})
set_target_properties(talweg_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(talweg_objects
  PUBLIC ${PROJECT_SOURCE_DIR}/include
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Where it may, a compiler fuses a*b + c, which rounds differently from one processor to the next.
target_compile_options(talweg_objects PRIVATE -ffp-contract=off)
target_compile_definitions(talweg_objects PRIVATE TALWEG_VERSION="${PROJECT_VERSION}")
target_link_libraries(talweg_objects
  PUBLIC Eigen3::Eigen
  PRIVATE talweg_settings talweg_platform TBB::tbb fmt::fmt FastFloat::fast_float
          nlohmann_json::nlohmann_json Boost::headers PkgConfig::Highway PkgConfig::Sleef
          PkgConfig::Utf8proc date::date PkgConfig::Zlib PkgConfig::Zip PkgConfig::Expat)

# Highway includes each of these files once per instruction set. On Arm it marks its NEON code as
# using AES, and an array's constructor can inline that only if the whole file is so marked. No AES
# instruction results.
set(simd_options)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(simd_options -march=armv8-a+crypto)
endif()
set_source_files_properties(kernel/simd_steps.cpp kernel/simd_sums.cpp kernel/simd_panels.cpp
  PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "${simd_options}")

# For the reason, see kernel/sleef/functions.hpp.
file(GLOB sleef_sources kernel/sleef/*.cpp)
set_source_files_properties(${sleef_sources} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  set_source_files_properties(kernel/sleef/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(kernel/sleef/avx512f.cpp PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()

target_precompile_headers(talweg_objects PRIVATE <Eigen/Core> <fmt/format.h> <functional> <map>
                          <memory> <mutex> <optional> <span> <unordered_map>)

# ASan gives every inlined temporary its own place on the stack. The recursive parser would then need
# 17 kB for each level of nesting, where it otherwise needs under 2 kB.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  set_source_files_properties(formula/syntax.cpp PROPERTIES COMPILE_OPTIONS -fno-inline
                              SKIP_PRECOMPILE_HEADERS ON)
endif()
