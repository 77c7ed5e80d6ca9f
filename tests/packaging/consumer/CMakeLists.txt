# A user's project. It takes cudnnpp from a git URL, from a source folder, or as installed.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(cudnnpp GIT_REPOSITORY "${FROM_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(cudnnpp)
elseif(FROM_FOLDER)
  add_subdirectory("${FROM_FOLDER}" cudnnpp)
else()
  find_package(cudnnpp 0.1 REQUIRED)
  # A second search, as by another dependency, must do no harm.
  find_package(cudnnpp REQUIRED)
endif()

set(PROGRAM main.cpp CACHE STRING "The source file")
add_executable(consumer ${PROGRAM})
target_link_libraries(consumer PRIVATE cudnnpp::cudnnpp)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Werror)
