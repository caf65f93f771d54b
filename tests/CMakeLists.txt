find_package(GTest REQUIRED)

# One executable for each folder of tests/unit, linked only to the library of the same name.
foreach(folder core ingest analyzers store api cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_test EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(${folder}_test PRIVATE kw_${folder} GTest::gmock_main)
    target_compile_options(${folder}_test PRIVATE -O0)
    add_test(NAME ${folder} COMMAND ${folder}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND unit_tests ${folder}_test)
  endif()
endforeach()
add_custom_target(unit_tests DEPENDS ${unit_tests})

if(KW_FUZZ)
  add_subdirectory(fuzz)
endif()

add_executable(cel_eval EXCLUDE_FROM_ALL tools/cel_eval.cpp)
target_link_libraries(cel_eval PRIVATE kw_analyzers)
