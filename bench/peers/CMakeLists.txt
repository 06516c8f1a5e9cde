# Programs that time other libraries. Only the target bench_peers builds them.
add_custom_target(bench_peers)

# Adds bench_NAME, if the header and the libraries that follow it are installed.
function(talweg_add_peer name header)
  set(cppad ${PROJECT_SOURCE_DIR}/.cache/cppad)
  find_path(TALWEG_PEER_${name}_INCLUDE ${header} HINTS ${cppad}/include)
  set(libraries)
  foreach(library IN LISTS ARGN)
    find_library(TALWEG_PEER_${library} ${library} HINTS ${cppad}/lib)
    list(APPEND libraries ${TALWEG_PEER_${library}})
  endforeach()
  if(NOT TALWEG_PEER_${name}_INCLUDE OR libraries MATCHES NOTFOUND)
    return()
  endif()

  add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(bench_${name} PRIVATE ..)
  target_include_directories(bench_${name} SYSTEM PRIVATE ${TALWEG_PEER_${name}_INCLUDE})
  target_link_libraries(bench_${name}
    PRIVATE talweg_settings Eigen3::Eigen nlohmann_json::nlohmann_json ${libraries})
  # Left out of the compile commands, so that clang-tidy checks the same files on every machine.
  set_target_properties(bench_${name} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(bench_peers bench_${name})
endfunction()

talweg_add_peer(tape_adolc adolc/adolc.h adolc)
talweg_add_peer(tape_cppad cppad/cppad.hpp cppad_lib)
talweg_add_peer(lbfgs_liblbfgs lbfgs.h lbfgs)
talweg_add_peer(lbfgs_nlopt nlopt.hpp nlopt_cxx)
talweg_add_peer(lbfgs_ceres ceres/gradient_problem.h ceres glog)
