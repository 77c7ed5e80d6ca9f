cmake_minimum_required(VERSION 3.25)
project(cudnnpp VERSION 0.1.0 DESCRIPTION "Checked C++20 bindings for NVIDIA cuDNN" LANGUAGES CXX)

include(cmake/options.cmake)
include(cmake/find_cudnn.cmake)
include(cmake/downloads.cmake)
include(cmake/generator.cmake)

cudnnpp_provide_cudnn()
cudnnpp_provide_generated_sources()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     "${CUDNNPP_GENERATED_DIR}/cudnnpp/*.cpp" handwritten/*.cpp)
add_library(cudnnpp ${sources})
add_library(cudnnpp::cudnnpp ALIAS cudnnpp)
target_compile_features(cudnnpp PUBLIC cxx_std_20)
target_include_directories(cudnnpp PUBLIC "$<BUILD_INTERFACE:${CUDNNPP_GENERATED_DIR}>"
                                          "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/handwritten>")
target_link_libraries(cudnnpp PUBLIC cudnnpp::cudnn)
set_target_properties(cudnnpp PROPERTIES
  CXX_SCAN_FOR_MODULES OFF
  DEFINE_SYMBOL ""
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Without this, position-independent code cannot inline one of our functions into another.
target_compile_options(cudnnpp PRIVATE
  "$<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>")
if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(cudnnpp PRIVATE -Wall -Wextra -Wpedantic)
endif()

if(CUDNNPP_INSTALL)
  include(cmake/install.cmake)
endif()

if(CUDNNPP_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(CUDNNPP_BUILD_TESTS)
  enable_testing()
  cudnnpp_provide_python("the generator's tests and the stand-in tests" EXTRA test OPTIONAL)
  add_subdirectory(tests)
  include(cmake/python_tests.cmake)
endif()

if(CUDNNPP_BUILD_BENCHMARKS)
  add_subdirectory(tests/benchmarks)
endif()

if(CUDNNPP_PRECOMPILE_HEADERS)
  include(cmake/precompile.cmake)
endif()
