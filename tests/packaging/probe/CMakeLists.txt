# Uses only the part of the build that finds cuDNN, so that a stub can stand for it.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)

foreach(part IN ITEMS options find_cudnn downloads)
  include("${CMAKE_CURRENT_SOURCE_DIR}/../../../cmake/${part}.cmake")
endforeach()
cudnnpp_provide_cudnn()

add_executable(probe probe.cpp)
# A project may well name CUDA first, whose folders may hold another cuDNN.
target_link_libraries(probe PRIVATE cudnnpp::cuda_runtime cudnnpp::cudnn)
install(TARGETS probe)
