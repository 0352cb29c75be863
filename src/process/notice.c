#include "process/notice.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void notice(const char *word, const char *format, ...) {
    const char *path = secure_getenv(NOTICES_VARIABLE);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return;
    char line[2048];
    int start = snprintf(line, sizeof line, "%d %s ", getpid(), word);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + start, sizeof line - start, format, arguments);
    va_end(arguments);
    size_t length = strcspn(line, "\n");
    line[length] = '\n';
    /* One write, so that processes do not mix their lines. Nothing can be done if it fails. */
    (void)!write(file, line, length + 1);
    close(file);
}
