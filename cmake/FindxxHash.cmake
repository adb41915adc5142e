# xxHash ships no CMake package on most systems. Sketchline inlines it, so the header is enough.
find_path(xxHash_INCLUDE_DIR xxhash.h)
if(xxHash_INCLUDE_DIR)
  file(STRINGS ${xxHash_INCLUDE_DIR}/xxhash.h parts
    REGEX "^#define XXH_VERSION_(MAJOR|MINOR|RELEASE) +[0-9]+")
  list(TRANSFORM parts REPLACE "^[^0-9]+([0-9]+).*" "\\1")
  list(JOIN parts . xxHash_VERSION)
endif()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(xxHash
  REQUIRED_VARS xxHash_INCLUDE_DIR xxHash_VERSION VERSION_VAR xxHash_VERSION)
