#include "report/report.h"

#include "report/typeset.h"

#define BOLD "1"
#define DIM "2"
#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"

#define LABEL_WIDTH 12
#define FIGURE_WIDTH 9

#define COUNT(number) figure_count(number).text
#define PLURAL(number, ending) ((number) == 1 ? "" : ending)

struct page {
    const struct result *result;
    const struct report_options *options;
    GString *out;
    guint most_findings, most_callers, most_rows, most_processes;
    bool shortened;
};

static void paint(struct page *page, const char *colour, const char *text) {
    if (page->options->colour)
        g_string_append_printf(page->out, "\033[%sm%s\033[0m", colour, text);
    else
        g_string_append(page->out, text);
}

static void pad(struct page *page, const char *text, size_t width) {
    g_string_append_printf(page->out, "%*s", (int)(width - MIN(width, width_of(text))), "");
}

/* "label: text", wrapped under itself. */
G_GNUC_PRINTF(4, 5)
static void paragraph(struct page *page, const char *colour, const char *label, const char *format,
                      ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    paint(page, colour, label);
    append_wrapped(page->out, width_of(label), text);
}

static void add_count(GString *list, uint64_t count, const char *what) {
    if (count)
        g_string_append_printf(list, "%s%s %s", list->len ? ", " : "", COUNT(count), what);
}

static bool has_gaps(const struct result *result) {
    return result->losses.events || result->incomplete || result->untraced->len ||
           result->totals.not_judged;
}

static void write_verdict(struct page *page) {
    const struct result *result = page->result;
    uint64_t errors = 0;
    for (guint i = 0; i < result->findings->len; i++)
        errors += ((struct finding *)result->findings->pdata[i])->type->severity == SEVERITY_ERROR;
    uint64_t warnings = result->findings->len - errors;
    g_autoptr(GString) verdict = g_string_new("");
    add_count(verdict, errors, errors == 1 ? "error" : "errors");
    add_count(verdict, warnings, warnings == 1 ? "warning" : "warnings");
    if (!verdict->len)
        g_string_append(verdict, has_gaps(result) ? "No problems in what was recorded"
                                                  : "No problems found");
    g_string_append(verdict, ": ");

    g_autoptr(GString) counts = g_string_new("");
    g_string_printf(counts, "%s callback%s registered, %s fired", COUNT(result->totals.registered),
                    PLURAL(result->totals.registered, "s"), COUNT(result->totals.fired));
    add_count(counts, result->totals.never_fired, "never fired");
    add_count(counts, result->totals.pending, "pending");
    add_count(counts, result->totals.not_judged, "not judged");
    add_count(counts, result->totals.rejected, "rejected");
    const char *colour = errors ? RED : warnings || has_gaps(result) ? YELLOW : GREEN;
    if (!result->rows->len)
        paragraph(page, BOLD, "No callbacks were recorded.", "%s", "");
    else
        paragraph(page, colour, page->options->parts & PART_LEAKS ? verdict->str : "", "%s.",
                  counts->str);
}

static void write_subject(struct page *page) {
    const struct result *result = page->result;
    guint count = result->processes->len;
    if (!count)
        return;
    const char *name = result->commands->len == 1
                           ? result->commands->pdata[0]
                           : g_array_index(result->processes, struct process_summary, 0).program;
    bool names_all = name && (count == 1 || result->commands->len == 1);
    g_autofree char *subject = fitted(names_all ? name : "", 64);
    g_autofree char *line =
        g_strdup_printf("%s%s%s process%s, %s", subject, names_all ? ": " : "", COUNT(count),
                        PLURAL(count, "es"), figure_duration(result->duration_ns).text);
    paint(page, DIM, line);
    g_string_append_c(page->out, '\n');
}

