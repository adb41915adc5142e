option(SKETCHLINE_FUZZ_COVERAGE "Guide the fuzzers by the library's branches, which slows all of it" OFF)

add_custom_target(fuzz_tests)

# Without libFuzzer a target is only compiled, which keeps it under the linter.
function(add_fuzzer name library)
  if(NOT SKETCHLINE_FUZZERS)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${name}.cc)
  else()
    add_executable(${name} ${name}.cc)
    target_compile_options(${name} PRIVATE -fsanitize=fuzzer-no-link)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    foreach(target ${ARGN})
      add_test(NAME Fuzz.${target}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_CURRENT_BINARY_DIR} ${target})
      set_tests_properties(Fuzz.${target} PROPERTIES LABELS fuzz)
    endforeach()
  endif()
  target_link_libraries(${name} PRIVATE ${library})
  add_dependencies(fuzz_tests ${name})
endfunction()

add_fuzzer(loader_fuzzer test_headers loader)
add_fuzzer(formats_fuzzer test_headers parquet-bloom redis-hll datasketches-hll postgres-hll)
if(SKETCHLINE_FUZZ_COVERAGE)
  target_compile_options(sketchline_core PRIVATE -fsanitize=fuzzer-no-link)
endif()

if(SKETCHLINE_TOOLS)
  add_fuzzer(readers_fuzzer sketchline_readers lines nul log csv tsv jsonl i16be pcap)
  if(SKETCHLINE_FUZZ_COVERAGE)
    target_compile_options(sketchline_readers PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endif()
