find_package(hwy 1.0.3 REQUIRED)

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

add_library(sketchline
  $<TARGET_OBJECTS:sketchline_kernels>
  src/audit/auditor.cc
  src/audit/exact.cc
  src/audit/exam.cc
  src/audit/grader.cc
  src/audit/monitor.cc
  src/audit/oracle.cc
  src/audit/page.cc
  src/audit/rates.cc
  src/audit/recording.cc
  src/audit/svg.cc
  src/audit/sweep.cc
  src/audit/wording.cc
  src/bloom/bloom_filter.cc
  src/bloom/counting_bloom.cc
  src/bloom/description.cc
  src/bloom/model.cc
  src/bloom/scalable_bloom.cc
  src/bloom/sizing.cc
  src/bloom/table.cc
  src/concurrent/concurrent.cc
  src/core/backend.cc
  src/core/fail.cc
  src/core/lookups.cc
  src/core/memory.cc
  src/core/sketch.cc
  src/core/statistics.cc
  src/core/version.cc
  src/core/words.cc
  src/count_min/count_min.cc
  src/count_min/description.cc
  src/count_min/sizing.cc
  src/cuckoo/cuckoo_filter.cc
  src/cuckoo/table.cc
  src/distinct/coupons.cc
  src/distinct/distinct_counter.cc
  src/distinct/exa_log_log.cc
  src/distinct/hyper_log_log.cc
  src/foreign/datasketches_hll.cc
  src/foreign/exchange.cc
  src/foreign/foreign_count.cc
  src/foreign/parquet_bloom.cc
  src/foreign/parquet_header.cc
  src/foreign/postgres_hll.cc
  src/foreign/redis_hll.cc
  src/foreign/values.cc
  src/format/codec.cc
  src/format/files.cc
  src/format/hex.cc
  src/format/in_place.cc
  src/format/saving.cc
  src/grouped/group.cc
  src/grouped/grouped.cc
  src/grouped/groups.cc
  src/grouped/key_list.cc
  src/keys/arrow.cc
  src/keys/hasher.cc
  src/keys/keys.cc
  src/keys/nulls.cc
  src/keys/rows.cc
  src/keys/splitter.cc
  src/keys/weights.cc
  src/plan/guarantee.cc
  src/plan/plan.cc
  src/quantiles/dd_sketch.cc
  src/quantiles/quantile_sketch.cc
  src/quantiles/t_digest.cc
  src/registry/any_sketch.cc
  src/registry/arguments.cc
  src/registry/kinds.cc
  src/reservoir/merge.cc
  src/reservoir/reservoir.cc
  src/top/key_table.cc
  src/top/listing.cc
  src/top/top_k.cc
  src/window/rate_limiter.cc
  src/window/sliding_window.cc)
ship_library(sketchline sketchline cxx.map sketchline-targets)
target_compile_features(sketchline PUBLIC cxx_std_20)
precompile(sketchline)
target_include_directories(sketchline PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels/include>)
target_include_directories(sketchline SYSTEM PRIVATE ${xxHash_INCLUDE_DIR})
target_link_libraries(sketchline PRIVATE hwy::hwy)
set_source_files_properties(src/core/version.cc PROPERTIES
  COMPILE_DEFINITIONS SKETCHLINE_VERSION="${PROJECT_VERSION}")
install(DIRECTORY include/ TYPE INCLUDE)

# The C library is built in both forms. The shared one needs no C++ compiler to link against.
add_library(sketchline_c_objects OBJECT src/c_api/answers.cc src/c_api/handles.cc src/c_api/keys.cc)
target_include_directories(sketchline_c_objects PRIVATE src)
target_link_libraries(sketchline_c_objects PRIVATE sketchline)
add_library(sketchline_c SHARED $<TARGET_OBJECTS:sketchline_c_objects>)
add_library(sketchline_c_static STATIC $<TARGET_OBJECTS:sketchline_c_objects>)
set_target_properties(sketchline_c_static PROPERTIES OUTPUT_NAME sketchline_c)
foreach(form c c_static)
  ship_library(sketchline_${form} sketchline_${form} c.map sketchline-targets)
  target_link_libraries(sketchline_${form} PRIVATE sketchline)
endforeach()

if(SKETCHLINE_PARALLEL)
  find_package(TBB REQUIRED)
  add_library(sketchline_parallel src/parallel/cores.cc src/parallel/ingestor.cc src/parallel/target.cc)
  ship_library(sketchline_parallel parallel cxx.map sketchline-parallel-targets)
  target_link_libraries(sketchline_parallel PUBLIC sketchline PRIVATE TBB::tbb)
endif()
