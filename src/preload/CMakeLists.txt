add_library(preload SHARED
  asan_options.c dlsym.S exit.c exports.c heap.c hooks.c linker.c loader.c lookup.c malloc.c
  proc_address.c route.c wrappers.c
  ../process/loaded.c ../process/loaded_symbol.c ../process/notice.c)
set_target_properties(preload PROPERTIES
  OUTPUT_NAME cbtrace
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  C_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(preload PRIVATE -ftls-model=initial-exec -fno-builtin)
target_link_options(preload PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-z,now LINKER:-z,nodelete LINKER:-z,defs)

# Trapping needs no runtime library.
if(CBTRACE_SANITIZE MATCHES undefined)
  target_compile_options(preload PRIVATE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
endif()
