/* The hooks as an object that is linked into a MinGW program.
 *
 * They replace entries of the program's import table. The link is static, so the C++ library's calls pass
 * through that table too; and no hook has a name that could clash with one of the program's.
 */
#define _WIN32_WINNT 0x0501
#include <conio.h>
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <windows.h>

#ifdef _UCRT
#define C_LIBRARY "ucrtbase.dll"
#else
#define C_LIBRARY "msvcrt.dll"
#endif

/* server_windows.c rewinds all variables but those in this section. */
#define KEPT_SECTION ".duipai"
#define KEPT __attribute__((section(KEPT_SECTION)))

static __typeof__(GetProcAddress) *true_GetProcAddress;

static void *original(const char *name) {
    __typeof__(GetProcAddress) *find = true_GetProcAddress ? true_GetProcAddress : GetProcAddress;
    FARPROC found = find(GetModuleHandleA("kernel32.dll"), name);
    return found ? found : find(GetModuleHandleA(C_LIBRARY), name);
}

/* The part of POSIX that the shared rules use. Each MinGW has a different part of it. */
#undef CLOCK_REALTIME
#undef CLOCK_REALTIME_COARSE
#undef CLOCK_MONOTONIC
#undef CLOCK_PROCESS_CPUTIME_ID
#undef CLOCK_THREAD_CPUTIME_ID
enum { CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID };
#define clockid_t int

#include "chance.c"
#include "files.c"

#define MILLISECOND (SECOND / 1000)
#define TICKS_BEFORE_1970 INT64_C(116444736000000000) /* a FILETIME counts 100 ns from 1601 */

static int64_t counter_frequency(void) {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    return frequency.QuadPart;
}

/* value * times / over, without overflow. */
static int64_t scaled(int64_t value, int64_t times, int64_t over) {
    return value / over * times + value % over * times / over;
}

int64_t true_nanoseconds(clockid_t which) {
    LARGE_INTEGER now;
    if (which == CLOCK_REALTIME) {
        __typeof__(GetSystemTimeAsFileTime) *precise = original("GetSystemTimePreciseAsFileTime");
        precise((FILETIME *)&now);
        return (now.QuadPart - TICKS_BEFORE_1970) * 100;
    }
    if (which != CLOCK_MONOTONIC) return NEXT(clock)() * MILLISECOND;
    NEXT(QueryPerformanceCounter)(&now);
    return scaled(now.QuadPart, SECOND, counter_frequency());
}

static int64_t our_time64(int64_t *out) {
    int64_t now = nanoseconds(CLOCK_REALTIME) / SECOND;
    return out ? *out = now : now;
}

/* As wide as a pointer, as is the time_t of the function that is plainly called time. */
static intptr_t our_time(intptr_t *out) { return out ? *out = our_time64(0) : our_time64(0); }
static int32_t our_time32(int32_t *out) { return out ? *out = our_time64(0) : our_time64(0); }
static clock_t our_clock(void) { return nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / MILLISECOND; }

static DWORD WINAPI our_tick_count(void) { return nanoseconds(CLOCK_MONOTONIC) / MILLISECOND; }

/* The thread library sleeps until this one says that the time is up, so only its start follows the seed. */
static uint64_t WINAPI our_tick_count64(void) {
    static int64_t first;
    int64_t now = true_nanoseconds(CLOCK_MONOTONIC);
    if (seeded && !first) first = now;
    return (seeded ? epoch % (1000000 * SECOND) + now - first : now) / MILLISECOND;
}

static void WINAPI our_file_time(FILETIME *out) {
    int64_t now = nanoseconds(CLOCK_REALTIME) / 100 + TICKS_BEFORE_1970;
    *out = (FILETIME){now, now >> 32};
}

static void WINAPI our_calendar(SYSTEMTIME *out) {
    FILETIME now;
    our_file_time(&now);
    FileTimeToSystemTime(&now, out);
}

#define FTIME(name, seconds_type) \
    static int name(void *out) { \
        int64_t now = nanoseconds(CLOCK_REALTIME); \
        struct { seconds_type seconds; short milliseconds, zone, summer; } *fields = out; \
        return *fields = (__typeof__(*fields)){now / SECOND, now % SECOND / MILLISECOND}, 0; \
    }
FTIME(our_ftime, intptr_t)
FTIME(our_ftime32, int32_t)
FTIME(our_ftime64, int64_t)

static BOOL WINAPI our_counter(LARGE_INTEGER *out) {
    out->QuadPart = scaled(nanoseconds(CLOCK_MONOTONIC), counter_frequency(), SECOND);
    return TRUE;
}

static int our_getpid(void) { return seeded && scripted ? epoch % (1 << 30) : NEXT(_getpid)(); }
static int our_rand_s(unsigned *out) { return *out = draw(), 0; }

/* std::random_device asks the processor, or before GCC 9 repeats itself, so the linker has to divert it. */
unsigned __wrap__ZNSt13random_device9_M_getvalEv(void) { return draw(); }
unsigned __wrap__ZNSt13random_device16_M_getval_pretr1Ev(void) { return draw(); }

