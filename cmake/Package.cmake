# What users find the installed libraries through: a CMake package, pkg-config and a Debian package.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sketchline)
install(EXPORT sketchline-targets NAMESPACE sketchline:: DESTINATION ${package_dir})
if(SKETCHLINE_PARALLEL)
  install(EXPORT sketchline-parallel-targets NAMESPACE sketchline:: DESTINATION ${package_dir})
endif()

configure_package_config_file(cmake/sketchline-config.cmake.in sketchline-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(sketchline-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sketchline-config.cmake
              ${PROJECT_BINARY_DIR}/sketchline-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to the file, so that the installed tree can be moved.
function(install_pkg_config name about more)
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/sketchline.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(BUILD_SHARED_LIBS)
  set(private .private)
endif()
install_pkg_config(sketchline "the C++20 library" "Requires${private}: libhwy")
install_pkg_config(sketchline_c "the C API" 
  "Requires.private: libhwy\nLibs.private: -lsketchline -lstdc++ -lm")
if(SKETCHLINE_PARALLEL)
  install_pkg_config(sketchline_parallel "parallel ingest" "Requires: sketchline\nRequires${private}: tbb")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The Sketchline developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libhwy-dev)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libtbb-dev)
  include(CPack)
endif()
