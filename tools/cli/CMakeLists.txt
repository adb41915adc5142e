find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(pcap REQUIRED IMPORTED_TARGET libpcap)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# From a file to batches of keys. The fuzzers link it too.
add_library(sketchline_readers STATIC
  formats/choice.cc
  formats/flow.cc
  formats/header_signs.cc
  formats/integers.cc
  formats/json_lines.cc
  formats/line_shape.cc
  formats/lines.cc
  formats/packets.cc
  formats/table.cc
  formats/table_layout.cc
  formats/text_format.cc
  input/capture.cc
  input/decompress.cc
  input/encoding.cc
  input/file.cc
  input/pcapng.cc
  input/reading.cc
  input/records.cc
  input/source.cc
  text/json_tokens.cc
  text/numbers.cc
  text/time_format.cc
  text/times.cc)
target_include_directories(sketchline_readers PUBLIC .)
target_link_libraries(sketchline_readers
  PUBLIC sketchline::sketchline fmt::fmt simdjson::simdjson TBB::tbb
  PRIVATE FastFloat::fast_float PkgConfig::pcap PkgConfig::zstd ZLIB::ZLIB)

add_executable(sketchline_cli
  allocator.cc
  commands/audit.cc
  commands/build.cc
  commands/dedup.cc
  commands/exchange.cc
  commands/field_profile.cc
  commands/files.cc
  commands/merge.cc
  commands/plan.cc
  commands/profile.cc
  commands/query.cc
  commands/summaries.cc
  input/ingest.cc
  input/pipeline.cc
  input/scan.cc
  main.cc
  options/auditing.cc
  options/exchange.cc
  options/reading.cc
  options/sketches.cc
  options/values.cc
  output/audit_report.cc
  output/report.cc
  output/streams.cc
  output/table.cc
  output/views.cc)
precompile(sketchline_cli <fmt/format.h>)
set_target_properties(sketchline_cli PROPERTIES
  OUTPUT_NAME sketchline RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(BUILD_SHARED_LIBS)
  set_target_properties(sketchline_cli PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
endif()
target_link_libraries(sketchline_cli PRIVATE
  sketchline_readers sketchline::parallel CLI11::CLI11 nlohmann_json::nlohmann_json)

# Sanitizers bring their own allocator.
if(NOT SKETCHLINE_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(sketchline_cli PRIVATE mimalloc)
  set_source_files_properties(allocator.cc PROPERTIES COMPILE_DEFINITIONS SKETCHLINE_MIMALLOC)
endif()

install(TARGETS sketchline_cli)
