# Runs at install time, with `kubewitness` set to the built binary, which prints its own completions.
function(install_completion shell folder name)
  set(script ${kubewitness}.${shell})
  execute_process(COMMAND ${kubewitness} completion ${shell} OUTPUT_FILE ${script} COMMAND_ERROR_IS_FATAL ANY)
  file(INSTALL ${script} DESTINATION ${CMAKE_INSTALL_PREFIX}/share/${folder} RENAME ${name})
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} PARENT_SCOPE)
endfunction()

install_completion(bash bash-completion/completions kubewitness)
install_completion(fish fish/vendor_completions.d kubewitness.fish)
# Debian's zsh looks in site-functions under /usr/local only.
if(CMAKE_INSTALL_PREFIX MATCHES "/usr$")
  install_completion(zsh zsh/vendor-completions _kubewitness)
else()
  install_completion(zsh zsh/site-functions _kubewitness)
endif()