static void write_gaps(struct page *page) {
    const struct result *result = page->result;
    if (has_gaps(result) || result->notes->len)
        g_string_append_c(page->out, '\n');
    if (result->losses.events)
        paragraph(page, YELLOW, "lost: ",
                  "%s%s event%s did not fit the trace buffers, so counts are too low. Record "
                  "with larger buffers, or on a less busy machine.",
                  result->losses.uncounted ? "At least " : "", COUNT(result->losses.events),
                  PLURAL(result->losses.events, "s"));
    if (result->incomplete)
        paragraph(page, YELLOW, "lost: ", "The recording is incomplete: events may be missing.");
    for (guint i = 0; i < result->untraced->len; i++) {
        const struct counted_reason *calls =
            &g_array_index(result->untraced, struct counted_reason, i);
        paragraph(page, YELLOW, "untraced: ", "%s call%s: %s.",
                  calls->count ? COUNT(calls->count) : "Some", PLURAL(calls->count, "s"),
                  calls->reason);
    }
    for (guint i = 0; i < result->not_judged->len; i++) {
        const struct counted_reason *callbacks =
            &g_array_index(result->not_judged, struct counted_reason, i);
        paragraph(page, YELLOW, "not judged: ", "%s callback%s: %s.", COUNT(callbacks->count),
                  PLURAL(callbacks->count, "s"), callbacks->reason);
    }
    for (guint i = 0; i < result->notes->len; i++)
        paragraph(page, BOLD, "note: ", "%s", (const char *)result->notes->pdata[i]);
}

static void write_label(struct page *page, const char *label) {
    g_string_append(page->out, "  ");
    paint(page, DIM, label);
    pad(page, label, LABEL_WIDTH - 2);
}

static void write_name(struct page *page, const char *label, const char *name) {
    g_autofree char *text = fitted(name, PAGE_WIDTH - LABEL_WIDTH);
    write_label(page, label);
    g_string_append_printf(page->out, "%s\n", text);
}

