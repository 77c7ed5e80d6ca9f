# Registers each pytest suite with CTest, under its folder's name.

if(NOT CUDNNPP_PYTHON)
  return()
endif()

foreach(suite IN ITEMS generator)
  add_test(NAME ${suite} COMMAND "${CUDNNPP_PYTHON}" -m pytest -q tests/${suite}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  list(GET CUDNNPP_CUDA_INCLUDE_DIRS 0 cuda_prefix)
  cmake_path(GET cuda_prefix PARENT_PATH cuda_prefix)
  set_tests_properties(${suite} PROPERTIES
    LABELS ${suite} ENVIRONMENT "CUDNN_ROOT=${CUDNN_INCLUDE_DIR};CUDAToolkit_ROOT=${cuda_prefix}")
endforeach()
