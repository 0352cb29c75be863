pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)

add_library(report STATIC
  json/findings.c json/hangs.c json/json.c json/origins.c json/rows.c json/values.c
  asides.c csv.c perfetto/events.c perfetto/perfetto.c
  diff/json.c diff/text.c
  live/prometheus.c live/view.c
  json/groups.c progress.c sentences.c text/groups.c
  report.c typeset.c text/findings.c text/page.c text/suppressed.c
  text/hangs.c text/lateness.c text/table.c text/text.c)
target_link_libraries(report PUBLIC analysis PRIVATE PkgConfig::JSON)
include(html/embed.cmake)
