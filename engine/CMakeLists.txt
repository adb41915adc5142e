# Installs a library. If it is shared, it exports only what the version script lists.
function(ship_library name alias script export)
  add_library(sketchline::${alias} ALIAS ${name})
  # Before 1.0, each minor version may change the binary interface.
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${alias} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH $ORIGIN)
  target_include_directories(${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  target_link_options(${name} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/${script})
  install(TARGETS ${name} EXPORT ${export})
endfunction()

# The layers, from the bottom up. Each source is its own object, so a program links only what it names.
add_library(sketchline_core
  $<TARGET_OBJECTS:sketchline_kernels>
  src/core/base/backend.cc
  src/core/base/fail.cc
  src/core/base/memory.cc
  src/core/base/statistics.cc
  src/core/base/version.cc
  src/core/format/envelope.cc
  src/core/format/files.cc
  src/core/format/hex.cc
  src/core/format/saving.cc
  src/core/keys/arrow.cc
  src/core/keys/checked_views.cc
  src/core/keys/hasher.cc
  src/core/keys/keys.cc
  src/core/keys/nulls.cc
  src/core/keys/rows.cc
  src/core/keys/splitter.cc
  src/core/keys/weights.cc
  src/core/sketch/any_sketch.cc
  src/core/sketch/membership.cc
  src/core/sketch/options.cc
  src/core/sketch/sketch.cc
  src/core/sketch/sketch_files.cc
  src/core/sketch/storage.cc
  src/families/distinct/coupons.cc
  src/families/distinct/exa_log_log.cc
  src/families/distinct/hyper_log_log.cc
  src/families/filters/bloom_description.cc
  src/families/filters/bloom_filter.cc
  src/families/filters/bloom_model.cc
  src/families/filters/bloom_sizing.cc
  src/families/filters/bloom_table.cc
  src/families/filters/counting_bloom.cc
  src/families/filters/cuckoo_filter.cc
  src/families/filters/cuckoo_table.cc
  src/families/filters/scalable_bloom.cc
  src/families/frequency/count_min.cc
  src/families/frequency/count_min_description.cc
  src/families/frequency/count_min_sizing.cc
  src/families/frequency/count_min_table.cc
  src/families/frequency/key_table.cc
  src/families/frequency/listing.cc
  src/families/frequency/top_k.cc
  src/families/in_place.cc
  src/families/kinds.cc
  src/families/quantiles/dd_sketch.cc
  src/families/quantiles/t_digest.cc
  src/families/quantiles/value_stats.cc
  src/families/sampling/merge.cc
  src/families/sampling/reservoir.cc
  src/composites/concurrent/concurrent.cc
  src/composites/foreign/datasketches_hll.cc
  src/composites/foreign/foreign_count.cc
  src/composites/foreign/parquet_bloom.cc
  src/composites/foreign/parquet_header.cc
  src/composites/foreign/postgres_hll.cc
  src/composites/foreign/redis_hll.cc
  src/composites/foreign/values.cc
  src/composites/grouped/group.cc
  src/composites/grouped/grouped.cc
  src/composites/grouped/groups.cc
  src/composites/grouped/key_list.cc
  src/composites/window/rate_limiter.cc
  src/composites/window/sliding_window.cc
  src/registry/exchange.cc
  src/registry/kinds.cc)
# The checksum and the conversions of keys need those two parts of -O3.
optimise_at("-O2;$<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>" src/core/format/envelope.cc)
optimise_at("-O2;-ftree-vectorize" src/core/keys/rows.cc src/core/sketch/sketch.cc)
optimise_at(-O2 src/families/filters/bloom_filter.cc src/families/filters/bloom_model.cc
  src/families/filters/bloom_sizing.cc src/families/filters/bloom_table.cc)
optimise_at(-Os src/core/base/fail.cc src/core/sketch/options.cc src/families/filters/bloom_description.cc)
ship_library(sketchline_core core cxx.map sketchline-targets)
set_target_properties(sketchline_core PROPERTIES OUTPUT_NAME sketchline)
# The public headers stay within C++20, so that they ask no more of a host than they must.
target_compile_features(sketchline_core PUBLIC cxx_std_20)
precompile(sketchline_core)
target_include_directories(sketchline_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels/include>)
target_include_directories(sketchline_core SYSTEM PRIVATE ${xxHash_INCLUDE_DIR})
set_source_files_properties(src/core/base/version.cc PROPERTIES
  COMPILE_DEFINITIONS SKETCHLINE_VERSION="${PROJECT_VERSION}")
install(DIRECTORY include/ TYPE INCLUDE)

add_library(sketchline_audit
  src/audit/auditor.cc
  src/audit/exact.cc
  src/audit/exact_counts.cc
  src/audit/grader.cc
  src/audit/guarantee.cc
  src/audit/monitor.cc
  src/audit/page.cc
  src/audit/plan.cc
  src/audit/questions.cc
  src/audit/rates.cc
  src/audit/recording.cc
  src/audit/svg.cc
  src/audit/sweep.cc
  src/audit/wording.cc
  src/audit/words.cc)
ship_library(sketchline_audit audit cxx.map sketchline-targets)
precompile(sketchline_audit)
target_link_libraries(sketchline_audit PUBLIC sketchline_core)

# All that <sketchline/sketchline.h> declares.
add_library(sketchline INTERFACE)
add_library(sketchline::sketchline ALIAS sketchline)
target_link_libraries(sketchline INTERFACE sketchline_audit sketchline_core)
install(TARGETS sketchline EXPORT sketchline-targets)

# The C library is built in both forms. The shared one needs no C++ compiler to link against.
add_library(sketchline_c_objects OBJECT
  src/c_api/answers.cc src/c_api/concurrent.cc src/c_api/handles.cc src/c_api/keys.cc)
target_include_directories(sketchline_c_objects PRIVATE src)
target_link_libraries(sketchline_c_objects PRIVATE sketchline_core)
add_library(sketchline_c SHARED $<TARGET_OBJECTS:sketchline_c_objects>)
add_library(sketchline_c_static STATIC $<TARGET_OBJECTS:sketchline_c_objects>)
set_target_properties(sketchline_c_static PROPERTIES OUTPUT_NAME sketchline_c)
foreach(form c c_static)
  ship_library(sketchline_${form} sketchline_${form} c.map sketchline-targets)
  target_link_libraries(sketchline_${form} PRIVATE sketchline_core)
endforeach()

if(SKETCHLINE_PARALLEL)
  find_package(TBB REQUIRED)
  add_library(sketchline_parallel src/parallel/cores.cc src/parallel/ingestor.cc src/parallel/shards.cc)
  ship_library(sketchline_parallel parallel cxx.map sketchline-parallel-targets)
  target_link_libraries(sketchline_parallel PUBLIC sketchline PRIVATE TBB::tbb)
endif()
