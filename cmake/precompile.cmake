# Shortens builds that start from nothing. It hides a missing include, so the test preset has it off.

set(standard <algorithm> <array> <cmath> <functional> <memory> <optional> <span> <sstream> <string>
             <vector>)
target_precompile_headers(cudnnpp PRIVATE ${standard} <cudnnpp/detail/declarations.hpp>)

if(CUDNNPP_BUILD_TESTS)
  target_precompile_headers(cudnnpp_test_support PRIVATE
                            ${standard} <cudnnpp/cudnnpp.hpp> <gmock/gmock.h>)
  get_directory_property(targets DIRECTORY tests BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "_tests$")
  foreach(target IN LISTS targets)
    target_precompile_headers(${target} REUSE_FROM cudnnpp_test_support)
  endforeach()
endif()
