/* The part of a native server that is the same on every system. runners/exchange.py describes the records. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { GO = 200, DONE, EXCHANGE, INPUT, OUTPUT, ERRORS, OUTPUT_FILE };
enum { TEXTS = 3 }; /* a reply has one for each of OUTPUT, ERRORS and OUTPUT_FILE */
enum { SCRIBBLED_BYTES = 32 << 10 };

struct batch {
    int64_t count, finished, argument_count, stream_bytes, arguments_at, inputs_at, texts_end, texts_limit;
    int64_t columns[];
};
struct request { int64_t seed, argument_count, input_size; };
struct reply { int64_t status, cpu_nanoseconds, wall_nanoseconds, peak_kib, sizes[TEXTS]; };

/* One run. Its server fills in the reply and puts the texts end to end, each of at most stream_bytes. */
struct turn {
    struct request request;
    struct reply reply;
    char *input, *texts, *next_argument;
    int64_t stream_bytes;
};

/* Moves on to the batch's next request, and puts its arguments last in argv. A batch starts from {0}. */
static inline bool take_request(char *exchange, struct turn *turn, int argc, char **argv) {
    volatile struct batch *batch = (struct batch *)exchange;
    int64_t at = batch->finished;
    if (at == batch->count || turn->reply.status || batch->texts_end >= batch->texts_limit) return false;
    char *word = at ? turn->next_argument : exchange + batch->arguments_at;
    for (int i = argc - batch->argument_count; i < argc; i++) word += strlen(argv[i] = word) + 1;
    *turn = (struct turn){
        .request = {batch->columns[at], batch->argument_count, batch->columns[batch->count + at]},
        .input = at ? turn->input + turn->request.input_size : exchange + batch->inputs_at,
        .texts = exchange + batch->texts_end,
        .next_argument = word,
        .stream_bytes = batch->stream_bytes,
    };
    return true;
}

static inline void give_reply(char *exchange, const struct turn *turn) {
    volatile struct batch *batch = (struct batch *)exchange;
    ((volatile struct reply *)&batch->columns[2 * batch->count])[batch->finished] = turn->reply;
    batch->texts_end += turn->reply.sizes[0] + turn->reply.sizes[1] + turn->reply.sizes[2];
    batch->finished++;
}

/* In a new process the loader leaves its litter on the stack, so a local array that is never cleared is not all
 * zero. This leaves more: a run that passes in spite of it would pass there too. */
__attribute__((noinline, unused)) static void scribble_on_stack(int64_t seed) {
    char litter[SCRIBBLED_BYTES];
    memset(litter, seed & 1 ? 0x55 : 0xAA, sizeof litter);
    __asm__ volatile("" : : "r"(litter) : "memory");
}
