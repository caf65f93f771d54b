kw_library(kw_api)
target_link_libraries(kw_api PUBLIC kw_core kw_store kw_analyzers PRIVATE Boost::url OpenSSL::SSL)
