pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Threads REQUIRED)

# With a status of their own, no test takes a sanitizer's report for a failure that it expects.
set(sanitizers ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66:print_stacktrace=1
    LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/mpi/leaks.supp')

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC warploom_core PkgConfig::CMOCKA Threads::Threads)

# unit/ tests functions, parts/ one component between fake neighbours, and model/ whole runs of tiny
# traces. They share an executable, because each link optimises the whole model again.
file(GLOB suite_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     unit/*.c parts/*.c model/*.c)
add_executable(suite suite_main.c ${suite_files})
target_link_libraries(suite PRIVATE test_support)
set_source_files_properties(unit/trace_packed.c PROPERTIES COMPILE_DEFINITIONS
                            FORMATS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/formats")
foreach(file ${suite_files})
  string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1_\\2" name ${file})
  add_test(NAME ${name} COMMAND suite ${file})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300 ENVIRONMENT "${sanitizers}")
endforeach()

file(GLOB mpi_tests CONFIGURE_DEPENDS mpi/*_test.c)
foreach(file ${mpi_tests})
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE test_support)
  foreach(ranks 1 2 3 5 7 10 12)
    add_test(NAME ${name}_on_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} --oversubscribe
             --allow-run-as-root --bind-to none -np ${ranks} $<TARGET_FILE:${name}>)
    # A rank that carried on after a failed assertion would leave the others waiting.
    set_tests_properties(${name}_on_${ranks} PROPERTIES LABELS mpi TIMEOUT 300
                         ENVIRONMENT "CMOCKA_TEST_ABORT=1;${sanitizers}")
  endforeach()
endforeach()

add_executable(exchange_bench bench/exchange_bench.c)
target_link_libraries(exchange_bench PRIVATE warploom_core)

# Without libFuzzer the harnesses are only compiled, so that they cannot rot.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzz.c)
foreach(file ${fuzzers})
  cmake_path(GET file STEM name)
  if(WARPLOOM_FUZZ)
    add_executable(${name} ${file})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${file})
  endif()
  target_link_libraries(${name} PRIVATE test_support)
endforeach()

# The first python3 on the path may be a private one that lacks the system's packages.
set(WARPLOOM_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with h5py and pandas, for the tests")
set(environment WARPLOOM=$<TARGET_FILE:warploom> PYTHONDONTWRITEBYTECODE=1 ${sanitizers}
    WARPLOOM_SANITIZE=$<BOOL:${WARPLOOM_SANITIZE}>)
file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file ${e2e_tests})
  cmake_path(GET file STEM name)
  add_test(NAME ${name} COMMAND ${WARPLOOM_PYTHON} -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 600 COST 10
                       ENVIRONMENT "${environment}")
endforeach()
