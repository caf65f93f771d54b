# Bundles the web UI in the build folder, so that building leaves the source tree as it is.
find_program(NPM npm REQUIRED)
set(work ${CMAKE_CURRENT_BINARY_DIR})

set(manifests .npmrc package.json package-lock.json)
list(TRANSFORM manifests PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT ${work}/node_modules/.package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} ${work}
  COMMAND ${NPM} ci --omit=dev --prefer-offline --loglevel=error
  DEPENDS ${manifests}
  COMMENT "Installing the dashboard's packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(bundle index.html index.js index.css icon.svg inter-latin-wght-normal.woff2)
list(TRANSFORM bundle PREPEND ${work}/dist/)
add_custom_command(
  OUTPUT ${bundle}
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/tsconfig.json .
  COMMAND ${NPM} run --silent build
  DEPENDS ${sources} tsconfig.json ${work}/node_modules/.package-lock.json
  COMMENT "Bundling the dashboard")

add_library(kw_dashboard STATIC)
target_include_directories(kw_dashboard PRIVATE ${PROJECT_SOURCE_DIR})
kw_embed(kw_dashboard dashboard ${bundle})

include(GNUInstallDirs)
install(FILES ${work}/node_modules/@fontsource-variable/inter/LICENSE TYPE DOC RENAME LICENSE.Inter)
install(DIRECTORY grafana prometheus DESTINATION ${CMAKE_INSTALL_DATADIR}/kubewitness)
