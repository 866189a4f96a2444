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
#else
#include <dlfcn.h>
#define CONSTRUCTOR __attribute__((constructor))
#define original(name) dlsym(RTLD_NEXT, name)
#endif

/* The definition that ours hides, or that a C program may hide with a `read` or an `access` of its own. */
#define NEXT(name) ({ \
    static __typeof__(name) *next; \
    next ? next : (next = (__typeof__(name) *)original(#name)); })

#pragma GCC visibility push(hidden)

/* chance.c */
int64_t true_nanoseconds(clockid_t clock);
void begin_run(int64_t seed, int64_t cpu_nanoseconds_so_far);

/* memory.c */
struct snapshot *take_snapshot(char *stack_top);
void rewind_to(struct snapshot *snapshot, long page_faults_so_far);

#pragma GCC visibility pop
