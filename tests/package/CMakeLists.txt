# A user's project. scripts/check-package copies it out of the checkout and builds it.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(NOT DEFINED WAY)
  find_package(talweg 0.1 REQUIRED)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${CHECKOUT} talweg)
elseif(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(talweg SOURCE_DIR ${CHECKOUT})
  FetchContent_MakeAvailable(talweg)
endif()

if(DEFINED WAY AND (CMAKE_BUILD_TYPE OR TARGET talweg_tests OR TARGET talweg_command))
  message(FATAL_ERROR "Talweg set the build type, or brought more than its library")
endif()

function(add_program name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE talweg::talweg)
endfunction()

add_program(example example.cpp)
add_program(native alignment.cpp -march=native)
add_program(avx2 alignment.cpp -mavx2)
add_program(wrong_shape wrong_shape.cpp)

foreach(mistake add_to_double initialise_double return_double assign_matrix assign_element push_back
                pass_as_double accumulate_from_double)
  add_program(${mistake} lost_derivative.cpp -DMISTAKE=${mistake})
endforeach()
