find_program(PG_CONFIG pg_config REQUIRED)
foreach(folder includedir-server pkglibdir sharedir)
  execute_process(COMMAND ${PG_CONFIG} --${folder} OUTPUT_VARIABLE pg_${folder}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# It is C over the C API, so no exception can reach the server, and no longjmp can cross C++.
add_library(sketchline_postgres MODULE aggregates.c answers.c handles.c keys.c literals.c
  probes.c values.c)
set_target_properties(sketchline_postgres PROPERTIES
  PREFIX "" OUTPUT_NAME sketchline C_EXTENSIONS ON LINKER_LANGUAGE CXX)
target_compile_definitions(sketchline_postgres PRIVATE _GNU_SOURCE)
# The server's headers need these two, and its calling convention gives every function a parameter.
target_compile_options(sketchline_postgres PRIVATE -fno-strict-aliasing -fwrapv -Wno-unused-parameter)
target_include_directories(sketchline_postgres SYSTEM PRIVATE ${pg_includedir-server})
# conda-forge's server was built on a glibc that still had this header, and its own include it.
file(CONFIGURE OUTPUT old-glibc/xlocale.h CONTENT "#include <locale.h>\n")
target_compile_options(sketchline_postgres PRIVATE -idirafter${CMAKE_CURRENT_BINARY_DIR}/old-glibc)
target_link_libraries(sketchline_postgres PRIVATE sketchline::sketchline_c_static)
target_link_options(sketchline_postgres PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS sketchline_postgres LIBRARY DESTINATION ${pg_pkglibdir}
  COMPONENT postgres EXCLUDE_FROM_ALL)
install(FILES sketchline.control sketchline--0.1.sql sketchline--0.1--0.2.sql
  DESTINATION ${pg_sharedir}/extension COMPONENT postgres EXCLUDE_FROM_ALL)
