# Runs the exactness tests of the executable TESTS under the compute-sanitizer SANITIZER.
# OPERATIONS, a GoogleTest pattern, picks some of them.

if(NOT OPERATIONS)
  set(OPERATIONS "*")
endif()

function(memcheck filter)
  execute_process(
    COMMAND "${SANITIZER}" --padding 64 --show-backtrace no --print-limit 1 --report-api-errors no
            ${ARGN} "${TESTS}" --gtest_also_run_disabled_tests "--gtest_filter=${filter}"
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  set(output "${output}" PARENT_SCOPE)
  set(status "${status}" PARENT_SCOPE)
endfunction()

memcheck("Exactness.BuffersOfExactly*/${OPERATIONS}:Exactness.Contradictory*/${OPERATIONS}")
if(output MATCHES "SKIPPED")
  message("SKIPPED: no GPU")
  return()
elseif(NOT status EQUAL 0 OR NOT output MATCHES "ERROR SUMMARY: 0 errors")
  message(FATAL_ERROR "Buffers that pass the checks are overrun:\n${output}")
endif()

# An overrun ends a process's use of the GPU, so each operation gets its own.
set(overrun "Exactness.DISABLED_AShortRawBufferOverruns")
execute_process(COMMAND "${TESTS}" --gtest_list_tests "--gtest_filter=${overrun}/${OPERATIONS}"
                OUTPUT_VARIABLE listed)
string(REGEX MATCHALL "/cudnn[A-Za-z0-9_]+" operations "${listed}")
if(NOT operations)
  message(FATAL_ERROR "No operation matches ${OPERATIONS}")
endif()
foreach(operation IN LISTS operations)
  set(options "")
  if(operation MATCHES "Find")
    # A Find call does not return once its context is gone.
    set(options --destroy-on-device-error kernel)
  endif()
  memcheck("${overrun}${operation}" ${options})
  if(output MATCHES "Invalid __global__")
    message("${operation}: exact buffers are clean, and a short one trips memcheck")
  elseif(status EQUAL 0 AND NOT output MATCHES "trying")
    message("${operation}: exact buffers are clean, and cuDNN is told the size of each")
  else()
    message(FATAL_ERROR "${operation}: no short buffer trips memcheck:\n${output}")
  endif()
endforeach()
