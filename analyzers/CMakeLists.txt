kw_library(kw_analyzers)
target_link_libraries(kw_analyzers PUBLIC kw_core PRIVATE PkgConfig::re2 PkgConfig::yaml absl::time absl::fixed_array Boost::url)
kw_embed(kw_analyzers identity_lists ${CMAKE_CURRENT_SOURCE_DIR}/identity/identities.yaml)
