file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# A library of its own, so that switching MPI on or off recompiles nothing else.
if(TALWEG_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(talweg_team STATIC team/mpi.cpp)
  target_link_libraries(talweg_team PRIVATE MPI::MPI_CXX)
else()
  add_library(talweg_team STATIC team/alone.cpp)
endif()
target_include_directories(talweg_team PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(talweg_team PRIVATE talweg_settings)

add_executable(talweg_command ${sources})
set_target_properties(talweg_command PROPERTIES
  OUTPUT_NAME talweg
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(talweg_command PRIVATE talweg_objects talweg_settings CLI11::CLI11 fmt::fmt
                      FastFloat::fast_float talweg_team)

foreach(kind man bash zsh)
  add_custom_command(TARGET talweg_command POST_BUILD
    COMMAND talweg_command --generate ${kind} > talweg.${kind})
endforeach()
