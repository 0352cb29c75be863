add_executable(cbtrace main.c message.c record.c start.c stop.c diff.c suggest.c report.c fail_on.c doctor.c
                       console.c top.c)
target_link_libraries(cbtrace PRIVATE session report analysis PkgConfig::GLIB)
set_target_properties(cbtrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
