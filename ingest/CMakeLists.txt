kw_library(kw_ingest)
target_link_libraries(kw_ingest PUBLIC kw_core PRIVATE PkgConfig::zstd PkgConfig::isal PkgConfig::rdkafka OpenSSL::Crypto)
kw_hot(collector.cpp record_reader.cpp split/scanner.cpp split/splitter.cpp split/container_log.cpp redaction.cpp)
