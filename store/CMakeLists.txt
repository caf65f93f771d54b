kw_library(kw_store)
target_link_libraries(kw_store PUBLIC kw_core PRIVATE SQLite::SQLite3 PkgConfig::zstd)
