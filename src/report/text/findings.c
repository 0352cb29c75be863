#include "report/text/page.h"

#define LABEL_WIDTH 12

static void write_label(struct page *page, const char *label) {
    g_string_append(page->out, "  ");
    page_paint(page, DIM, label);
    page_pad(page, label, LABEL_WIDTH - 2);
}

static void write_name(struct page *page, const char *label, const char *name) {
    g_autofree char *text = fitted(name, PAGE_WIDTH - LABEL_WIDTH);
    write_label(page, label);
    g_string_append_printf(page->out, "%s\n", text);
}

static bool is_main(const struct frame *frame) {
    return g_strcmp0(frame->function, "main") == 0;
}

/* What calls main is the same in every program, and only noise. */
static void write_callers(struct page *page, const GPtrArray *stack) {
    for (guint i = 1; i < stack->len; i++) {
        if (is_main(stack->pdata[i - 1]))
            return;
        if (i > page->most_callers && i + 1 < stack->len && !is_main(stack->pdata[i])) {
            write_name(page, "", "…");
            page->shortened = true;
            return;
        }
        write_name(page, i == 1 ? "from" : "", ((const struct frame *)stack->pdata[i])->text);
    }
}

static void write_finding(struct page *page, const struct finding *finding) {
    const struct finding_type *type = finding->type;
    const struct origin *origin = finding->from.origin;
    g_autofree char *label = g_strconcat(severity_name(type->severity), ": ", NULL);
    g_string_append_c(page->out, '\n');
    page_paragraph(page, type->severity == SEVERITY_ERROR ? RED : YELLOW, label,
                   "%s callback%s %s [%s%s%s]", COUNT(finding->count), PLURAL(finding->count, "s"),
                   type->meaning, type->kind, type->cause ? "/" : "",
                   type->cause ? type->cause : "");
    write_name(page, "callback", origin->function);
    write_name(page, "given to", origin->api);
    write_name(page, "at", origin->site);
    write_callers(page, origin->stack);
    if (finding->status) {
        write_label(page, "status");
        g_string_append_printf(page->out, "CUDA error %d\n", finding->status);
    }
    write_label(page, "cure");
    append_wrapped(page->out, LABEL_WIDTH, type->cure);
}

void write_findings(struct page *page) {
    const GPtrArray *findings = page->result->findings;
    for (guint i = 0; i < MIN(findings->len, page->most_findings); i++)
        write_finding(page, findings->pdata[i]);
    page_say_rest(page, findings->len, page->most_findings, "finding", "s");
}
