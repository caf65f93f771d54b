kw_library(kw_store)
target_link_libraries(kw_store PUBLIC kw_core PRIVATE Boost::headers SQLite3::SQLite3 PkgConfig::zstd PkgConfig::re2)
kw_embed(kw_store tables ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
kw_hot(archive_writer.cpp sql.cpp writer.cpp block.cpp block_filter.cpp block_packer.cpp)
