# Every setting of the build. docs/installing.md explains them.

set(CUDNN_ROOT "$ENV{CUDNN_ROOT}" CACHE PATH "The cuDNN to use (default: found)")
set(CUDNNPP_GENERATED_DIR "" CACHE PATH "Output of cudnnpp-gen that was made elsewhere")
set(CUDNNPP_ANNOTATIONS "" CACHE STRING "Annotation files of your own, as a list")
option(CUDNNPP_REGENERATE "Generate even if generated/ fits the cuDNN found" OFF)
option(CUDNNPP_STRICT "Fail if a function lacks an annotation" OFF)

set(CUDNNPP_USE_PYTHON AUTO CACHE STRING "ON, OFF, or AUTO to leave out tests if Python is missing")
set_property(CACHE CUDNNPP_USE_PYTHON PROPERTY STRINGS AUTO ON OFF)
set(CUDNNPP_PYTHON "" CACHE FILEPATH "A Python with the generator's dependencies (default: set up)")
option(CUDNNPP_DOWNLOAD "Install what is missing from PyPI" ${PROJECT_IS_TOP_LEVEL})
set(CUDNNPP_VENV "${PROJECT_BINARY_DIR}/venv" CACHE PATH "The environment that downloads go to")

if(PROJECT_IS_TOP_LEVEL)
  find_package(GTest QUIET)
endif()
if(PROJECT_IS_TOP_LEVEL AND GTest_FOUND)
  option(CUDNNPP_BUILD_TESTS "Build the tests" ON)
else()
  option(CUDNNPP_BUILD_TESTS "Build the tests" OFF)
endif()
option(CUDNNPP_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CUDNNPP_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(CUDNNPP_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(CUDNNPP_PRECOMPILE_HEADERS "Use precompiled headers" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  # Whoever says nothing about optimisation gets a fast library.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

# g++ 12 sees an overlap in `"text" + std::string(...)` that is not there.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options(-Wno-restrict)
endif()