/* The console is not the program's to read or write, unless its input is the console. */
static bool interactive(void) { return GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &(DWORD){0}); }

static const char *connected(const char *path, bool writing) {
    return path && !lstrcmpiA(path, "con") && !interactive() ? "nul" : redirect(path, writing);
}

static FILE *our_fopen(const char *path, const char *mode) {
    return NEXT(fopen)(connected(path, strpbrk(mode, "wa+")), mode);
}

static FILE *our_freopen(const char *path, const char *mode, FILE *stream) {
    return NEXT(freopen)(connected(path, strpbrk(mode, "wa+")), mode, stream);
}

static int our_open(const char *path, int flags, int mode) {
    return NEXT(_open)(connected(path, flags & (O_WRONLY | O_RDWR)), flags, mode);
}

static int our_getch(void) { return interactive() ? NEXT(_getch)() : '\r'; }

/* The prompt of pause would spoil the output. */
static bool skips_system(const char *command) {
    return (command && !_strnicmp(command, "pause", 5)) || skips_command(command);
}

static int our_system(const char *command) { return skips_system(command) ? 0 : NEXT(system)(command); }

struct hook { const char *name; void *ours; };

static void *found_in(const struct hook *hooks, const char *name, void *otherwise) {
    for (; hooks->name; hooks++)
        if (!strcmp(hooks->name, name)) return hooks->ours;
    return otherwise;
}

/* Returns what is to stand in the place of an import, which may be the import itself. */
static void *(*choose_hook)(const char *name, void *import);

/* MinGW's own code looks the newer clocks up as it runs. */
static FARPROC WINAPI our_lookup(HMODULE module, const char *name) {
    FARPROC found = true_GetProcAddress(module, name);
    return found ? choose_hook((uintptr_t)name >> 16 ? name : "", found) : NULL;
}

static void *hook_for(const char *name, void *import) {
    static const struct hook hooks[] = {
        {"time", our_time}, {"_time32", our_time32}, {"_time64", our_time64}, {"clock", our_clock},
        {"_ftime", our_ftime}, {"_ftime32", our_ftime32}, {"_ftime32_s", our_ftime32},
        {"_ftime64", our_ftime64}, {"_ftime64_s", our_ftime64},
        {"GetTickCount", our_tick_count}, {"timeGetTime", our_tick_count}, {"GetTickCount64", our_tick_count64},
        {"GetSystemTimeAsFileTime", our_file_time}, {"GetSystemTimePreciseAsFileTime", our_file_time},
        {"GetSystemTime", our_calendar}, {"GetLocalTime", our_calendar},
        {"QueryPerformanceCounter", our_counter}, {"rand_s", our_rand_s},
        {"_getpid", our_getpid}, {"GetCurrentProcessId", our_getpid},
        {"fopen", our_fopen}, {"freopen", our_freopen}, {"_open", our_open},
        {"_getch", our_getch}, {"system", our_system}, {"GetProcAddress", our_lookup}, {0},
    };
    return found_in(hooks, name, import);
}

static char *image(void) { return (char *)GetModuleHandleA(NULL); }
static IMAGE_NT_HEADERS *headers(void) { return (void *)(image() + ((IMAGE_DOS_HEADER *)image())->e_lfanew); }

static void hook_imports(const IMAGE_IMPORT_DESCRIPTOR *library) {
    void **slot = (void **)(image() + library->FirstThunk);
    for (uintptr_t *entry = (uintptr_t *)(image() + library->OriginalFirstThunk); *entry; entry++, slot++) {
        const char *name = IMAGE_SNAP_BY_ORDINAL(*entry) ? "" : (char *)((IMAGE_IMPORT_BY_NAME *)(image() + *entry))->Name;
        void *ours = choose_hook(name, *slot);
        DWORD protection;
        if (ours == *slot || !NEXT(VirtualProtect)(slot, sizeof *slot, PAGE_READWRITE, &protection)) continue;
        *slot = ours;
        NEXT(VirtualProtect)(slot, sizeof *slot, protection, &protection);
    }
}

/* abort would exit with 3, as if main had returned it. */
static void on_abort(int unused) {
    fflush(stderr);
    TerminateProcess(GetCurrentProcess(), 0x40000015); /* STATUS_FATAL_APP_EXIT */
}

/* The usual handlers need more stack than is left, and may then end the program with another code. */
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception) {
    DWORD code = exception->ExceptionRecord->ExceptionCode;
    if (code == EXCEPTION_STACK_OVERFLOW) TerminateProcess(GetCurrentProcess(), code);
    return EXCEPTION_CONTINUE_SEARCH;
}

static void install(__typeof__(choose_hook) choose) {
    choose_hook = choose;
    true_GetProcAddress = original("GetProcAddress");
    DWORD imports = headers()->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(image() + imports); library->Name; library++) hook_imports(library);
    NEXT(signal)(SIGABRT, on_abort);
    NEXT(AddVectoredExceptionHandler)(TRUE, on_exception);
}

CONSTRUCTOR static void install_for_one_run(void) {
    if (!choose_hook) install(hook_for);
}
