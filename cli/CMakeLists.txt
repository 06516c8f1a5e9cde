file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_executable(talweg_command ${sources})
set_target_properties(talweg_command PROPERTIES
  OUTPUT_NAME talweg
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(talweg_command PRIVATE talweg_objects talweg_settings CLI11::CLI11 fmt::fmt
                      FastFloat::fast_float)

foreach(kind man bash zsh)
  add_custom_command(TARGET talweg_command POST_BUILD
    COMMAND talweg_command --generate ${kind} > talweg.${kind})
endforeach()
