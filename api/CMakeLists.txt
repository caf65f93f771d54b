kw_library(kw_api)
target_link_libraries(kw_api PUBLIC kw_core kw_store kw_analyzers PRIVATE kw_dashboard Boost::url OpenSSL::SSL)
kw_embed(kw_api openapi ${CMAKE_CURRENT_SOURCE_DIR}/openapi.yaml)
