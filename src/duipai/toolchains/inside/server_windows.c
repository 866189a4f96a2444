/* The hooks of linked_windows.c, and an entry point that can run the program again and again in one process.
 *
 * The link is static, so all the program's state is in its own image, but for what it asks of DLLs. Each import
 * is one that toolchains/mingw.py lists as harmless, or is replaced by one whose effect we undo, or gives up.
 */
#include "linked_windows.c"
#define INPUT CHANNEL_INPUT /* windows.h has a type of that name */
#include "exchange.h"
#include <locale.h>

#if !defined __i386__ && !defined __x86_64__
#error "Only the floating-point settings of x86 are restored."
#endif

/* The run is then repeated in a fresh process. */
__attribute__((noreturn)) static void give_up(void) {
    for (;;) NEXT(TerminateProcess)((HANDLE)-1, 1);
}

#include "memory_windows.c"

enum { MOST_EXIT_HANDLERS = 512, MOST_DESCRIPTORS = 20, MOST_ARGUMENTS = 64, MOST_SLOTS = 64 };

int mainCRTStartup(void);
void _pei386_runtime_relocator(void);

KEPT static struct turn turn;
KEPT static char paths[OUTPUT_FILE + 1 - EXCHANGE][2 * MAX_PATH], *arguments[MOST_ARGUMENTS];
KEPT static HANDLE files[OUTPUT_FILE + 1 - EXCHANGE];
KEPT static void *server_fiber;
KEPT static bool streams_changed = true;
#define FILE_OF(number) files[(number) - EXCHANGE]

/* These are rewound with the program's own variables. */
static void (*exit_handlers[MOST_EXIT_HANDLERS])(void);
static int exit_handler_count;
static uint64_t slots_taken, slots_set;

static int64_t printed_bytes(void) {
    return (int64_t)NEXT(GetFileSize)(FILE_OF(OUTPUT), NULL) + NEXT(GetFileSize)(FILE_OF(OUTPUT_FILE), NULL);
}

static void end_run(unsigned code) {
    turn.reply.status = code;
    NEXT(SwitchToFiber)(server_fiber);
}

static int run_atexit(void (*handler)(void)) {
    if (exit_handler_count == MOST_EXIT_HANDLERS) give_up();
    exit_handlers[exit_handler_count++] = handler;
    return 0;
}

static void *run_onexit(void *handler) { return run_atexit(handler), handler; }

static void run_cexit(void) {
    while (exit_handler_count) exit_handlers[--exit_handler_count]();
    NEXT(fflush)(NULL);
}

static void run_exit(int code) { run_cexit(), end_run(code); }

/* The C libraries differ on whether what is still buffered gets written. */
static void run_exit_at_once(int code) {
    int64_t before = printed_bytes();
    NEXT(fflush)(NULL);
    if (printed_bytes() != before) give_up();
    end_run(code);
}

static void WINAPI run_exit_process(UINT code) { run_exit_at_once(code); }

static void give_arguments(int argc, char **argv) {
    for (int back = 1; argv && back <= turn.request.argument_count && back < argc; back++)
        argv[argc - back] = arguments[MOST_ARGUMENTS - back];
}

static int run_getmainargs(int *argc, char ***argv, char ***variables, int wildcards, void *start) {
    int result = ((__typeof__(run_getmainargs) *)LOOK_UP("__getmainargs"))(argc, argv, variables, wildcards, start);
    return give_arguments(*argc, *argv), result;
}

static char ***run_argv(void) {
    char ***argv = ((char ***(*)(void))LOOK_UP("__p___argv"))();
    return give_arguments(*((int *(*)(void))LOOK_UP("__p___argc"))(), *argv), argv;
}

static DWORD noted_slot(uint64_t *slots, DWORD slot) {
    if (slot >= MOST_SLOTS) give_up();
    return *slots |= UINT64_C(1) << slot, slot;
}

static DWORD WINAPI run_take_slot(void) { return noted_slot(&slots_taken, NEXT(TlsAlloc)()); }
static BOOL WINAPI run_free_slot(DWORD slot) { return TRUE; }
static BOOL WINAPI run_set_slot(DWORD slot, void *value) { return NEXT(TlsSetValue)(noted_slot(&slots_set, slot), value); }

/* Programs ask for many megabytes at once. One item more than the file holds gives the same result. */
static size_t readied(void *buffer, size_t size, size_t count, int file) {
    long length = size * count > PAGE ? NEXT(_filelength)(file) : -1;
    if (length >= 0 && count > length / size) count = length / size + 1;
    return make_writable(buffer, size * count), count;
}

