# Finds cuDNN and the CUDA runtime, and defines the target cudnnpp::cudnn for the two.
# The build and the installed package both use this file.

include_guard(GLOBAL)

# Where an installation under `prefix` may keep its headers and libraries, as two lists.
macro(_cudnnpp_folders prefix)
  set(includes "${prefix}/include" "${prefix}/include/${CMAKE_LIBRARY_ARCHITECTURE}")
  set(libraries "${prefix}/lib" "${prefix}/lib64" "${prefix}/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
endmacro()

# The installations that a prefix may hold: itself, a tarball, conda's targets, NVIDIA's wheels.
function(_cudnnpp_installations result prefix wheel)
  file(GLOB nested LIST_DIRECTORIES true
       "${prefix}/cuda" "${prefix}/cudnn-*-archive" "${prefix}/targets/${CMAKE_SYSTEM_PROCESSOR}-*"
       "${prefix}/targets/sbsa-linux" "${prefix}/${wheel}" "${prefix}/nvidia/${wheel}"
       "${prefix}/lib/python3*/*-packages/nvidia/${wheel}")
  set(${result} "${prefix}" ${nested} PARENT_SCOPE)
endfunction()

# The prefixes to search when the user has chosen none, best first.
function(_cudnnpp_usual_prefixes result toolkit)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST from_environment)
  set(prefixes ${CMAKE_PREFIX_PATH} ${from_environment} $ENV{VIRTUAL_ENV} $ENV{CONDA_PREFIX}
               ${toolkit} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
  foreach(prefix IN ITEMS /usr/local /usr /opt)
    list(APPEND prefixes "${CMAKE_SYSROOT}${prefix}")
  endforeach()
  if(NOT CMAKE_CROSSCOMPILING)
    # A plain `pip install` puts wheels wherever that Python keeps them.
    execute_process(
      COMMAND python3 -c "import site; print(*site.getsitepackages(), site.USER_SITE, sep=';')"
      OUTPUT_VARIABLE site_packages OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    list(APPEND prefixes ${site_packages})
  endif()
  list(APPEND prefixes ${CUDNNPP_VENV})
  list(REMOVE_DUPLICATES prefixes)
  list(REMOVE_ITEM prefixes "" ${CMAKE_IGNORE_PREFIX_PATH})
  set(${result} ${prefixes} PARENT_SCOPE)
endfunction()

# Empty unless the folder holds a cuDNN. Up to 7 the version is in cudnn.h itself.
function(_cudnnpp_header_version result folder)
  set(${result} "" PARENT_SCOPE)
  set(pattern "#[ \t]*define[ \t]+CUDNN_")
  file(STRINGS "${folder}/cudnn.h" lines REGEX "${pattern}(MAJOR|MINOR|PATCHLEVEL)")
  if(NOT lines AND EXISTS "${folder}/cudnn_version.h")
    file(STRINGS "${folder}/cudnn_version.h" lines REGEX "${pattern}(MAJOR|MINOR|PATCHLEVEL)")
  endif()
  set(numbers "")
  foreach(part IN ITEMS MAJOR MINOR PATCHLEVEL)
    if(NOT lines MATCHES "${pattern}${part}[ \t]+([0-9]+)")
      return()
    endif()
    list(APPEND numbers ${CMAKE_MATCH_1})
  endforeach()
  list(JOIN numbers . version)
  set(${result} ${version} PARENT_SCOPE)
endfunction()

# Like cudnnpp-gen, this takes a prefix, an include folder or cudnn.h.
function(_cudnnpp_prefix_of result place)
  cmake_path(ABSOLUTE_PATH place NORMALIZE)
  if(EXISTS "${place}/cudnn.h" OR place MATCHES "/cudnn\\.h$")
    string(REGEX REPLACE "/include(/[^/]+-linux-[^/]+)?(/|/cudnn\\.h)?$" "" place "${place}")
  endif()
  string(REGEX REPLACE "(.)/$" "\\1" place "${place}")
  set(${result} "${place}" PARENT_SCOPE)
endfunction()

# Header and library must come from one installation, and from `series` (as in 9.19) if given.
function(_cudnnpp_search_cudnn series)
  set(looked "")
  foreach(prefix IN LISTS ARGN)
    _cudnnpp_installations(installations "${prefix}" cudnn)
    foreach(installation IN LISTS installations)
      _cudnnpp_folders("${installation}")
      set(outcome "no include/cudnn.h")
      foreach(include IN LISTS includes)
        if(NOT EXISTS "${include}/cudnn.h")
          continue()
        endif()
        _cudnnpp_header_version(version "${include}")
        string(REGEX MATCH "^([0-9]+)\\.[0-9]+" its_series "${version}")
        set(name "libcudnn.so.${CMAKE_MATCH_1}")
        if(NOT version)
          set(outcome "its cudnn.h defines no version")
        elseif(series AND NOT series STREQUAL its_series)
          set(outcome "cuDNN ${version}, not ${series}")
        else()
          set(outcome "the header of cuDNN ${version}, but no ${name}")
          foreach(library IN LISTS libraries)
            if(EXISTS "${library}/${name}")
              set(CUDNN_INCLUDE_DIR "${include}")
              set(CUDNN_LIBRARY "${library}/${name}")
              set(CUDNN_VERSION ${version})
              set(CUDNN_SERIES ${its_series})
              return(PROPAGATE CUDNN_INCLUDE_DIR CUDNN_LIBRARY CUDNN_VERSION CUDNN_SERIES)
            endif()
          endforeach()
        endif()
      endforeach()
      string(APPEND looked "\n  ${installation}: ${outcome}")
    endforeach()
  endforeach()
  string(CONCAT CUDNNPP_CUDNN_PROBLEM
         "cuDNN was not found. Set CUDNN_ROOT to the folder that holds its include/ and lib/. "
         "Looked in:${looked}\n")
  return(PROPAGATE CUDNNPP_CUDNN_PROBLEM)
endfunction()

# FindCUDAToolkit needs nvcc, which neither wheels nor this library do.
function(_cudnnpp_search_cuda)
  set(looked "")
  foreach(prefix IN LISTS ARGN)
    _cudnnpp_installations(installations "${prefix}" "cu*")
    list(FILTER installations EXCLUDE REGEX "/nvidia/(cu(blas|dnn|f|rand|s)[^/]*)$")
    foreach(installation IN LISTS installations)
      _cudnnpp_folders("${installation}")
      list(TRANSFORM libraries APPEND "/libcudart.so.[0-9][0-9]*")
      file(GLOB runtimes ${libraries})
      # The wheels of CUDA 12 keep crt/ and nv/ in packages of their own.
      cmake_path(GET installation PARENT_PATH beside)
      set(folders "")
      set(outcome "no crt/host_defines.h")
      foreach(folder IN ITEMS "${installation}/include" "${installation}/include/cccl"
                              "${beside}/cuda_nvcc/include" "${beside}/cuda_cccl/include")
        if(IS_DIRECTORY "${folder}")
          list(APPEND folders "${folder}")
        endif()
        if(EXISTS "${folder}/crt/host_defines.h")
          set(outcome "")
        endif()
      endforeach()
      if(NOT EXISTS "${installation}/include/cuda_runtime_api.h")
        set(outcome "no include/cuda_runtime_api.h")
      elseif(NOT runtimes)
        set(outcome "no libcudart")
      elseif(NOT outcome)
        set(CUDNNPP_CUDA_INCLUDE_DIRS ${folders})
        list(GET runtimes 0 CUDNNPP_CUDART_LIBRARY)
        return(PROPAGATE CUDNNPP_CUDA_INCLUDE_DIRS CUDNNPP_CUDART_LIBRARY)
      endif()
      string(APPEND looked "\n  ${installation}: ${outcome}")
    endforeach()
  endforeach()
  string(CONCAT CUDNNPP_CUDA_PROBLEM
         "The CUDA runtime was not found. Set CUDAToolkit_ROOT to the folder that holds its "
         "include/ and lib/. Looked in:${looked}\n")
  return(PROPAGATE CUDNNPP_CUDA_PROBLEM)
endfunction()

set_property(GLOBAL PROPERTY CUDNNPP_FIND_RESULTS
  CUDNN_INCLUDE_DIR CUDNN_LIBRARY CUDNN_VERSION CUDNN_SERIES CUDNNPP_CUDNN_PROBLEM
  CUDNNPP_CUDA_INCLUDE_DIRS CUDNNPP_CUDART_LIBRARY CUDNNPP_CUDA_PROBLEM)

# cudnnpp_find_cudnn([SERIES <major.minor>] [HINTS <prefix>...])
# Sets the variables listed above. A *_PROBLEM is empty if that part was found.
function(cudnnpp_find_cudnn)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" SERIES HINTS)
  get_property(results GLOBAL PROPERTY CUDNNPP_FIND_RESULTS)
  foreach(name IN LISTS results)
    set(${name} "")
  endforeach()

  # This follows the CUDA that the project already uses, and the nvcc on PATH.
  find_package(CUDAToolkit QUIET)
  set(toolkit "")
  if(CUDAToolkit_FOUND)
    list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit)
    cmake_path(GET toolkit PARENT_PATH toolkit)
  endif()
  _cudnnpp_usual_prefixes(usual "${toolkit}")

  if(NOT DEFINED CUDNN_ROOT)
    set(CUDNN_ROOT "$ENV{CUDNN_ROOT}")
  endif()
  if(CUDNN_ROOT)
    _cudnnpp_prefix_of(chosen "${CUDNN_ROOT}")
    _cudnnpp_search_cudnn("${arg_SERIES}" "${chosen}")
  else()
    _cudnnpp_search_cudnn("${arg_SERIES}" ${arg_HINTS} ${usual})
  endif()

  set(beside "")
  if(CUDNN_INCLUDE_DIR)
    _cudnnpp_prefix_of(beside "${CUDNN_INCLUDE_DIR}")
    string(REGEX REPLACE "/nvidia/cudnn$" "/nvidia" beside "${beside}")
  endif()
  set(prefixes ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT})
  if(NOT prefixes)
    set(prefixes ${toolkit} ${beside} ${arg_HINTS} ${usual})
  endif()
  list(REMOVE_DUPLICATES prefixes)
  _cudnnpp_search_cuda(${prefixes})
  return(PROPAGATE ${results})
