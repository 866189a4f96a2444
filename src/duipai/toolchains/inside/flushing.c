/* A program that is not being timed need not flush each line to a file, which can be half of its work. */
#include "duipai.h"
#include <stdio.h>

static bool deferring;

CONSTRUCTOR static void read_flush_setting(void) {
    bool prints_to_file = getenv("DUIPAI_SERVE") || lseek(1, 0, SEEK_CUR) >= 0; /* somebody waits at a pipe */
    deferring = getenv("DUIPAI_DEFER_FLUSH") && prints_to_file;
}

int fflush(FILE *stream) { return deferring && stream == stdout ? 0 : NEXT(fflush)(stream); }
