/* The entry of the library that is preloaded on Linux, and the server that rewinds its own process after each run. */
#include "server.c"

struct start { void *main; int argc; char **argv; void *init, *fini, *loader_fini, *stack_end; };

int __libc_start_main(void *, int, char **, void *, void *, void *, void *);

static int start_program(const struct start *s) {
    return NEXT(__libc_start_main)(s->main, s->argc, s->argv, s->init, s->fini, s->loader_fini, s->stack_end);
}

#ifdef CAN_REWIND
#include "streams.c"
#include <fpu_control.h>
#include <setjmp.h>
#include <sys/syscall.h>

static jmp_buf *after_run;
static volatile int exit_code;
static void (*end_iostreams)(void *); /* it flushes cout, once the last std::ios_base::Init is gone */

void _exit(int code) {
    exit_code = code;
    if (after_run) _longjmp(*after_run, 1);
    for (;;) syscall(SYS_exit_group, code);
}

void _Exit(int code) { _exit(code); }

/* Registered before any of the program's own exit handlers, so it runs after them. */
static void at_end(int code, void *unused) {
    if (end_iostreams) end_iostreams(NULL);
    fflush(NULL);
    _exit(code);
}

/* Whatever is done before the snapshot need not be done again in each run. */
static void warm_up(void) {
    void *volatile block = malloc(1);
    free(block);
    void (*start_iostreams)(void *) = dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitC1Ev");
    if (start_iostreams) start_iostreams(NULL);
    end_iostreams = dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitD1Ev");
    extern struct lookup __start_lookups[], __stop_lookups[];
    for (struct lookup *lookup = __start_lookups; lookup < __stop_lookups; lookup++) lookup->found = original(lookup->name);
}

static void run_in_place(const struct start *start, int64_t seed, int64_t cpu_nanoseconds_so_far) {
    fpu_control_t rounding;
    _FPU_GETCW(rounding);
#ifdef __SSE__
    unsigned vector_rounding = __builtin_ia32_stmxcsr();
#endif
    jmp_buf here;
    if (!_setjmp(here)) {
        after_run = &here;
        begin_run(seed, cpu_nanoseconds_so_far);
        scribble_on_stack(seed);
        start_program(start);
    }
    _FPU_SETCW(rounding);
#ifdef __SSE__
    __builtin_ia32_ldmxcsr(vector_rounding);
#endif
}

static void end_streams(struct turn *turn) {
    if (in_memory) return join_texts();
    collect_texts(turn);
#ifdef SYS_close_range
    syscall(SYS_close_range, 3, GO - 2, 0); /* the one before GO ends this process when duipai dies */
#endif
    for (int stream = 0; stream < 3; stream++) dup2(INPUT + stream, stream);
}

static void serve_by_rewinding(const struct start *start) {
    char *exchange = open_channel();
    bool serves_memory = hook_stdio("_IO_file_jumps") && hook_stdio("_IO_wfile_jumps");
    warm_up();
    on_exit(at_end, NULL);
    /* Our own calls stay above this point, in the part of the stack that is scribbled on before each run. */
    struct snapshot *snapshot = take_snapshot((char *)__builtin_frame_address(0) - SCRIBBLED_BYTES * 3 / 4);
    if (!snapshot) _exit(1);
    for (struct rusage usage;;) {
        await_batch();
        getrusage(RUSAGE_SELF, &usage);
        for (struct turn turn = {0}; take_request(exchange, &turn, start->argc, start->argv); give_reply(exchange, &turn)) {
            in_memory = &turn;
            if (!serves_memory) move_streams_to_files();
            int64_t cpu_start = cpu_nanoseconds(&usage), started = true_nanoseconds(CLOCK_MONOTONIC);
            run_in_place(start, turn.request.seed, cpu_start);
            turn.reply.wall_nanoseconds = true_nanoseconds(CLOCK_MONOTONIC) - started;
            end_streams(&turn);
            getrusage(RUSAGE_SELF, &usage);
            turn.reply.status = (exit_code & 255) << 8;
            turn.reply.cpu_nanoseconds = cpu_nanoseconds(&usage) - cpu_start;
            turn.reply.peak_kib = usage.ru_maxrss;
            in_memory = NULL;
            rewind_to(snapshot, &usage);
        }
    }
}
#else
#define serve_by_rewinding(start) _exit(1)
#endif

int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini, void *loader_fini, void *stack_end) {
    struct start start = {main, argc, argv, init, fini, loader_fini, stack_end};
    const char *method = getenv("DUIPAI_SERVE");
    if (method && !strcmp(method, "rewind")) serve_by_rewinding(&start);
    if (method) serve_by_forking(argc, argv);
    return start_program(&start);
}
