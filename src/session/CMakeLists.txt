pkg_check_modules(LTTNG_CTL REQUIRED IMPORTED_TARGET lttng-ctl)

add_library(session STATIC alarm.c buffers.c control.c daemon.c deadline.c executable.c failure.c
                           folder.c keeper.c layout.c outcome.c program.c pattern.c relay.c
                           roll.c session.c stuck_notice.c
                           trial.c witness.c
                           candidate.c request.c resident.c wait_page.c
                           bookmark.c chunks.c plan.c standing.c standing_control.c
                           tap.c tap_requests.c)
target_link_libraries(session PUBLIC analysis PkgConfig::GLIB
                              PRIVATE PkgConfig::LTTNG_CTL ${CMAKE_DL_LIBS})

# It enters lttng-sessiond, which carries no sanitizer runtime.
add_library(cbtrace-daemon MODULE daemon_preload.c)
target_compile_options(cbtrace-daemon PRIVATE -fno-sanitize=all)
target_link_options(cbtrace-daemon PRIVATE -fno-sanitize=all)
target_link_libraries(cbtrace-daemon PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(cbtrace-daemon PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/lib/cbtrace)
add_dependencies(session cbtrace-daemon)
