set(SKETCHLINE_PEERS "" CACHE PATH "Where Boost 1.89 or later and Arrow are installed")

find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(bench_support STATIC support/charts.cc)
# The charts are drawn by the code of the audit's page.
target_include_directories(bench_support PUBLIC . ${PROJECT_SOURCE_DIR}/engine/src)
target_link_libraries(bench_support PUBLIC sketchline::sketchline fmt::fmt nlohmann_json::nlohmann_json)

add_executable(micro micro/sketches.cc)
target_link_libraries(micro PRIVATE bench_support benchmark::benchmark)

add_executable(accuracy
  accuracy/bloom.cc accuracy/count_min.cc accuracy/distinct.cc accuracy/main.cc accuracy/quantiles.cc)
target_link_libraries(accuracy PRIVATE bench_support)

add_executable(survey survey/inputs.cc survey/main.cc)
target_link_libraries(survey PRIVATE bench_support)

add_executable(requests command_line/requests.cc)
target_link_libraries(requests PRIVATE bench_support)

if(SKETCHLINE_PEERS)
  add_subdirectory(compare)
endif()
