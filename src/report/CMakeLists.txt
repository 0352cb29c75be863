pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)

add_library(report STATIC
  json.c report.c typeset.c text/findings.c text/page.c text/suppressed.c
  text/hangs.c text/lateness.c text/table.c text/text.c)
target_link_libraries(report PUBLIC analysis PRIVATE PkgConfig::JSON)
