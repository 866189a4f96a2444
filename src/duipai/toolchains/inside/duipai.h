/* The code that is preloaded or linked into a native program. It holds mechanism; all policy is in Python. */
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef _WIN32
#define CONSTRUCTOR __attribute__((constructor(101))) /* there, the order of the objects is no help */
#define SYSTEM(name) NEXT(_##name)
#else
#include <dlfcn.h>
#define CONSTRUCTOR __attribute__((constructor))
#define SYSTEM(name) NEXT(name)
#define original(name) dlsym(RTLD_NEXT, name)
#endif

#if defined __GLIBC__ && defined __LP64__ && !defined LINKED_IN
#define CAN_REWIND
#define LISTED __attribute__((section("lookups"))) /* so that all can be done before the snapshot */
#elif defined _WIN32
#define LISTED KEPT
#else
#define LISTED
#endif

/* The definition that ours hides, or that a C program may hide with a `read` or an `access` of its own. */
struct lookup { const char *name; void *found; };
#define LOOK_UP(symbol) ({ \
    static struct lookup lookup LISTED = {symbol}; \
    lookup.found ? lookup.found : (lookup.found = original(symbol)); })
#define NEXT(name) ((__typeof__(name) *)LOOK_UP(#name))

#ifndef _WIN32
#include <sys/mman.h>

/* Maps a file, or -1 for none, behind a guard: a program that overruns its array has to crash, and not reach us. */
static inline void *map_shared(int file, size_t size) {
    const size_t guard = 64 << 20;
    char *start = mmap(0, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    int flags = MAP_SHARED | MAP_FIXED | (file < 0 ? MAP_ANON : 0);
    if (start == MAP_FAILED || mmap(start + guard, size, PROT_READ | PROT_WRITE, flags, file, 0) == MAP_FAILED) _exit(1);
    return start + guard;
}
#endif

#pragma GCC visibility push(hidden)

/* chance.c */
int64_t true_nanoseconds(clockid_t clock);
void begin_run(int64_t seed, int64_t cpu_nanoseconds_so_far);

/* memory.c */
struct snapshot *take_snapshot(char *stack_top);
struct rusage;
void rewind_to(struct snapshot *snapshot, struct rusage *usage);

/* streams.c */
#ifdef CAN_REWIND
void move_streams_to_files(void);
bool reopens_in_memory(const char *name, const char *mode, void *stream);
#else
#define move_streams_to_files()
#define reopens_in_memory(...) false
#endif

#pragma GCC visibility pop
