/* The part of a native server that is the same on every system. runners/exchange.py describes the records. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { GO = 200, DONE, EXCHANGE, INPUT, OUTPUT, ERRORS, OUTPUT_FILE };
enum { TEXTS = 3 }; /* a reply has one for each of OUTPUT, ERRORS and OUTPUT_FILE */
enum { SCRIBBLED_BYTES = 32 << 10 };

struct batch { int64_t count, finished, replies_start, replies_end, replies_limit, stream_bytes; };
struct request { int64_t seed, argument_count, arguments_size, input_size; };
struct reply { int64_t status, cpu_nanoseconds, wall_nanoseconds, peak_kib, sizes[TEXTS]; };

/* One run. Its server fills in the reply and puts the texts end to end, each of at most stream_bytes. */
struct turn {
    struct request request;
    struct reply reply;
    char *input, *texts;
    int64_t stream_bytes;
};

/* Moves on to the batch's next request, and puts its arguments last in argv. A batch starts from {0}. */
static inline bool take_request(char *exchange, struct turn *turn, int argc, char **argv) {
    volatile struct batch *batch = (struct batch *)exchange;
    if (batch->finished == batch->count || turn->reply.status || batch->replies_end >= batch->replies_limit) return false;
    char *at = turn->input ? turn->input + turn->request.input_size : exchange + sizeof *batch;
    memcpy(&turn->request, at, sizeof turn->request);
    at += sizeof turn->request;
    for (int i = argc - turn->request.argument_count; i < argc; i++) at += strlen(argv[i] = at) + 1;
    memset(&turn->reply, 0, sizeof turn->reply);
    turn->input = at;
    turn->texts = exchange + batch->replies_end + sizeof turn->reply;
    turn->stream_bytes = batch->stream_bytes;
    return true;
}

static inline void give_reply(char *exchange, const struct turn *turn) {
    volatile struct batch *batch = (struct batch *)exchange;
    memcpy(exchange + batch->replies_end, &turn->reply, sizeof turn->reply);
    batch->replies_end = turn->texts - exchange + turn->reply.sizes[0] + turn->reply.sizes[1] + turn->reply.sizes[2];
    batch->finished++;
}

/* In a new process the loader leaves its litter on the stack, so a local array that is never cleared is not all
 * zero. This leaves more: a run that passes in spite of it would pass there too. */
__attribute__((noinline, unused)) static void scribble_on_stack(int64_t seed) {
    char litter[SCRIBBLED_BYTES];
    memset(litter, seed & 1 ? 0x55 : 0xAA, sizeof litter);
    __asm__ volatile("" : : "r"(litter) : "memory");
}
