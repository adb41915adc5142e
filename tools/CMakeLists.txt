if(NOT SKETCHLINE_PARALLEL)
  message(FATAL_ERROR "SKETCHLINE_TOOLS needs SKETCHLINE_PARALLEL")
endif()

add_subdirectory(cli)

# What an installation needs, without the examples and the tests.
add_custom_target(installed DEPENDS sketchline_cli sketchline_audit sketchline_c sketchline_c_static)

foreach(example cache_guard join_prefilter log_summary lsm_filters rate_limit sketch_lines)
  add_executable(${example} examples/${example}.cc)
  target_link_libraries(${example} PRIVATE sketchline::parallel)
endforeach()

add_executable(flow_monitor examples/flow_monitor.c)
target_link_libraries(flow_monitor PRIVATE sketchline::sketchline_c)
# A sanitized library needs the C++ part of the sanitizers too.
if(SKETCHLINE_SANITIZE)
  set_target_properties(flow_monitor PROPERTIES LINKER_LANGUAGE CXX)
endif()
