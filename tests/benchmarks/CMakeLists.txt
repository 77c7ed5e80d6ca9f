if(NOT TARGET cudnnpp_test_support)
  message(FATAL_ERROR "The benchmarks use the tests' support code: set CUDNNPP_BUILD_TESTS=ON")
endif()
find_package(benchmark REQUIRED)
find_package(GTest REQUIRED)
find_path(CUDNN_FRONTEND_INCLUDE_DIR cudnn_frontend.h DOC "The headers of cudnn-frontend, a peer")
find_program(CUDNNPP_TORCH_PYTHON python3 DOC "A Python that has PyTorch, a peer")

add_custom_target(cudnnpp_benchmarks)

foreach(folder IN ITEMS calls searches)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(benchmark_${folder} ${sources})
  target_link_libraries(benchmark_${folder} PRIVATE cudnnpp_test_support benchmark::benchmark_main)
  add_dependencies(cudnnpp_benchmarks benchmark_${folder})
endforeach()

add_library(do_nothing_cudnn MODULE do_nothing_cudnn.cpp)
add_dependencies(cudnnpp_benchmarks do_nothing_cudnn)

add_subdirectory(graph)

set(includes "${CUDNNPP_GENERATED_DIR}" "${PROJECT_SOURCE_DIR}/handwritten" "${CUDNN_INCLUDE_DIR}"
             ${CUDNNPP_CUDA_INCLUDE_DIRS})
if(CUDNN_FRONTEND_INCLUDE_DIR)
  list(APPEND includes "${CUDNN_FRONTEND_INCLUDE_DIR}")
endif()
add_custom_target(run_benchmarks
  COMMAND "${CUDNNPP_TORCH_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/run.py"
          --build "${PROJECT_BINARY_DIR}" --compiler "${CMAKE_CXX_COMPILER}" --include ${includes}
  USES_TERMINAL VERBATIM)
add_dependencies(run_benchmarks cudnnpp_benchmarks)
