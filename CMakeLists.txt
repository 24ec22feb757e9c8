cmake_minimum_required(VERSION 4.4)
project(warploom VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Cycle-level GPU simulator that runs across MPI ranks")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/libraries.cmake)
include(cmake/compiler.cmake)
include(cmake/registry.cmake)
include(cmake/embed.cmake)

# Loaded only under a launcher: see comm/transport.h.
file(GLOB mpi_sources CONFIGURE_DEPENDS comm/mpi/*.c)
add_library(warploom_mpi MODULE ${mpi_sources})
target_include_directories(warploom_mpi PRIVATE .)
target_link_libraries(warploom_mpi PRIVATE MPI::MPI_C)
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})

add_library(warploom_settings INTERFACE)
target_include_directories(warploom_settings INTERFACE src . ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(warploom_settings INTERFACE WARPLOOM_VERSION="${PROJECT_VERSION}"
                           WARPLOOM_MPI_MODULE="$<TARGET_FILE_NAME:warploom_mpi>")
target_link_libraries(warploom_settings INTERFACE warploom_libraries)

file(GLOB_RECURSE hot_sources CONFIGURE_DEPENDS src/*.c partition/*.c comm/*.c)
list(REMOVE_ITEM hot_sources ${PROJECT_SOURCE_DIR}/src/cli/main.c ${mpi_sources})

# A simulation spends next to no time in these, so they are spared the slow optimisations.
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS src/cli/*.c src/compare/*.c src/config/*.c
     src/report/*.c src/results/*.c src/sweep/*.c)
list(REMOVE_ITEM cold_sources ${PROJECT_SOURCE_DIR}/src/cli/main.c)
list(REMOVE_ITEM hot_sources ${cold_sources})
add_library(warploom_cold OBJECT ${cold_sources})
set_target_properties(warploom_cold PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
target_link_libraries(warploom_cold PRIVATE warploom_settings)

add_library(warploom_core STATIC ${hot_sources} $<TARGET_OBJECTS:warploom_cold>)
target_link_libraries(warploom_core PUBLIC warploom_settings)
add_dependencies(warploom_settings warploom_mpi)
if(WARPLOOM_PROFILE)
  include(cmake/profile.cmake)
endif()

set(build_name ${PROJECT_BINARY_DIR}/generated/build_name.c)
add_custom_command(OUTPUT ${build_name} DEPENDS warploom_core cmake/build_name.cmake
  COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:warploom_core> -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${build_name} -P ${PROJECT_SOURCE_DIR}/cmake/build_name.cmake VERBATIM)

add_executable(warploom src/cli/main.c ${build_name})
target_link_libraries(warploom PRIVATE warploom_core)
file(CREATE_LINK warploom ${PROJECT_BINARY_DIR}/accel-sim.out SYMBOLIC)

include(cmake/install.cmake)

option(BUILD_TESTING "Build the tests, which need CMocka" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
