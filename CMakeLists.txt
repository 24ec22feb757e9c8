cmake_minimum_required(VERSION 3.18)
project(warploom VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(PkgConfig REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET liblzma libzstd libxxhash inih jansson)

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
add_compile_definitions(_GNU_SOURCE WARPLOOM_VERSION="${PROJECT_VERSION}")

include(cmake/registry.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c partition/*.c comm/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$")
add_library(warploom_core STATIC ${sources})
target_include_directories(warploom_core PUBLIC src . ${CMAKE_BINARY_DIR}/generated
                                                ${HDF5_INCLUDE_DIRS})
target_link_libraries(warploom_core PUBLIC PkgConfig::LIBRARIES ${HDF5_C_LIBRARIES} MPI::MPI_C m)

add_executable(warploom src/cli/main.c)
target_link_libraries(warploom PRIVATE warploom_core)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
