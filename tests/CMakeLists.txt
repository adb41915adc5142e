find_package(GTest REQUIRED)
include(GoogleTest)

cmake_path(SET default_data NORMALIZE ${PROJECT_SOURCE_DIR}/../shared/data)
set(SKETCHLINE_TEST_DATA ${default_data} CACHE PATH "Real key streams; tests skip without them")

add_library(test_headers INTERFACE)
target_include_directories(test_headers INTERFACE . ${PROJECT_SOURCE_DIR}/bench)
target_include_directories(test_headers SYSTEM INTERFACE ${xxHash_INCLUDE_DIR})
target_compile_definitions(test_headers INTERFACE SKETCHLINE_TEST_DATA="${SKETCHLINE_TEST_DATA}"
  SKETCHLINE_SOURCES="${PROJECT_SOURCE_DIR}"
  SKETCHLINE_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released" SKETCHLINE_SANITIZE="${SKETCHLINE_SANITIZE}")
target_link_libraries(test_headers INTERFACE sketchline::sketchline)

# A program's sources are compiled several at a time, since each would spend most of its time on the
# same headers. So their local names must differ.
function(add_tests name label)
  add_executable(${name} ${ARGN})
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
  endif()
  target_link_libraries(${name} PRIVATE test_headers GTest::gmock GTest::gtest_main)
  # The library keeps its own level, and the tests gain nothing from a higher one.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${label} ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 600)
endfunction()

# All that could differ between CPUs. It needs only the core library, so it is easy to cross-compile.
add_tests(portable_tests portable
  engine/golden_test.cc
  engine/in_place_test.cc
  kernels/backends_test.cc
  kernels/hash_test.cc
  kernels/text_test.cc)
# An emulated machine then needs no libraries.
if(NOT SKETCHLINE_SANITIZE AND NOT BUILD_SHARED_LIBS)
  target_link_options(portable_tests PRIVATE -static)
endif()
if(NOT SKETCHLINE_PARALLEL)
  return()
endif()

find_package(rapidcheck REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

add_tests(engine_tests engine
  engine/abilities_test.cc
  engine/arrow_test.cc
  engine/audit_test.cc
  engine/bloom_test.cc
  engine/c_api_test.cc
  engine/c_verbs_test.cc
  engine/contract_test.cc
  engine/count_min_test.cc
  engine/distinct_test.cc
  engine/filters_test.cc
  engine/foreign_files_test.cc
  engine/foreign_test.cc
  engine/format_test.cc
  engine/grouped_test.cc
  engine/keys_test.cc
  engine/layers_test.cc
  engine/monitor_test.cc
  engine/parallel_test.cc
  engine/plan_test.cc
  engine/quantiles_test.cc
  engine/streams_test.cc
  engine/top_keys_test.cc
  engine/window_test.cc
  released/released_test.cc)
target_link_libraries(engine_tests PRIVATE
  sketchline::parallel sketchline::sketchline_c_static rapidcheck TBB::tbb ZLIB::ZLIB)

target_include_directories(engine_tests PRIVATE ${PROJECT_SOURCE_DIR}/engine/src)

add_executable(pin_release EXCLUDE_FROM_ALL released/pin_release.cc)
target_link_libraries(pin_release PRIVATE test_headers)

add_tests(thread_tests threads engine/threads_test.cc)
target_link_libraries(thread_tests PRIVATE sketchline::parallel TBB::tbb)

add_tests(host_tests host engine/host_test.cc)
add_dependencies(host_tests sketchline_c)
target_link_libraries(host_tests PRIVATE sketchline::parallel ${CMAKE_DL_LIBS})
target_compile_definitions(host_tests PRIVATE SKETCHLINE_C_LIBRARY="$<TARGET_FILE:sketchline_c>")

# These add billions of keys, which sanitizers would slow to no purpose.
if(NOT SKETCHLINE_SANITIZE)
  add_tests(statistical_tests statistical
    engine/statistical/alarms_test.cc
    engine/statistical/bloom_rates_test.cc
    engine/statistical/count_min_error_test.cc
    engine/statistical/hash_quality_test.cc
    engine/statistical/distinct_error_test.cc
    engine/statistical/reservoir_test.cc)
  target_link_libraries(statistical_tests PRIVATE ZLIB::ZLIB)
  add_tests(long_tests long engine/long_test.cc)
endif()

if(SKETCHLINE_TOOLS)
  find_package(nlohmann_json REQUIRED)
  add_tests(tool_tests tools
    tools/audits_test.cc
    tools/binary_formats_test.cc
    tools/commands_test.cc
    tools/filters_test.cc
    tools/groups_test.cc
    tools/files_test.cc
    tools/guesses_test.cc
    tools/input_test.cc
    tools/output_test.cc
    tools/streams_test.cc
    tools/summaries_test.cc
    tools/text_formats_test.cc)
  add_dependencies(tool_tests sketchline_cli cache_guard join_prefilter log_summary rate_limit
    flow_monitor lsm_filters)
  add_tests(pipeline_tests threads tools/pipeline_test.cc)
  add_dependencies(pipeline_tests sketchline_cli)
  foreach(tests tool_tests pipeline_tests)
    target_link_libraries(${tests} PRIVATE nlohmann_json::nlohmann_json)
    target_compile_definitions(${tests} PRIVATE SKETCHLINE_DOCS="${PROJECT_SOURCE_DIR}/docs"
      SKETCHLINE_PROGRAMS="${PROJECT_BINARY_DIR}:${PROJECT_BINARY_DIR}/tools")
  endforeach()
endif()

add_subdirectory(fuzz)

# The C++ in the docs, in the order that it stands there, as one program for each page.
foreach(page README.md docs/auditing.md docs/embedding.md docs/filters-and-windows.md docs/guide.md
    docs/other-systems.md)
  cmake_path(GET page STEM name)
  add_custom_command(OUTPUT ${name}_page.cc VERBATIM
    COMMAND awk -v out=${name}_page.cc -f ${CMAKE_CURRENT_SOURCE_DIR}/tools/page_to_program.awk
            ${PROJECT_SOURCE_DIR}/${page}
    DEPENDS tools/page_to_program.awk ${PROJECT_SOURCE_DIR}/${page})
  add_executable(${name}_page ${name}_page.cc)
  target_compile_options(${name}_page PRIVATE -UNDEBUG -Wno-unused-variable -Wno-unused-but-set-variable)
  target_link_libraries(${name}_page PRIVATE sketchline::parallel)
  add_test(NAME Docs.CodeRuns/${name} COMMAND ${name}_page)
endforeach()