static size_t run_fread(void *buffer, size_t size, size_t count, FILE *stream) {
    return NEXT(fread)(buffer, size, readied(buffer, size, count, _fileno(stream)), stream);
}

static int run_read(int file, void *buffer, unsigned size) { return NEXT(_read)(file, buffer, readied(buffer, 1, size, file)); }

static int run_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    streams_changed |= stream != stderr || mode != _IONBF; /* a new MinGW does that much at every start */
    return make_writable(buffer, size), NEXT(setvbuf)(stream, buffer, mode, size);
}

static void run_setbuf(FILE *stream, char *buffer) { run_setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }

static FILE *run_fopen(const char *path, const char *mode) { return streams_changed = true, our_fopen(path, mode); }
static FILE *run_freopen(const char *path, const char *mode, FILE *old) { return streams_changed = true, our_freopen(path, mode, old); }
static int run_open(const char *path, int flags, int mode) { return streams_changed = true, our_open(path, flags, mode); }
static int run_fclose(FILE *stream) { return streams_changed = true, NEXT(fclose)(stream); }
static int run_close(int file) { return streams_changed = true, NEXT(_close)(file); }
static int run_setmode(int file, int mode) { return streams_changed = true, NEXT(_setmode)(file, mode); }

static int run_system(const char *command) {
    if (!skips_system(command)) give_up();
    return 0;
}

/* Says whether a word of the list is this name, or ends with a star and is how the name begins. */
static bool is_harmless(const char *name) {
    KEPT static char list[8192];
    if (!*list) NEXT(GetEnvironmentVariableA)("DUIPAI_HARMLESS", list, sizeof list);
    for (const char *word = list, *end; (end = strchr(word, ' ')); word = end + 1) {
        size_t size = end - word - (end[-1] == '*');
        if (!strncmp(word, name, size) && (word[size] == '*' || !name[size])) return true;
    }
    return false;
}

static bool is_function(void *import) {
    MEMORY_BASIC_INFORMATION pages;
    return !NEXT(VirtualQuery)(import, &pages, sizeof pages) || pages.Protect >= PAGE_EXECUTE;
}

static void *hook_for_runs(const char *name, void *import) {
    static const struct hook hooks[] = {
        {"malloc", run_malloc}, {"calloc", run_calloc}, {"realloc", run_realloc}, {"free", run_free},
        {"_strdup", run_strdup}, {"atexit", run_atexit}, {"_crt_atexit", run_atexit}, {"_onexit", run_onexit},
        {"exit", run_exit}, {"_cexit", run_cexit}, {"_exit", run_exit_at_once}, {"_Exit", run_exit_at_once},
        {"ExitProcess", run_exit_process}, {"__getmainargs", run_getmainargs}, {"__p___argv", run_argv},
        {"TlsAlloc", run_take_slot}, {"TlsFree", run_free_slot}, {"TlsSetValue", run_set_slot},
        {"fread", run_fread}, {"_read", run_read}, {"setvbuf", run_setvbuf}, {"setbuf", run_setbuf},
        {"fopen", run_fopen}, {"freopen", run_freopen}, {"_open", run_open}, {"fclose", run_fclose},
        {"_close", run_close}, {"_setmode", run_setmode}, {"system", run_system}, {0},
    };
    void *ours = found_in(hooks, name, hook_for(name, NULL));
    return ours ? ours : is_harmless(name) || !is_function(import) ? import : (void *)give_up;
}

static void open_channel(void) {
    for (int number = EXCHANGE; number <= OUTPUT_FILE; number++) {
        char *path = paths[number - EXCHANGE];
        NEXT(_itoa)(number, path + NEXT(GetEnvironmentVariableA)("DUIPAI_CHANNEL", path, MAX_PATH) % MAX_PATH, 10);
        DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE;
        FILE_OF(number) = NEXT(CreateFileA)(path, GENERIC_READ | GENERIC_WRITE, sharing, NULL, OPEN_EXISTING, 0, NULL);
        if (FILE_OF(number) == INVALID_HANDLE_VALUE) give_up();
    }
}

static void replace_content(HANDLE file, const char *content, DWORD size) {
    NEXT(SetFilePointer)(file, 0, NULL, FILE_BEGIN);
    if ((size && !NEXT(WriteFile)(file, content, size, &size, NULL)) || !NEXT(SetEndOfFile)(file)) give_up();
}

static int64_t collect(HANDLE file, char *into) {
    DWORD size = NEXT(GetFileSize)(file, NULL);
    if (size && !NEXT(ReadFile)(file, into, size < turn.stream_bytes ? size : turn.stream_bytes, &size, NULL)) give_up();
    if (size) replace_content(file, NULL, 0);
    return size;
}

