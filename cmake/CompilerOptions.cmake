# Flags for this project's own targets. None of them reaches a consumer.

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

# At -O3, GCC 12 gives these falsely inside its own standard library.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(
    "$<$<CONFIG:Release>:-Wno-maybe-uninitialized;-Wno-restrict;-Wno-stringop-overread;-Wno-stringop-overflow>")
endif()

# Most of a file's time goes on the standard library. The release build does without this, so it
# still finds a missing include.
function(precompile target)
  if(SKETCHLINE_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <filesystem> <functional>
      <map> <memory> <memory_resource> <optional> <ranges> <span> <string> <variant> <vector> ${ARGN})
  endif()
endfunction()
