# Flags for this project's own targets. None of them reaches a consumer.

# Cross compilers come out later, so they go unchecked.
set(oldest_GNU 16)
set(oldest_Clang 22)
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "Sketchline needs GCC 16 or Clang 22, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name another in CC and CXX.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)
if(SKETCHLINE_WERROR)
  add_compile_options(-Werror)
endif()

# Fused multiply-adds round differently, and sizes computed in floating point are stored.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)

if(SKETCHLINE_SANITIZE)
  add_compile_options(-fsanitize=${SKETCHLINE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SKETCHLINE_SANITIZE})
endif()

# A host that links with --gc-sections then drops the calls that it never makes.
add_compile_options(-ffunction-sections -fdata-sections)

# For the sources that even a program with one Bloom filter links. -O3 makes them a quarter larger,
# and no faster. -Os is for those that no key passes through.
function(optimise_at level)
  set_property(SOURCE ${ARGN} PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release>:${level}>")
endfunction()

# Most of a file's time goes on the standard library. The release build does without this, so it
# still finds a missing include.
function(precompile target)
  if(SKETCHLINE_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <filesystem> <functional>
      <map> <memory> <memory_resource> <optional> <ranges> <span> <string> <variant> <vector> ${ARGN})
  endif()
endfunction()
