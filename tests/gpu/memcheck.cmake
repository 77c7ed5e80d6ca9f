# Runs the exactness tests of the executable TESTS under the compute-sanitizer SANITIZER.

function(memcheck report filter)
  execute_process(
    COMMAND "${SANITIZER}" --destroy-on-device-error kernel --padding 64 --show-backtrace no
            --print-limit 0 --report-api-errors no "${TESTS}" --gtest_also_run_disabled_tests
            "--gtest_filter=${filter}"
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  string(REGEX MATCHALL "trying [^\n]*|Invalid __global__|ERROR SUMMARY[^\n]*|[^\n]*FAILED[^\n]*"
         lines "${output}")
  if(NOT status EQUAL 0)
    list(APPEND lines "FAILED with exit status ${status}")
  endif()
  set(${report} "${lines}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND "${TESTS}" --gtest_filter=FirstExample.* OUTPUT_VARIABLE output)
if(output MATCHES "SKIPPED")
  message("SKIPPED: no GPU")
  return()
endif()

memcheck(clean "Exactness.BuffersOfExactly*:Exactness.Contradictory*")
if(clean MATCHES "FAILED" OR NOT clean MATCHES "ERROR SUMMARY: 0 errors")
  string(REGEX MATCHALL "trying [^;]*;Invalid|[^;]*(FAILED|SUMMARY)[^;]*" clean "${clean}")
  list(JOIN clean "\n" clean)
  message(FATAL_ERROR "Buffers that pass the checks are overrun:\n${clean}")
endif()

# cuDNN does not reach the end of every buffer, but each operation must reach that of one.
memcheck(short "Exactness.DISABLED_ShortRaw*")
set(tried "")
set(tripped "")
foreach(line IN LISTS short)
  if(line MATCHES "^trying ([^ ]+) (.*)")
    set(operation "${CMAKE_MATCH_1}")
    list(APPEND tried "${operation}")
  elseif(line MATCHES "Invalid")
    list(APPEND tripped "${operation}")
  endif()
endforeach()
list(REMOVE_DUPLICATES tried)
list(LENGTH tried count)
list(REMOVE_ITEM tried ${tripped})
if(tried OR count EQUAL 0)
  message(FATAL_ERROR "No short buffer tripped memcheck in: ${tried}")
endif()
message("Exact buffers are clean, and a short one trips memcheck in each of ${count} operations")
