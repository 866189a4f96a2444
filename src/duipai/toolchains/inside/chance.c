/* Clocks and entropy that follow the test's seed. */
#include "duipai.h"
#include <sys/time.h>

#define SECOND INT64_C(1000000000)
#ifndef CLOCK_REALTIME_COARSE
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME
#endif
#ifdef __APPLE__
#define SYMBOL(name) "_" #name
#else
#define SYMBOL(name) #name
#endif

static bool seeded;
/* A generator's clocks tick once per reading, so that its input repeats. Others measure true intervals. */
static bool scripted;
static uint64_t entropy;
static int64_t epoch, readings, cpu_start, first_reading[2];

static uint64_t draw(void) { /* SplitMix64 */
    uint64_t bits = entropy += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

void begin_run(int64_t seed, int64_t cpu_nanoseconds_so_far) {
    seeded = seed >= 0;
    cpu_start = cpu_nanoseconds_so_far;
    /* Drawing what the generator drew would, say, give a treap its own keys for priorities. */
    entropy = seeded ? 2 * seed + scripted : true_nanoseconds(CLOCK_REALTIME);
    epoch = draw() % (1600000000 * SECOND);
    /* For a generator that forgot to. It has to be the library's srand: the one in testlib.h quits. */
    if (seeded && scripted) NEXT(srand)(draw());
}

CONSTRUCTOR static void read_environment(void) {
    const char *seed = getenv("DUIPAI_SEED");
    scripted = getenv("DUIPAI_GENERATING");
    begin_run(seed ? atoll(seed) : -1, 0);
#ifdef __linux__
    unsetenv("LD_PRELOAD"); /* what the program starts is not ours to change */
#endif
}

static int64_t nanoseconds(clockid_t clock) {
    bool cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    /* CPU time starts near zero, since programs compare it with a budget. */
    if (seeded && scripted) return (cpu ? epoch % (SECOND / 16) : epoch) + readings++ * 1000003;
    int64_t now = true_nanoseconds(clock);
    if (cpu) return now - cpu_start;
    if (!seeded) return now;
    /* Both stay in the past, so that a wait until some reading never takes longer than meant. */
    bool calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
    if (!first_reading[calendar]) first_reading[calendar] = now;
    return (calendar ? epoch : epoch % (4 * SECOND)) + now - first_reading[calendar];
}

#ifndef _WIN32 /* linked_windows.c has hooks of its own */
int64_t true_nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    NEXT(clock_gettime)(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int clock_gettime(clockid_t clock, struct timespec *out) {
    if (clock < 0) return NEXT(clock_gettime)(clock, out); /* another process's */
    int64_t now = nanoseconds(clock);
    *out = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}

int fake_gettimeofday(struct timeval *out, void *zone) __asm__(SYMBOL(gettimeofday));
int fake_gettimeofday(struct timeval *out, void *zone) {
    int64_t now = nanoseconds(CLOCK_REALTIME);
    if (out) *out = (struct timeval){now / SECOND, now % SECOND / 1000};
    return 0;
}

time_t time(time_t *out) {
    time_t now = nanoseconds(CLOCK_REALTIME) / SECOND;
    return out ? *out = now : now;
}

clock_t clock(void) { return nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC); }

/* Above every real process id, so that a signal sent to it reaches nobody. */
pid_t getpid(void) { return seeded && scripted ? 1 << 30 | epoch % (1 << 30) : NEXT(getpid)(); }

#ifdef __linux__
#include <sys/random.h>

/* The library reads the clock for these two without calling clock_gettime by name. */
int timespec_get(struct timespec *out, int base) { return clock_gettime(CLOCK_REALTIME, out) ? 0 : base; }

struct calendar_time { time_t seconds; unsigned short milliseconds; short zone, summer; };
int ftime(struct calendar_time *out) {
    int64_t now = nanoseconds(CLOCK_REALTIME);
    *out = (struct calendar_time){now / SECOND, now % SECOND / 1000000};
    return 0;
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    if (!seeded) return NEXT(getrandom)(buffer, size, flags);
    for (size_t i = 0; i < size; i++) ((char *)buffer)[i] = draw();
    return size;
}

int getentropy(void *buffer, size_t size) { return getrandom(buffer, size, 0) < 0 ? -1 : 0; }
#endif

/* std::random_device. Its set-up in libstdc++ asks the processor, which is slow in a virtual machine. */
unsigned _ZNSt13random_device9_M_getvalEv(void) { return draw(); }
unsigned _ZNSt3__113random_deviceclEv(void) { return draw(); }
double _ZNKSt13random_device13_M_getentropyEv(void) { return 32; }
void _ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE(void) {}
void _ZNSt13random_device7_M_finiEv(void) {}
#endif
