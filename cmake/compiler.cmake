option(WARPLOOM_NATIVE "Use every instruction of this machine; the build may not run elsewhere" OFF)
option(WARPLOOM_LTO "Optimise across files in a Release build" ON)
include(CMakeDependentOption)
cmake_dependent_option(WARPLOOM_PROFILE "Optimise with a profile that the build takes first" ON
  "WARPLOOM_LTO;CMAKE_BUILD_TYPE STREQUAL Release;CMAKE_C_COMPILER_ID STREQUAL GNU;NOT CMAKE_CROSSCOMPILING" OFF)
option(WARPLOOM_WERROR "Treat warnings as errors" OFF)
option(WARPLOOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WARPLOOM_FUZZ "Build tests/fuzz with libFuzzer and the sanitizers; needs clang" OFF)

# Clang serves clang-tidy and libFuzzer.
set(least_GNU 16)
set(least_Clang 22)
if(NOT CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL "${least_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "warploom needs GCC ${least_GNU} or Clang ${least_Clang}, but "
          "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. "
          "See docs/install.md.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
add_link_options(LINKER:--as-needed)
string(REPLACE -O3 -O2 CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

if(WARPLOOM_WERROR)
  add_compile_options(-Werror)
endif()

# Fused multiply-adds would make derived figures differ from one build to another.
add_compile_options(-ffp-contract=off)

if(WARPLOOM_NATIVE)
  add_compile_options(-march=native)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_C_FLAGS MATCHES "-march=(native|x86)")
  # The model leans on popcnt.
  add_compile_options(-march=x86-64-v2)
endif()

if(WARPLOOM_SANITIZE OR WARPLOOM_FUZZ)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(WARPLOOM_SANITIZE)
  # The sanitizer's dlopen() sees an RPATH of the executable, but not a RUNPATH.
  add_link_options(-fsanitize=address,undefined LINKER:--disable-new-dtags)
elseif(WARPLOOM_LTO)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
endif()

if(WARPLOOM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
