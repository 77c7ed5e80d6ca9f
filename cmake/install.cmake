# Install rules: the library, its headers, a CMake package and a pkg-config file.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/cudnnpp")

install(TARGETS cudnnpp EXPORT cudnnpp INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY "${CUDNNPP_GENERATED_DIR}/cudnnpp" handwritten/cudnnpp
        TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
install(EXPORT cudnnpp NAMESPACE cudnnpp:: FILE cudnnpp-targets.cmake
        DESTINATION "${package_folder}")

# The package looks first where this build found cuDNN and CUDA.
_cudnnpp_prefix_of(cudnn_prefix "${CUDNN_INCLUDE_DIR}")
list(GET CUDNNPP_CUDA_INCLUDE_DIRS 0 cuda_prefix)
cmake_path(GET cuda_prefix PARENT_PATH cuda_prefix)
configure_file(cmake/cudnnpp-config.cmake.in package/cudnnpp-config.cmake @ONLY)
write_basic_package_version_file(package/cudnnpp-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/cudnnpp-config.cmake"
              "${PROJECT_BINARY_DIR}/package/cudnnpp-config-version.cmake" cmake/find_cudnn.cmake
        DESTINATION "${package_folder}")

block()
  # Paths are relative to the file itself, so that the installation can be moved.
  set(here "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${here}"
             OUTPUT_VARIABLE includedir)
  list(TRANSFORM CUDNNPP_CUDA_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE cflags)
  set(libs "")
  foreach(library IN ITEMS "${CUDNN_LIBRARY}" "${CUDNNPP_CUDART_LIBRARY}")
    cmake_path(GET library PARENT_PATH folder)
    cmake_path(GET library FILENAME name)
    list(APPEND libs "-L${folder}" "-l:${name}")
  endforeach()
  cudnnpp_loader_flags(loader)
  if(BUILD_SHARED_LIBS AND NOT CMAKE_SKIP_RPATH)
    list(APPEND loader "-Wl,-rpath,\${libdir}")
  endif()
  # pkgconf keeps the spaces of a path only if no other linker option comes just before it.
  list(JOIN loader "" loader)
  string(REGEX REPLACE "(.)-Wl," "\\1," loader "${loader}")
  list(APPEND libs ${loader})
  foreach(flags IN ITEMS cflags libs)
    list(TRANSFORM ${flags} REPLACE " " "\\\\ ")
    list(JOIN ${flags} " " ${flags})
  endforeach()
  configure_file(cmake/cudnnpp.pc.in package/cudnnpp.pc @ONLY)
endblock()
install(FILES "${PROJECT_BINARY_DIR}/package/cudnnpp.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
get_target_property(forwarding_headers cudnnpp::cudnn INTERFACE_INCLUDE_DIRECTORIES)
install(DIRECTORY "${forwarding_headers}/" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cudnnpp/cudnn")
