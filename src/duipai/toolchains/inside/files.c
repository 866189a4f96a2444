/* Keep a program's files in its private folder, and hand it the input under any name.
 * runners/folder.py sets the variables.
 */
#include "duipai.h"
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>

static char written[1024]; /* the names of the first files opened for writing, each ended by NUL */

/* Says whether the text starts with one of the lines of an environment variable. */
static bool listed(const char *variable, const char *text) {
    for (const char *line = getenv(variable), *end; line && (end = strchr(line, '\n')); line = end + 1)
        if (!strncasecmp(line, text, end - line)) return true;
    return false;
}

static void add_to_log(const char *line) {
    const char *log = getenv("DUIPAI_LOG");
    if (!log) return;
    int file = SYSTEM(open)(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
    SYSTEM(write)(file, line, strlen(line));
    SYSTEM(write)(file, "\n", 1);
    SYSTEM(close)(file);
}

static const char *base_name(const char *path) {
    for (const char *at = path; at && *at; at++)
        if (*at == '/' || *at == '\\') path = at + 1;
    return path;
}

static void note_written(const char *name) {
    char *at = written;
    while (*at && strcmp(at, name)) at += strlen(at) + 1;
    if (strlen(name) + 1 < written + sizeof written - at) strcpy(at, name);
}

static const char *redirect(const char *path, bool writing) {
    move_streams_to_files();
    if (!path || listed("DUIPAI_UNTOUCHED", path)) return path;
    const char *name = base_name(path), *input = getenv("DUIPAI_INPUT");
    if (writing) note_written(name);
    else add_to_log(path);
    if (writing || !SYSTEM(access)(name, F_OK)) return name;
    return input && *name && !listed("DUIPAI_NOT_INPUT", path) ? input : path;
}

static bool has_written_file(void) {
    NEXT(fflush)(NULL);
    bool has_content = false;
    for (char *name = written; *name && !has_content; name += strlen(name) + 1) {
        int file = SYSTEM(open)(name, O_RDONLY);
        if (file < 0) continue;
        has_content = SYSTEM(lseek)(file, 0, SEEK_END) > 0;
        SYSTEM(close)(file);
    }
    return has_content;
}

/* A generator that has written its file ends at its next command, since the rest of it is the user's old loop. */
static bool skips_command(const char *command) {
    const char *before_that = getenv("DUIPAI_COMMANDS");
    if (!command || !before_that) return false;
    add_to_log("|");
    if (*written && has_written_file()) exit(0);
    return !strcmp(before_that, "skip");
}

#define REDIRECT_ALL(fopen, freopen, open) \
    FILE *fopen(const char *path, const char *mode) { \
        return NEXT(fopen)(redirect(path, strpbrk(mode, "wa+")), mode); \
    } \
    FILE *freopen(const char *path, const char *mode, FILE *stream) { \
        if (reopens_in_memory(base_name(path), mode, stream)) return stream; \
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
int system(const char *command) { return skips_command(command) ? 0 : NEXT(system)(command); }
FILE *popen(const char *command, const char *mode) { /* never skipped, since the program needs its output */
    skips_command(command);
    return NEXT(popen)(command, mode);
}
#endif
#ifdef __GLIBC__
REDIRECT_ALL(fopen64, freopen64, open64)
#endif
