/* Keep a program's files in its private folder, and hand it the input under a name that it computes. */
#include "duipai.h"
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>

#ifndef _WIN32
#define access NEXT(access)
#endif

/* Whether the text starts, or ends, with one of the lines of an environment variable. */
static bool listed(const char *variable, const char *text, bool at_end) {
    size_t length = strlen(text);
    for (const char *line = getenv(variable), *end; line && (end = strchr(line, '\n')); line = end + 1) {
        size_t size = end - line;
        if (size <= length && !strncasecmp(line, at_end ? text + length - size : text, size)) return true;
    }
    return false;
}

static const char *redirect(const char *path, bool writing) {
    if (!path || listed("DUIPAI_UNTOUCHED", path, false)) return path;
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\') name = at + 1;
    if (writing || !access(name, F_OK)) return name;
    return listed("DUIPAI_INPUT_ENDINGS", name, true) ? getenv("DUIPAI_INPUT") : path;
}

#define REDIRECT_ALL(fopen, freopen, open) \
    FILE *fopen(const char *path, const char *mode) { \
        return NEXT(fopen)(redirect(path, strpbrk(mode, "wa+")), mode); \
    } \
    FILE *freopen(const char *path, const char *mode, FILE *stream) { \
        return NEXT(freopen)(redirect(path, strpbrk(mode, "wa+")), mode, stream); \
    } \
    int open(const char *path, int flags, ...) { \
        va_list rest; \
        va_start(rest, flags); \
        int mode = flags & O_CREAT ? va_arg(rest, int) : 0; \
        va_end(rest); \
        return NEXT(open)(redirect(path, flags & O_ACCMODE), flags, mode); \
    }

#ifndef _WIN32 /* linked_windows.c has hooks of its own */
REDIRECT_ALL(fopen, freopen, open)
#endif
#ifdef __GLIBC__
REDIRECT_ALL(fopen64, freopen64, open64)
#endif
