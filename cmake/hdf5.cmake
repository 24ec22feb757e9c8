# Defines warploom_hdf5. A shared HDF5 may load dozens of libraries for its S3 driver, which takes
# longer than a small run; the static one, where there is one, brings only what is used.
option(WARPLOOM_STATIC_HDF5 "Link HDF5 statically where it has a static library" ON)
find_package(HDF5 REQUIRED COMPONENTS C)

set(hdf5_libraries ${HDF5_C_LIBRARIES})
list(TRANSFORM hdf5_libraries REPLACE "(libhdf5[a-z_]*)\\.so$" "\\1.a")
if(WARPLOOM_STATIC_HDF5)
  # The archive may be absent, or need a library that only the shared one names.
  include(CheckSymbolExists)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${hdf5_libraries})
  check_symbol_exists(H5Fcreate hdf5.h HDF5_ARCHIVE_LINKS)
  cmake_pop_check_state()
endif()
if(NOT WARPLOOM_STATIC_HDF5 OR NOT HDF5_ARCHIVE_LINKS)
  set(hdf5_libraries ${HDF5_C_LIBRARIES})
endif()

add_library(warploom_hdf5 INTERFACE)
target_include_directories(warploom_hdf5 SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
# Later releases give some functions other arguments under the same name.
target_compile_definitions(warploom_hdf5 INTERFACE H5_USE_110_API)
target_link_libraries(warploom_hdf5 INTERFACE ${hdf5_libraries})
if(HDF5_IS_PARALLEL)
  target_link_libraries(warploom_hdf5 INTERFACE MPI::MPI_C)
endif()
