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
