# Profile-guided optimisation: builds an instrumented copy of the executable, runs it on generated
# workloads, and compiles the hot sources with the counts. An edit recompiles only what it touches.
set(profile ${PROJECT_BINARY_DIR}/profile)

# GCC finds a function's counts by the name of the output, so both builds must give the same one.
foreach(source ${hot_sources})
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS
                              "-dumpbase;${profile}/counts/${name}")
endforeach()

file(CONFIGURE OUTPUT ${profile}/build_name.c CONTENT "const char warploom_build_name[] = \"\";\n")
add_executable(instrumented src/cli/main.c ${profile}/build_name.c ${hot_sources})
set_target_properties(instrumented PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF
                      EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY ${profile})
target_link_libraries(instrumented PRIVATE warploom_cold warploom_settings)
target_compile_options(instrumented PRIVATE -fprofile-generate)
target_link_options(instrumented PRIVATE -fprofile-generate)

add_custom_command(OUTPUT ${profile}/trained DEPENDS instrumented cmake/train.cmake
  COMMAND ${CMAKE_COMMAND} -DWARPLOOM=$<TARGET_FILE:instrumented>
          -P ${PROJECT_SOURCE_DIR}/cmake/train.cmake
  WORKING_DIRECTORY ${profile} COMMENT "Training the optimiser on generated workloads" VERBATIM)
add_custom_target(training DEPENDS ${profile}/trained)
add_dependencies(warploom_core training)

# Code that the training never reached is still optimised for speed.
target_compile_options(warploom_core PRIVATE -fprofile-use -fprofile-partial-training
                       -Wno-missing-profile)
