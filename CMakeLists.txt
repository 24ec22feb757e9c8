cmake_minimum_required(VERSION 3.18)
project(warploom VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Cycle-level GPU simulator that runs across MPI ranks")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(PkgConfig REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
include(cmake/hdf5.cmake)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET liblzma libzstd libxxhash jansson libisal)
# Where inih was put in place by hand, as docs/install.md shows, it has no pkg-config file.
find_path(INIH_INCLUDE_DIR ini.h REQUIRED)
find_library(INIH_LIBRARY inih REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(UNISTRING_INCLUDE_DIR unistr.h REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_library(IBERTY_LIBRARY iberty HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} REQUIRED)

include(cmake/compiler.cmake)
include(cmake/registry.cmake)
include(cmake/embed.cmake)

# Loaded only under a launcher: see comm/transport.h.
file(GLOB mpi_sources CONFIGURE_DEPENDS comm/mpi/*.c)
add_library(warploom_mpi MODULE ${mpi_sources})
target_include_directories(warploom_mpi PRIVATE .)
target_link_libraries(warploom_mpi PRIVATE MPI::MPI_C)
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c partition/*.c comm/*.c)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/cli/main.c ${mpi_sources})
add_library(warploom_core STATIC ${sources})
target_include_directories(warploom_core PUBLIC src . ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(warploom_core PUBLIC WARPLOOM_VERSION="${PROJECT_VERSION}"
                           PRIVATE WARPLOOM_MPI_MODULE="$<TARGET_FILE_NAME:warploom_mpi>")
target_include_directories(warploom_core SYSTEM PRIVATE ${INIH_INCLUDE_DIR} ${CSV_INCLUDE_DIR}
                                                        ${UNISTRING_INCLUDE_DIR})
target_link_libraries(warploom_core PUBLIC PkgConfig::LIBRARIES ${INIH_LIBRARY} ${CSV_LIBRARY}
                                           ${UNISTRING_LIBRARY} ${IBERTY_LIBRARY}
                                           warploom_hdf5 m ${CMAKE_DL_LIBS})
add_dependencies(warploom_core warploom_mpi)

add_executable(warploom src/cli/main.c)
target_link_libraries(warploom PRIVATE warploom_core)
file(CREATE_LINK warploom ${PROJECT_BINARY_DIR}/accel-sim.out SYMBOLIC)

include(cmake/install.cmake)

option(BUILD_TESTING "Build the tests, which need CMocka" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
