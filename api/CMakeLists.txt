kw_library(kw_api)
target_link_libraries(kw_api PUBLIC kw_core kw_store kw_analyzers PRIVATE kw_dashboard Boost::url OpenSSL::SSL)
kw_embed(kw_api openapi ${CMAKE_CURRENT_SOURCE_DIR}/openapi.yaml)
kw_embed(kw_api page_style ${CMAKE_CURRENT_SOURCE_DIR}/pages/page.css)
kw_embed(kw_api topics ${CMAKE_CURRENT_SOURCE_DIR}/report/topics.yaml)
file(GLOB frameworks CONFIGURE_DEPENDS report/frameworks/*.yaml)
kw_embed(kw_api frameworks ${frameworks})

# Clang 14 cannot combine this check of UBSan's with coroutines.
if(KW_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set_source_files_properties(http_client.cpp http_connection.cpp http_server.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=function)
endif()
