# Everything that the build takes from PyPI. It all goes into one environment, CUDNNPP_VENV.

set(CUDNNPP_CUDA_WHEELS
    nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88 nvidia-cuda-cccl==13.0.85)
# The release that generated/ was made from, with what it loads, for each major version of CUDA.
set(CUDNNPP_CUDNN_WHEELS_12 nvidia-cudnn-cu12==9.19.0.56 nvidia-cuda-nvrtc-cu12)
set(CUDNNPP_CUDNN_WHEELS_13
    nvidia-cudnn-cu13==9.19.0.56 nvidia-cublas==13.1.0.3 nvidia-cuda-nvrtc==13.0.88)

# Runs `pip install` with the remaining arguments. Sets `problem` to the reason if that fails.
function(cudnnpp_pip_install problem)
  set(${problem} "" PARENT_SCOPE)
  if(NOT EXISTS "${CUDNNPP_VENV}/bin/pip")
    find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
    if(NOT Python3_FOUND)
      set(${problem} "Python 3.11 or later was not found." PARENT_SCOPE)
      return()
    endif()
    execute_process(COMMAND "${Python3_EXECUTABLE}" -m venv "${CUDNNPP_VENV}"
                    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  else()
    set(failed 0)
  endif()
  if(NOT failed)
    execute_process(COMMAND "${CUDNNPP_VENV}/bin/python" -m pip install --quiet --retries 2 ${ARGN}
                    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(failed)
    set(${problem} "Installing into ${CUDNNPP_VENV} failed:\n${log}" PARENT_SCOPE)
  endif()
endfunction()

function(_cudnnpp_install_wheels what)
  list(JOIN ARGN ", " names)
  message(STATUS "cudnnpp: this machine has no ${what}, so NVIDIA's wheels are being installed "
                 "into ${CUDNNPP_VENV}, under NVIDIA's licence: ${names}")
  cudnnpp_pip_install(problem ${ARGN})
  if(problem)
    message(FATAL_ERROR "${CUDNNPP_CUDNN_PROBLEM}${CUDNNPP_CUDA_PROBLEM}${problem}")
  endif()
endfunction()

# Finds cuDNN and CUDA, installs whichever is missing if that is allowed, and adds their target.
function(cudnnpp_provide_cudnn)
  cudnnpp_find_cudnn()
  # A choice that turns out wrong is reported, never replaced.
  if(CUDNNPP_DOWNLOAD AND CUDNNPP_USE_PYTHON AND NOT (CUDNN_ROOT AND CUDNNPP_CUDNN_PROBLEM))
    if(CUDNNPP_CUDA_PROBLEM AND "${CUDAToolkit_ROOT}$ENV{CUDAToolkit_ROOT}" STREQUAL "")
      _cudnnpp_install_wheels("CUDA runtime" ${CUDNNPP_CUDA_WHEELS})
      cudnnpp_find_cudnn()
    endif()
    string(REGEX MATCH "libcudart\\.so\\.([0-9]+)" ignored "${CUDNNPP_CUDART_LIBRARY}")
    set(wheels ${CUDNNPP_CUDNN_WHEELS_${CMAKE_MATCH_1}})
    if(CUDNNPP_CUDNN_PROBLEM AND wheels)
      _cudnnpp_install_wheels(cuDNN ${wheels})
      cudnnpp_find_cudnn()
    endif()
  endif()
  if(CUDNNPP_CUDNN_PROBLEM OR CUDNNPP_CUDA_PROBLEM)
    set(offer "")
    if(NOT CUDNNPP_DOWNLOAD AND NOT CUDNN_ROOT)
      set(offer "-DCUDNNPP_DOWNLOAD=ON installs NVIDIA's wheels into the build tree instead.")
    endif()
    message(FATAL_ERROR "${CUDNNPP_CUDNN_PROBLEM}${CUDNNPP_CUDA_PROBLEM}${offer}")
  endif()
  message(STATUS "cudnnpp: cuDNN ${CUDNN_VERSION} is ${CUDNN_LIBRARY}")
  message(STATUS "cudnnpp: the CUDA runtime is ${CUDNNPP_CUDART_LIBRARY}")
  cudnnpp_add_cudnn_target()
  get_property(results GLOBAL PROPERTY CUDNNPP_FIND_RESULTS)
  return(PROPAGATE ${results})
endfunction()
