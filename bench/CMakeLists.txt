# Each NAME.cpp is a program, bench_NAME, that the Python side runs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_include_directories(bench_${name} PRIVATE .)
  target_link_libraries(bench_${name}
    PRIVATE talweg_objects talweg_settings nlohmann_json::nlohmann_json)
endforeach()

add_subdirectory(peers)
