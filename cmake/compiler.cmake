option(WARPLOOM_NATIVE "Use every instruction of this machine; the build may not run elsewhere" OFF)
option(WARPLOOM_LTO "Optimise across files in a Release build" ON)
option(WARPLOOM_WERROR "Treat warnings as errors" OFF)
option(WARPLOOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WARPLOOM_FUZZ "Build tests/fuzz with libFuzzer and the sanitizers; needs clang" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
add_link_options(LINKER:--as-needed)

if(WARPLOOM_WERROR)
  add_compile_options(-Werror)
endif()

# Fused multiply-adds would make derived figures differ from one build to another.
add_compile_options(-ffp-contract=off)

if(WARPLOOM_NATIVE)
  add_compile_options(-march=native)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_C_FLAGS MATCHES "-march=(native|x86)")
  # The model leans on popcnt. This is x86-64-v2, spelt so that compilers before 2021 know it.
  add_compile_options(-msse4.2 -mpopcnt -mcx16 -msahf)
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