/* Opening a file is slow on Windows, so the streams are opened anew only after a run that changed them. */
static void reset_streams(void) {
    FILE *streams[] = {stdin, stdout, stderr};
    if (streams_changed) NEXT(_fcloseall)();
    for (int file = 3; streams_changed && server_fiber && file < MOST_DESCRIPTORS; file++) NEXT(_close)(file);
    for (int i = 0; i < 3; i++) {
        if (!streams_changed) NEXT(rewind)(streams[i]);
        else if (!NEXT(freopen)(paths[INPUT + i - EXCHANGE], i ? "w" : "r", streams[i]) || _fileno(streams[i]) != i) give_up();
    }
    streams_changed = false;
}

/* It comes after the constructor of chance.c, which each run calls again. */
__attribute__((constructor(102))) static void seed_run(void) {
    if (server_fiber) begin_run(turn.request.seed, true_nanoseconds(CLOCK_PROCESS_CPUTIME_ID));
}

static void WINAPI start_program(void *unused) {
    NEXT(srand)(1);
    scribble_on_stack(turn.request.seed);
    run_exit(mainCRTStartup());
}

/* A fiber gives the run a new stack, and lets it end from any depth. */
static void run_in_place(void) {
    uint32_t x87, sse;
    __asm__ volatile("fnstcw %0; stmxcsr %1" : "=m"(x87), "=m"(sse));
    void *fiber = allocated(NEXT(CreateFiber)(0, start_program, NULL));
    int64_t started = true_nanoseconds(CLOCK_MONOTONIC);
    NEXT(SwitchToFiber)(fiber);
    /* Windows counts CPU time in steps of 16 ms, and one thread cannot use more than has passed. */
    turn.reply.cpu_nanoseconds = turn.reply.wall_nanoseconds = true_nanoseconds(CLOCK_MONOTONIC) - started;
    NEXT(DeleteFiber)(fiber);
    __asm__ volatile("fninit; fldcw %0; ldmxcsr %1" : : "m"(x87), "m"(sse));
    for (int slot = 0; slot < MOST_SLOTS; slot++) {
        if (slots_set >> slot & 1) NEXT(TlsSetValue)(slot, NULL);
        if (slots_taken >> slot & 1) NEXT(TlsFree)(slot);
    }
    if (strcmp(NEXT(setlocale)(LC_ALL, NULL), "C")) NEXT(setlocale)(LC_ALL, "C");
}

static HANDLE copy_of_handle(DWORD which) {
    HANDLE self = (HANDLE)-1, copy = NULL;
    NEXT(DuplicateHandle)(self, GetStdHandle(which), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return copy;
}

#ifdef __i386__
__attribute__((force_align_arg_pointer))
#endif
__attribute__((noinline)) static void serve(void) {
    HANDLE go = copy_of_handle(STD_INPUT_HANDLE), done = copy_of_handle(STD_OUTPUT_HANDLE);
    open_channel();
    HANDLE mapping = NEXT(CreateFileMappingA)(FILE_OF(EXCHANGE), NULL, PAGE_READWRITE, 0, 0, NULL);
    char *exchange = allocated(NEXT(MapViewOfFile)(mapping, FILE_MAP_WRITE, 0, 0, 0)), signal = 0;
    reset_streams();
    server_fiber = allocated(NEXT(ConvertThreadToFiber)(NULL));
    _pei386_runtime_relocator(); /* it must not patch the code once more in each run */
    install(hook_for_runs);
    take_snapshot_of_image();
    for (DWORD size; NEXT(WriteFile)(done, &signal, 1, &size, NULL) && NEXT(ReadFile)(go, &signal, 1, &size, NULL);) {
        if (((struct batch *)exchange)->argument_count > MOST_ARGUMENTS) break;
        for (turn = (struct turn){0}; take_request(exchange, &turn, MOST_ARGUMENTS, arguments); give_reply(exchange, &turn)) {
            rewind_memory();
            replace_content(FILE_OF(INPUT), turn.input, turn.request.input_size);
            run_in_place();
            char *end = turn.texts;
            for (int i = 0; i < TEXTS; i++) end += turn.reply.sizes[i] = collect(FILE_OF(OUTPUT + i), end);
            reset_streams();
        }
    }
    give_up();
}

int enter(void) __asm__("_duipai_enter");
int enter(void) {
    if (NEXT(GetEnvironmentVariableA)("DUIPAI_SERVE", NULL, 0)) serve();
    return mainCRTStartup();
}
