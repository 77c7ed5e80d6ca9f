find_package(GTest REQUIRED)
include(GoogleTest)

add_library(cudnnpp_test_options INTERFACE)
target_include_directories(cudnnpp_test_options INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(cudnnpp_test_options INTERFACE -Wall -Wextra -Wpedantic)
target_link_libraries(cudnnpp_test_options INTERFACE cudnnpp::cudnnpp GTest::gtest GTest::gmock)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp)
add_library(cudnnpp_test_support STATIC ${sources})
target_link_libraries(cudnnpp_test_support PUBLIC cudnnpp_test_options)

# One executable from every source file under a folder. Its tests get the folder's name as a label.
function(cudnnpp_add_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(cudnnpp_${folder}_tests ${sources})
  target_link_libraries(cudnnpp_${folder}_tests PRIVATE cudnnpp_test_support GTest::gtest_main)
  add_test(NAME ${folder} COMMAND cudnnpp_${folder}_tests)
  set_tests_properties(${folder} PROPERTIES LABELS ${folder})
endfunction()

cudnnpp_add_tests(host)
cudnnpp_add_tests(gpu)

if(CUDNNPP_PYTHON)
  cudnnpp_add_tests(stand_in)
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/stand_in/fake/make_stand_in.py")
  add_custom_command(
    OUTPUT cudnn_stand_in.cpp
    COMMAND ${CUDNNPP_WITH_GENERATOR} "${CUDNNPP_PYTHON}" "${script}" cudnn_stand_in.cpp
            "${CUDNN_INCLUDE_DIR}" ${CUDNNPP_CUDA_INCLUDE_DIRS}
    DEPENDS "${script}" "${CUDNN_INCLUDE_DIR}/cudnn.h"
    VERBATIM)
  target_sources(cudnnpp_stand_in_tests PRIVATE cudnn_stand_in.cpp)
  target_compile_definitions(cudnnpp_stand_in_tests PRIVATE CUDNNPP_REAL_CUDNN="${CUDNN_LIBRARY}")
  target_link_libraries(cudnnpp_stand_in_tests PRIVATE ${CMAKE_DL_LIBS})
endif()