endfunction()

# No order of -I and -isystem puts a folder such as /usr/include ahead of a CUDA folder that holds
# another cudnn.h. Headers that forward to the chosen ones by full path always come first.
function(_cudnnpp_write_forwarding_headers folder)
  file(GLOB names RELATIVE "${CUDNN_INCLUDE_DIR}" "${CUDNN_INCLUDE_DIR}/cudnn*.h")
  file(GLOB stale RELATIVE "${folder}" "${folder}/cudnn*.h")
  list(REMOVE_ITEM stale ${names})
  foreach(name IN LISTS stale)
    file(REMOVE "${folder}/${name}")
  endforeach()
  foreach(name IN LISTS names)
    file(CONFIGURE OUTPUT "${folder}/${name}" @ONLY
         CONTENT "#pragma GCC system_header\n#include \"@CUDNN_INCLUDE_DIR@/@name@\"\n")
  endforeach()
endfunction()

# The linker flags with which a program loads the chosen cuDNN, installed or not.
function(cudnnpp_loader_flags result)
  cmake_path(GET CUDNN_LIBRARY PARENT_PATH cudnn_folder)
  cmake_path(GET CUDNN_LIBRARY FILENAME name)
  cmake_path(GET CUDNNPP_CUDART_LIBRARY PARENT_PATH cuda_folder)
  set(system_folders ${CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES}
                     ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  list(FILTER system_folders INCLUDE REGEX "^(/usr)?/lib")
  set(folders "${cudnn_folder}" "${cuda_folder}")
  list(REMOVE_ITEM folders ${system_folders})
  if(cuda_folder IN_LIST folders AND EXISTS "${cuda_folder}/${name}")
    list(PREPEND folders "${cudnn_folder}")
  endif()
  list(REMOVE_DUPLICATES folders)
  list(TRANSFORM folders PREPEND "-Wl,-rpath," OUTPUT_VARIABLE flags)

  # libcudnn opens its sub-libraries by name, they need each other, and it aborts if one is not
  # found. One that does not look beside itself needs the program's path, which only the older
  # kind of entry passes on. That kind outranks LD_LIBRARY_PATH, so it is not used without need.
  file(GLOB sub_libraries "${cudnn_folder}/libcudnn_*.so*")
  if(sub_libraries AND cudnn_folder IN_LIST folders)
    foreach(library IN LISTS CUDNN_LIBRARY sub_libraries)
      execute_process(COMMAND "${CMAKE_READELF}" -d "${library}" OUTPUT_VARIABLE entries ERROR_QUIET)
      string(REGEX MATCH "NEEDED[^\n]*libcudnn" needs_another "${entries}")
      if((needs_another OR library STREQUAL CUDNN_LIBRARY) AND NOT entries MATCHES "ORIGIN")
        list(APPEND flags "-Wl,--disable-new-dtags")
        break()
      endif()
    endforeach()
  endif()
  if(CMAKE_SKIP_RPATH)
    set(flags "")
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(cudnnpp_add_cudnn_target)
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/cudnnpp-cudnn-headers")
  _cudnnpp_write_forwarding_headers("${headers}")
  cudnnpp_loader_flags(flags)
  list(TRANSFORM flags REPLACE "^-Wl," "LINKER:")

  add_library(cudnnpp::cuda_runtime SHARED IMPORTED GLOBAL)
  set_target_properties(cudnnpp::cuda_runtime PROPERTIES
    IMPORTED_LOCATION "${CUDNNPP_CUDART_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${CUDNNPP_CUDA_INCLUDE_DIRS}")

  add_library(cudnnpp::cudnn SHARED IMPORTED GLOBAL)
  set_target_properties(cudnnpp::cudnn PROPERTIES
    IMPORTED_LOCATION "${CUDNN_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${headers}"
    INTERFACE_LINK_LIBRARIES cudnnpp::cuda_runtime
    INTERFACE_LINK_OPTIONS "${flags}"
    SYSTEM OFF)
endfunction()
