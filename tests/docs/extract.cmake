# Writes the C++ blocks of the Markdown page PAGE to OUTPUT as one function. Each block is a scope
# inside the one before, so that it sees the earlier variables and may declare its own.

file(READ "${PAGE}" rest)
set(includes "")
set(body "")
set(closing "")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  set(block "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
  string(REGEX MATCHALL "#include [^\n]*\n" found "${block}")
  list(JOIN found "" found)
  string(APPEND includes "${found}")
  string(REGEX REPLACE "#include [^\n]*\n" "" block "${block}")
  string(APPEND body "{\n${block}")
  string(APPEND closing "}")
endwhile()
if(rest MATCHES "```cpp")
  message(FATAL_ERROR "${PAGE} has a C++ block that holds a backtick or does not end")
endif()

file(WRITE "${OUTPUT}" "#include <cudnnpp/cudnnpp.hpp>
#include <fstream>
#include <iostream>
#include <vector>
${includes}
using namespace cudnnpp;
[[maybe_unused]] static void page() {
${body}${closing}}
")
