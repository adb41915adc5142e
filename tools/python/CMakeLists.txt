find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(sketchline_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN sketchline
  src/answers.cc src/batches.cc src/classes.cc src/module.cc src/shared_sketch.cc
  src/single_keys.cc src/turns.cc src/values.cc)
set_target_properties(sketchline_python PROPERTIES OUTPUT_NAME _core)
target_compile_options(nanobind-static PRIVATE -w)
# A call for one key takes some 15 ns, so even the calls into nanobind and Python count.
set_target_properties(sketchline_python nanobind-static PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
target_compile_options(sketchline_python PRIVATE -fno-plt)
target_link_libraries(sketchline_python PRIVATE sketchline::core)
# Another module in the process may hold another version of the library.
target_link_options(sketchline_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS sketchline_python LIBRARY DESTINATION sketchline COMPONENT python EXCLUDE_FROM_ALL)
