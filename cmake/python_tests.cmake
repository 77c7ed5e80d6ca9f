# The checks that need Python. Each pytest suite is one test, named after its folder.

if(NOT CUDNNPP_PYTHON)
  return()
endif()

cudnnpp_generate_command(command "${PROJECT_SOURCE_DIR}/generated")
add_custom_target(check_generated COMMAND ${command} --check --strict VERBATIM)

foreach(suite IN ITEMS generator packaging)
  add_test(NAME ${suite} COMMAND "${CUDNNPP_PYTHON}" -m pytest -q tests/${suite}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  list(GET CUDNNPP_CUDA_INCLUDE_DIRS 0 cuda_prefix)
  cmake_path(GET cuda_prefix PARENT_PATH cuda_prefix)
  set_tests_properties(${suite} PROPERTIES
    LABELS ${suite} ENVIRONMENT "CUDNN_ROOT=${CUDNN_INCLUDE_DIR};CUDAToolkit_ROOT=${cuda_prefix}")
endforeach()
