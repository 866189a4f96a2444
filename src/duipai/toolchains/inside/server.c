/* Serves runs by forking, from a point where the libraries are ready and none of the program has run.
 * processes/channel.py says how the server finds its files.
 */
#include "duipai.h"
#include "exchange.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Returns the exchange file's memory. */
static char *open_channel(void) {
    dup2(0, GO), dup2(1, DONE);
    for (int number = EXCHANGE; number <= OUTPUT_FILE; number++) {
        char path[4096];
        snprintf(path, sizeof path, "%s%d", getenv("DUIPAI_CHANNEL"), number);
        int file = NEXT(open)(path, O_RDWR | (number >= OUTPUT ? O_APPEND : 0));
        if (dup2(file, number) < 0) _exit(1);
        NEXT(close)(file);
    }
    return map_shared(EXCHANGE, lseek(EXCHANGE, 0, SEEK_END));
}

static void await_batch(void) {
    char signal = 0;
    if (NEXT(write)(DONE, &signal, 1) != 1 || NEXT(read)(GO, &signal, 1) != 1) _exit(0);
}

static void connect_streams(const struct turn *turn, int64_t input_position) {
    int64_t size = turn->request.input_size;
    if (pwrite(INPUT, turn->input, size, 0) < 0 || ftruncate(INPUT, size)) _exit(1);
    lseek(INPUT, input_position, SEEK_SET);
    for (int stream = 0; stream < 3; stream++) dup2(INPUT + stream, stream);
}

static void collect_texts(struct turn *turn) {
    char *end = turn->texts;
    for (int i = 0; i < TEXTS; i++) {
        int64_t size = turn->reply.sizes[i] = pread(OUTPUT + i, end, turn->stream_bytes, 0);
        if (size < 0 || (size && ftruncate(OUTPUT + i, 0))) _exit(1);
        end += size;
    }
}

static int64_t cpu_nanoseconds(const struct rusage *usage) {
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * INT64_C(1000000000) +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

/* Returns only in each run's own process, which goes on to start the program. */
static void serve_by_forking(int argc, char **argv) {
    for (char *exchange = open_channel();;) {
        await_batch();
        for (struct turn turn = {0}; take_request(exchange, &turn, argc, argv); give_reply(exchange, &turn)) {
            connect_streams(&turn, 0);
            int64_t started = true_nanoseconds(CLOCK_MONOTONIC);
            pid_t child = NEXT(fork)();
            if (child == 0) {
                begin_run(turn.request.seed, 0);
                scribble_on_stack(turn.request.seed);
                return;
            }
            int status;
            struct rusage usage;
            if (child < 0 || NEXT(wait4)(child, &status, 0, &usage) < 0) _exit(1);
#ifdef __APPLE__
            usage.ru_maxrss >>= 10; /* it counts bytes */
#endif
            int64_t elapsed = true_nanoseconds(CLOCK_MONOTONIC) - started;
            turn.reply = (struct reply){status, cpu_nanoseconds(&usage), elapsed, usage.ru_maxrss};
            collect_texts(&turn);
        }
    }
}
