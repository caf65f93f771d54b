kw_library(kw_core)
target_link_libraries(kw_core
  PUBLIC fmt::fmt simdjson::simdjson absl::flat_hash_map absl::flat_hash_set absl::strings Threads::Threads
  PRIVATE absl::time Boost::url spdlog::spdlog OpenSSL::Crypto PkgConfig::yaml PkgConfig::xxhash)
kw_hot(bytes.cpp caller_cache.cpp event.cpp event_fields.cpp event_forms.cpp event_parser.cpp hash.cpp json.cpp time.cpp value.cpp)
