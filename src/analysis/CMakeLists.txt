add_library(analysis STATIC recording.c)
target_link_libraries(analysis PUBLIC PkgConfig::GLIB)
