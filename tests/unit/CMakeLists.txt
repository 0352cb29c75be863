pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)

add_library(story STATIC story.c)
target_link_libraries(story PUBLIC report PkgConfig::CMOCKA PkgConfig::JSON)

foreach(name context_fates delays groups hangs late_starts leaks overwrites
        conditions endings formats histogram host_nodes names pairing python recording rows
        html_size series suppressions typeset user_objects
        diff live progress verdicts)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE story)
  add_test(NAME unit.${name} COMMAND test_${name})
endforeach()
