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
function(install_pkg_config name about)
  list(JOIN ARGN "\n" fields)
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/sketchline.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(BUILD_SHARED_LIBS)
  set(private .private)
endif()
install_pkg_config(sketchline_core "the sketches" "Libs: -L\${libdir} -lsketchline")
install_pkg_config(sketchline_audit "plans, audits and monitors"
  "Libs: -L\${libdir} -lsketchline_audit" "Requires: sketchline_core")
install_pkg_config(sketchline "the C++ library" "Requires: sketchline_audit")
# A linker prefers a shared library, even after `pkg-config --static`. So that one has a file of its
# own, which puts it after the archives, where nothing is left for it to supply.
install_pkg_config(sketchline_c "the C API" "Requires: sketchline_c_shared"
  "Libs.private: -L\${libdir} -l:libsketchline_c.a -lsketchline -lstdc++ -lm")
install_pkg_config(sketchline_c_shared "the shared half of sketchline_c"
  "Libs: -L\${libdir} -Wl,--push-state,--as-needed -lsketchline_c -Wl,--pop-state")
if(SKETCHLINE_PARALLEL)
  install_pkg_config(sketchline_parallel "parallel ingest" "Libs: -L\${libdir} -lsketchline_parallel"
    "Requires: sketchline" "Requires${private}: tbb")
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
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libtbb-dev)
  include(CPack)
endif()
