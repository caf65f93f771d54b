cmake_minimum_required(VERSION 4.4)
project(kubewitness VERSION 0.1.0 DESCRIPTION "Streaming analyzer for Kubernetes audit logs" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "kubewitness needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(KW_TESTS "Build the unit tests" ON)
option(KW_WERROR "Treat warnings as errors" OFF)
option(KW_FUZZ "Instrument for the libFuzzer targets of tests/fuzz; needs clang" OFF)
set(KW_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KW_WERROR}>:-Werror>)
# Debian's Abseil includes <ciso646>, which answers with a #warning.
add_compile_options(-Wno-cpp)
# Lets ccache keep what is built on a precompiled header.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
add_link_options(LINKER:--as-needed)

include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(ingest)
add_subdirectory(analyzers)
add_subdirectory(store)
add_subdirectory(dashboards)
add_subdirectory(api)
add_subdirectory(cli)
include(cmake/packaging.cmake)

if(KW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
