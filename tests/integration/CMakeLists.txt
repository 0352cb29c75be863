# pytest comes from PATH; scripts/test puts it there.
add_test(NAME integration COMMAND pytest -q -n 4 -p no:cacheprovider
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(integration PROPERTIES LABELS integration TIMEOUT 900 ENVIRONMENT
  "CBTRACE_BUILD=${PROJECT_BINARY_DIR};CBTRACE_SANITIZE=${CBTRACE_SANITIZE}")
