#include "report/report.h"

const struct report_format report_formats[] = {
    {"text", write_text},
    {"json", write_json},
    {NULL, NULL},
};

const struct report_format *report_format_find(const char *name) {
    for (const struct report_format *format = report_formats; format->name; format++)
        if (g_str_equal(format->name, name))
            return format;
    return NULL;
}
