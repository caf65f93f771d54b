kw_library(kw_cli)
target_link_libraries(kw_cli PUBLIC kw_api kw_ingest PRIVATE CLI11::CLI11 prometheus-cpp::core OpenSSL::Crypto
  Boost::headers SQLite3::SQLite3 PkgConfig::re2 PkgConfig::rdkafka PkgConfig::zstd)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KW_VERSION="${PROJECT_VERSION}")
# Argument parsing runs once, and optimising CLI11 would be the slowest step of the build.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

add_executable(kubewitness main.cpp)
target_link_libraries(kubewitness PRIVATE kw_cli)
# Rules and SQLite allocate all the time, and what one thread allocates another frees. Sanitizers bring their own malloc.
if(NOT KW_SANITIZE)
  target_link_libraries(kubewitness PRIVATE mimalloc)
endif()
