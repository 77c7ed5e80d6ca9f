# Each source file is one program of the same name.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE cudnnpp::cudnnpp)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic)
endforeach()

add_custom_target(run_quickstart COMMAND quickstart USES_TERMINAL)
