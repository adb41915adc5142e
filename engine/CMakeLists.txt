find_package(hwy 1.0.3 REQUIRED)

add_library(sketchline
  $<TARGET_OBJECTS:sketchline_kernels>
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
  src/count_min/count_min.cc
  src/count_min/description.cc
  src/count_min/sizing.cc
  src/cuckoo/cuckoo_filter.cc
  src/cuckoo/table.cc
  src/distinct/coupons.cc
  src/distinct/distinct_counter.cc
  src/distinct/exa_log_log.cc
  src/distinct/hyper_log_log.cc
  src/format/codec.cc
  src/format/files.cc
  src/format/in_place.cc
  src/grouped/group.cc
  src/grouped/grouped.cc
  src/grouped/groups.cc
  src/grouped/key_list.cc
  src/keys/arrow.cc
  src/keys/hasher.cc
  src/keys/keys.cc
  src/keys/rows.cc
  src/keys/splitter.cc
  src/keys/weights.cc
  src/quantiles/dd_sketch.cc
  src/quantiles/quantile_sketch.cc
  src/quantiles/t_digest.cc
  src/registry/any_sketch.cc
  src/registry/arguments.cc
  src/registry/kinds.cc
  src/reservoir/reservoir.cc
  src/top/key_table.cc
  src/top/listing.cc
  src/top/top_k.cc
  src/window/rate_limiter.cc
  src/window/sliding_window.cc)
add_library(sketchline::sketchline ALIAS sketchline)
target_compile_features(sketchline PUBLIC cxx_std_20)
target_include_directories(sketchline
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_include_directories(sketchline SYSTEM PRIVATE ${xxHash_INCLUDE_DIR})
target_link_libraries(sketchline PRIVATE hwy::hwy)
set_source_files_properties(src/core/version.cc PROPERTIES
  COMPILE_DEFINITIONS SKETCHLINE_VERSION="${PROJECT_VERSION}")
install(TARGETS sketchline EXPORT sketchline-targets)
install(DIRECTORY include/ TYPE INCLUDE)

if(SKETCHLINE_PARALLEL)
  find_package(TBB REQUIRED)
  add_library(sketchline_parallel src/parallel/ingestor.cc src/parallel/target.cc)
  add_library(sketchline::parallel ALIAS sketchline_parallel)
  set_target_properties(sketchline_parallel PROPERTIES EXPORT_NAME parallel)
  target_include_directories(sketchline_parallel PRIVATE src)
  target_link_libraries(sketchline_parallel PUBLIC sketchline PRIVATE TBB::tbb)
  install(TARGETS sketchline_parallel EXPORT sketchline-parallel-targets)
endif()
