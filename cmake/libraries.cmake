# Finds MPI, and defines warploom_libraries for all the rest. docs/install.md lists them.
find_package(PkgConfig REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
include(cmake/hdf5.cmake)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET liblzma libzstd libxxhash jansson libisal)

add_library(warploom_libraries INTERFACE)
target_link_libraries(warploom_libraries INTERFACE PkgConfig::LIBRARIES warploom_hdf5)

# For a library that may have no pkg-config file. Its header is optional.
function(use_library name)
  find_library(${name}_LIBRARY ${name} HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  target_link_libraries(warploom_libraries INTERFACE ${${name}_LIBRARY})
  foreach(header ${ARGN})
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    target_include_directories(warploom_libraries SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  endforeach()
endfunction()

use_library(inih ini.h)
use_library(csv csv.h)
use_library(unistring unistr.h)
use_library(iberty)
target_link_libraries(warploom_libraries INTERFACE m ${CMAKE_DL_LIBS})
