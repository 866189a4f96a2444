/* Serve runs from the point where the libraries are ready and none of the program has run.
 * runners/exchange.py describes the descriptors and the records.
 */
#include "duipai.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { FIRST_OF_OURS = 199, GO, DONE, EXCHANGE, INPUT, OUTPUT, ERRORS };
enum { STACK_GAP = 48 << 10 }; /* our own calls run here, above the part of the stack that is rewound */

struct batch { int64_t count, finished, replies_start, replies_end, replies_limit, stream_bytes; };
struct request { int64_t seed, argument_count, arguments_size, input_size; };
struct reply { int64_t status, cpu_nanoseconds, wall_nanoseconds, peak_kib, output_size, errors_size; };
struct start { void *main; int argc; char **argv; void *init, *fini, *loader_fini, *stack_end; };

int __libc_start_main(void *, int, char **, void *, void *, void *, void *);

static void start_program(const struct start *s) {
    NEXT(__libc_start_main)(s->main, s->argc, s->argv, s->init, s->fini, s->loader_fini, s->stack_end);
}

static void run_forked(const struct start *start, int64_t seed, struct reply *reply) {
    pid_t child = fork();
    if (child == 0) {
        begin_run(seed, 0);
        start_program(start);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) _exit(1);
    reply->status = status;
    reply->peak_kib = usage.ru_maxrss;
    reply->cpu_nanoseconds = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * INT64_C(1000000000) +
                             (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

#ifdef __GLIBC__
static ucontext_t *after_run;
static volatile int exit_code;

void _exit(int code) {
    exit_code = code;
    if (after_run) setcontext(after_run);
    for (;;) syscall(SYS_exit_group, code);
}

void _Exit(int code) { _exit(code); }

/* Registered before any of the program's own exit handlers, so it runs after them. */
static void at_end(int code, void *unused) {
    fflush(NULL);
    _exit(code);
}

__attribute__((noinline)) static void start_below_gap(const struct start *start) {
    char *gap = alloca(STACK_GAP);
    __asm__ volatile("" : : "r"(gap));
    start_program(start);
}

static struct snapshot *prepare_rewinding(void) {
    void *volatile block = malloc(1); /* the heap is set up once, not in each run */
    free(block);
    void (*classic_locale)(void) = dlsym(RTLD_DEFAULT, "_ZNSt6locale7classicEv"); /* and so is C++'s locale */
    if (classic_locale) classic_locale();
    NEXT(__libc_start_main);
    on_exit(at_end, NULL);
    return take_snapshot((char *)__builtin_frame_address(0) - STACK_GAP / 2);
}

static void run_in_place(const struct start *start, int64_t seed, struct reply *reply, struct snapshot *snapshot) {
    int64_t cpu_start = true_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    ucontext_t here; /* it also restores the rounding mode */
    volatile bool started = false;
    getcontext(&here);
    if (!started) {
        started = true;
        after_run = &here;
        begin_run(seed, cpu_start);
        start_below_gap(start);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    reply->cpu_nanoseconds = true_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    reply->status = (exit_code & 255) << 8;
    reply->peak_kib = usage.ru_maxrss;
    rewind_to(snapshot, usage.ru_minflt + usage.ru_majflt);
#ifdef SYS_close_range
    syscall(SYS_close_range, 3, FIRST_OF_OURS - 1, 0);
#endif
}
#else
#define prepare_rewinding() NULL
#define run_in_place(...) abort()
#endif

/* Gives the request's arguments and input to the program, and returns the next request. */
static char *set_up(const struct start *start, char *at, struct request *request) {
    memcpy(request, at, sizeof *request);
    at += sizeof *request;
    for (int i = start->argc - request->argument_count; i < start->argc; i++) at += strlen(start->argv[i] = at) + 1;
    if (pwrite(INPUT, at, request->input_size, 0) < 0 || ftruncate(INPUT, request->input_size)) _exit(1);
    lseek(INPUT, 0, SEEK_SET);
    for (int stream = 0; stream < 3; stream++) dup2(INPUT + stream, stream);
    return at + request->input_size;
}

static int64_t collect(int stream, char *into, int64_t most) {
    int64_t size = pread(stream, into, most, 0);
    if (size < 0 || (size && ftruncate(stream, 0))) _exit(1);
    return size;
}

static void open_channel(void) {
    dup2(0, GO), dup2(1, DONE);
    for (int number = EXCHANGE; number <= ERRORS; number++) {
        char path[4096];
        snprintf(path, sizeof path, "%s%d", getenv("DUIPAI_CHANNEL"), number);
        int file = NEXT(open)(path, O_RDWR | (number >= OUTPUT ? O_APPEND : 0));
        if (dup2(file, number) < 0) _exit(1);
        NEXT(close)(file);
    }
}

static void serve(const struct start *start, bool rewinding) {
    open_channel();
    char *exchange = mmap(0, lseek(EXCHANGE, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, EXCHANGE, 0);
    volatile struct batch *batch = (struct batch *)exchange;
    true_nanoseconds(CLOCK_MONOTONIC); /* binds the symbol before the snapshot */
    struct snapshot *snapshot = rewinding ? prepare_rewinding() : NULL;
    if (exchange == MAP_FAILED || (rewinding && !snapshot)) _exit(1);
    for (char signal = 0; NEXT(write)(DONE, &signal, 1) == 1 && NEXT(read)(GO, &signal, 1) == 1;) {
        char *next = exchange + sizeof *batch;
        struct reply reply = {0};
        while (batch->finished < batch->count && !reply.status && batch->replies_end < batch->replies_limit) {
            struct request request;
            next = set_up(start, next, &request);
            int64_t started = true_nanoseconds(CLOCK_MONOTONIC);
            if (snapshot) run_in_place(start, request.seed, &reply, snapshot);
            else run_forked(start, request.seed, &reply);
            reply.wall_nanoseconds = true_nanoseconds(CLOCK_MONOTONIC) - started;
            char *record = exchange + batch->replies_end, *end = record + sizeof reply;
            end += reply.output_size = collect(OUTPUT, end, batch->stream_bytes);
            end += reply.errors_size = collect(ERRORS, end, batch->stream_bytes);
            memcpy(record, &reply, sizeof reply);
            batch->replies_end = end - exchange;
            batch->finished++;
        }
    }
    _exit(0);
}

int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini, void *loader_fini, void *stack_end) {
    struct start start = {main, argc, argv, init, fini, loader_fini, stack_end};
    const char *mode = getenv("DUIPAI_SERVE");
    if (mode) serve(&start, !strcmp(mode, "rewind"));
    start_program(&start);
    return 1;
}
