find_package(CLI11 REQUIRED)

add_library(peers STATIC
  peers/arrow_filters.cc peers/boost_bloom.cc peers/limits.cc peers/tight_loops.cc)
target_compile_options(peers PRIVATE -O3 -march=native)
# Gathers would slow the loops that measure the machine.
set_source_files_properties(peers/limits.cc PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_compile_definitions(peers PRIVATE NDEBUG)
# Only this target sees the peers' headers, so that they shadow none of the system's elsewhere.
target_include_directories(peers SYSTEM PRIVATE ${SKETCHLINE_PEERS}/include ${xxHash_INCLUDE_DIR})
target_link_libraries(peers PRIVATE bench_support)
foreach(name parquet arrow_acero arrow)
  find_library(${name}_library ${name} HINTS ${SKETCHLINE_PEERS}/lib REQUIRED)
  target_link_libraries(peers PRIVATE ${${name}_library})
endforeach()

add_executable(compare
  main.cc ours.cc race.cc race_bloom.cc race_count_min.cc race_filters.cc race_hll.cc
  race_interfaces.cc race_limits.cc race_merges.cc race_monitors.cc race_summaries.cc
  race_parquet.cc race_threads.cc report.cc scenario.cc workload.cc)
target_link_libraries(compare PRIVATE
  peers bench_support sketchline::parallel sketchline::sketchline_c CLI11::CLI11 z)
precompile(compare <random> <regex>)
# Arrow may need the newer C++ runtime that was installed with it.
target_link_directories(compare PRIVATE ${SKETCHLINE_PEERS}/lib)
