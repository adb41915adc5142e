# Only the headers of these two are used.
find_package(hwy 1.0.3 REQUIRED)
# XXH3 gave other hashes before 0.8.
find_package(xxHash 0.8 REQUIRED)

add_library(sketchline_kernels OBJECT
  hash_bytes.cc
  reference/bloom.cc
  reference/count_min.cc
  reference/cuckoo.cc
  reference/exaloglog.cc
  reference/hash.cc
  reference/hll.cc
  reference/quantiles.cc
  reference/text.cc
  simd/backends.cc
  simd/bloom.cc
  simd/bloom_counting.cc
  simd/bloom_shared.cc
  simd/count_min.cc
  simd/cuckoo.cc
  simd/exaloglog.cc
  simd/hash.cc
  simd/hll.cc
  simd/quantiles.cc
  simd/rehash.cc
  simd/text.cc)
target_include_directories(sketchline_kernels PRIVATE . include)
target_include_directories(sketchline_kernels SYSTEM PRIVATE ${xxHash_INCLUDE_DIR}
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
# Left to itself, GCC packs a key's scattered counters into slow gathers and scatters.
target_compile_options(sketchline_kernels PRIVATE -fno-tree-vectorize)

optimise_at(-O2 reference/bloom.cc simd/bloom.cc simd/hash.cc)

install(DIRECTORY include/ TYPE INCLUDE)
