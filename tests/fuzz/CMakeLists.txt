# One libFuzzer executable for each source file. The linker takes only what a fuzzer calls.
file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS fuzzers)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE kw_ingest kw_analyzers)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
