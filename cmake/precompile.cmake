# Shortens builds that start from nothing. It hides a missing include, so the test preset has it off.

set(standard <algorithm> <array> <cmath> <functional> <memory> <optional> <span> <sstream> <string>
             <vector>)
target_precompile_headers(cudnnpp PRIVATE ${standard} <cudnnpp/detail/declarations.hpp>)

if(CUDNNPP_BUILD_TESTS)
  get_directory_property(targets DIRECTORY tests BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "_(tests|test_support)$")
  foreach(target IN LISTS targets)
    target_precompile_headers(${target} PRIVATE ${standard} <cudnnpp/cudnnpp.hpp> <gmock/gmock.h>)
  endforeach()
endif()
