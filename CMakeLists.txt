cmake_minimum_required(VERSION 3.25)
project(cudnnpp VERSION 0.1.0 LANGUAGES CXX)

option(CUDNNPP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(CUDNNPP_GENERATED_DIR "${PROJECT_SOURCE_DIR}/generated" CACHE PATH "The generator's output")

find_package(CUDAToolkit REQUIRED)
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS "${CUDNN_ROOT}" ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include REQUIRED)
find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS "${CUDNN_ROOT}" "${CUDAToolkit_LIBRARY_DIR}" PATH_SUFFIXES lib REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CUDNNPP_GENERATED_DIR}/*.cpp" handwritten/*.cpp)
add_library(cudnnpp ${sources})
add_library(cudnnpp::cudnnpp ALIAS cudnnpp)
target_compile_features(cudnnpp PUBLIC cxx_std_20)
target_include_directories(cudnnpp PUBLIC "${CUDNNPP_GENERATED_DIR}" handwritten "${CUDNN_INCLUDE_DIR}")
target_link_libraries(cudnnpp PUBLIC "${CUDNN_LIBRARY}" CUDA::cudart)

if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(cudnnpp PRIVATE -Wall -Wextra -Wpedantic)
endif()

if(CUDNNPP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