/* What calls main is the same in every program, and only noise. */
static void write_callers(struct page *page, const GPtrArray *stack) {
    for (guint i = 1; i < stack->len; i++) {
        if (g_strcmp0(((const struct frame *)stack->pdata[i - 1])->function, "main") == 0)
            return;
        if (i > page->most_callers) {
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
    paragraph(page, type->severity == SEVERITY_ERROR ? RED : YELLOW, label,
              "%s callback%s %s [%s%s%s]", COUNT(finding->count), PLURAL(finding->count, "s"),
              type->meaning, type->kind, type->cause ? "/" : "", type->cause ? type->cause : "");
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

static void write_rest(struct page *page, guint all, guint shown, const char *noun,
                       const char *plural_ending) {
    if (all <= shown)
        return;
    g_string_append_printf(page->out, "… and %s more %s%s\n", COUNT(all - shown), noun,
                           PLURAL(all - shown, plural_ending));
    page->shortened = true;
}

static void write_findings(struct page *page) {
    const GPtrArray *findings = page->result->findings;
    for (guint i = 0; i < MIN(findings->len, page->most_findings); i++)
        write_finding(page, findings->pdata[i]);
    write_rest(page, findings->len, page->most_findings, "finding", "s");
}

static void write_distribution(struct page *page, const char *label,
                               const struct histogram *histogram) {
    static const unsigned percents[] = {0, 50, 90, 99, 100};
    paint(page, DIM, label);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++) {
        struct figure figure = {"-"};
        if (histogram->count)
            figure = figure_duration(histogram_percentile(histogram, percents[i]));
        pad(page, figure.text, FIGURE_WIDTH);
        g_string_append(page->out, figure.text);
    }
    g_string_append_c(page->out, '\n');
}

#define API_WIDTH 25
#define COUNTS_WIDTH (2 + API_WIDTH + 17)

static void write_row(struct page *page, const struct row *row) {
    const struct origin *origin = row->from.origin;
    g_autofree char *function = fitted(origin->function, PAGE_WIDTH);
    g_autofree char *site = fitted(origin->site, PAGE_WIDTH - strlen("  at "));
    paint(page, BOLD, function);
    if (width_of(function) + strlen("  at ") + width_of(site) > PAGE_WIDTH)
        g_string_append_c(page->out, '\n');
    paint(page, DIM, "  at ");
    g_string_append_printf(page->out, "%s\n", site);

    struct figure fired = figure_count(row->tally.fired);
    g_autofree char *api = fitted(origin->api, MAX(COUNTS_WIDTH - 3 - (int)strlen(fired.text), 10));
    g_string_append_printf(page->out, "  %s", api);
    pad(page, api, COUNTS_WIDTH - 2 - strlen(fired.text));
    g_string_append(page->out, fired.text);
    write_distribution(page, "   latency ", &row->tally.latency);

    g_autoptr(GString) others = g_string_new("");
    add_count(others, row->never_fired, "never fired");
    add_count(others, row->pending, "pending");
    add_count(others, row->not_judged, "not judged");
    add_count(others, row->tally.rejected, "rejected");
    if (others->len > COUNTS_WIDTH - 2) {
        paragraph(page, DIM, "  ", "%s", others->str);
        g_string_truncate(others, 0);
    }
    pad(page, others->str, COUNTS_WIDTH);
    if (others->len)
        paint(page, YELLOW, others->str);
    write_distribution(page, "   run time", &row->tally.run);
}

static void write_table(struct page *page) {
    const GPtrArray *rows = page->result->rows;
    if (!rows->len)
        return;
    g_autofree char *heading =
        g_strdup_printf("%-*s%s%11s%9s%9s%9s%9s%9s", COUNTS_WIDTH - (int)strlen("fired"),
                        "callback", "fired", "", "min", "p50", "p90", "p99", "max");
    g_string_append_c(page->out, '\n');
    paint(page, DIM, heading);
    g_string_append_c(page->out, '\n');
    for (guint i = 0; i < MIN(rows->len, page->most_rows); i++)
        write_row(page, rows->pdata[i]);
    write_rest(page, rows->len, page->most_rows, "row", "s");
}

static char *describe_ending(const struct process_summary *process) {
    static const char *const endings[] = {
        [ENDING_UNKNOWN] = "was not seen to end",
        [ENDING_RUNNING] = "was still running",
        [ENDING_EXITED] = "exited",
        [ENDING_EXITED_IMMEDIATELY] = "called _exit",
        [ENDING_KILLED] = "was killed or called exec",
    };
    if (process->signal)
        return g_strdup_printf("was killed by signal %d (%s)", process->signal,
                               g_strsignal(process->signal));
    return g_strdup(endings[process->ending]);
}

/* A lone process that exited needs no line. */
static void write_processes(struct page *page) {
    const GArray *processes = page->result->processes;
    for (guint i = 0; i < MIN(processes->len, page->most_processes); i++) {
        const struct process_summary *process =
            &g_array_index(processes, struct process_summary, i);
        if (processes->len == 1 && process->ending == ENDING_EXITED)
            return;
        g_autofree char *program = g_path_get_basename(process->program ? process->program : "?");
        g_autofree char *ending = describe_ending(process);
        g_string_append(page->out, i ? "" : "\n");
        paragraph(page, DIM, "process: ", "%s (pid %d on %s) %s; %s registered, %s fired.", program,
                  process->pid, process->host ? process->host : "?", ending,
                  COUNT(process->registered), COUNT(process->fired));
    }
    write_rest(page, processes->len, page->most_processes, "process", "es");
}

/* One line however long, so that it can be pasted. */
static void write_pointer(struct page *page, const char *folder) {
    bool plain = g_regex_match_simple("^[\\w./+,:=@%-]+\\z", folder, G_REGEX_RAW, 0);
    g_autofree char *quoted = plain ? g_strdup(folder) : g_shell_quote(folder);
    g_autofree char *safe = printable(quoted);
    g_string_append_c(page->out, '\n');
    paint(page, DIM, page->shortened ? "To see the rest: " : "To see this again: ");
    g_string_append_printf(page->out, "cbtrace report %s%s\n", folder[0] == '-' ? "./" : "", safe);
}

void write_text(const struct result *result, const struct report_options *options, GString *out) {
    struct page page = {result, options, out, G_MAXUINT, 16, G_MAXUINT, G_MAXUINT, false};
    if (options->summary_of) {
        page.most_findings = page.most_rows = 5;
        page.most_callers = page.most_processes = 3;
    }
    write_verdict(&page);
    write_subject(&page);
    write_gaps(&page);
    if (options->parts & PART_LEAKS)
        write_findings(&page);
    if (options->parts & PART_LATENCY)
        write_table(&page);
    write_processes(&page);
    if (options->summary_of && result->rows->len)
        write_pointer(&page, options->summary_of);
}
