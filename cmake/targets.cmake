# kw_library(NAME): a static library of every source file below the current folder.
function(kw_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
endfunction()

# kw_embed(TARGET FUNCTION FILE...): builds the files into TARGET, as
# `std::vector<kw::Asset> kw::assets::FUNCTION()`. See core/asset.hpp.
function(kw_embed target function)
  set(code "#include \"core/asset.hpp\"\n")
  set(entries "")
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER "kw_${function}_${name}" symbol)
    string(APPEND code "asm(\".pushsection .rodata; ${symbol}: .incbin \\\"${file}\\\"; ${symbol}_end: .popsection\");\n"
           "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "{\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  string(APPEND code "namespace kw::assets {\nstd::vector<Asset> ${function}() { return {\n${entries}}; }\n}\n")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "${code}" @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()

# kw_hot(FILE...): sources that run for every event. They get the inlining of -O3; the rest builds quicker without it.
function(kw_hot)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-plt>")
endfunction()
