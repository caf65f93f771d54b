cmake_minimum_required(VERSION 3.22)
project(kubewitness VERSION 0.1.0 DESCRIPTION "Streaming analyzer for Kubernetes audit logs" LANGUAGES CXX)

option(KW_TESTS "Build the unit tests" ON)
option(KW_WERROR "Treat warnings as errors" OFF)
option(KW_FUZZ "Instrument for the libFuzzer targets of tests/fuzz; needs clang" OFF)
set(KW_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KW_WERROR}>:-Werror>)
# GCC 12 reports these falsely inside std::string and std::variant (GCC bugs 105329 and 80635).
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
add_link_options(LINKER:--as-needed)

include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(ingest)
add_subdirectory(analyzers)
add_subdirectory(store)
add_subdirectory(api)
add_subdirectory(cli)
include(cmake/packaging.cmake)

if(KW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
