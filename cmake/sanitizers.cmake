# The build type for sanitizers: quick to compile, with assertions and line numbers.
set(CMAKE_CXX_FLAGS_SANITIZE "-O0 -g1")

if(KW_FUZZ)
  set(KW_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(KW_SANITIZE)
  add_compile_options(-fsanitize=${KW_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KW_SANITIZE})
endif()

# Defined in every build, so that clang-tidy finds its compile command.
add_library(c11_threads OBJECT EXCLUDE_FROM_ALL tests/support/c11_threads.cpp)
if(KW_SANITIZE STREQUAL thread)
  link_libraries(c11_threads)
endif()
