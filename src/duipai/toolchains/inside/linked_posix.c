/* The hooks and the fork server as an object that is linked into the program, where no library can be preloaded (macOS).
 * The hooks see the program's own calls, and not those made inside the C++ library.
 */
#define LINKED_IN
#include "duipai.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/time.h>

/* The program may have variables and functions of its own by these names. */
#define YIELD(name) __typeof__(name) name __attribute__((weak))
YIELD(clock);
YIELD(open);
YIELD(popen);
YIELD(system);
YIELD(time);

#include "chance.c"
#include "files.c"
#include "server.c"

/* This object comes first in the link, so none of the program's own constructors has run yet. */
CONSTRUCTOR static void serve(int argc, char **argv) {
    if (getenv("DUIPAI_SERVE")) serve_by_forking(argc, argv);
}

/* std::chrono's steady_clock and system_clock, in libc++ and in libstdc++. */
int64_t _ZNSt3__16chrono12steady_clock3nowEv(void) { return nanoseconds(CLOCK_MONOTONIC); }
int64_t _ZNSt3__16chrono12system_clock3nowEv(void) { return nanoseconds(CLOCK_REALTIME) / 1000; }
int64_t _ZNSt6chrono3_V212steady_clock3nowEv(void) { return nanoseconds(CLOCK_MONOTONIC); }
int64_t _ZNSt6chrono3_V212system_clock3nowEv(void) { return nanoseconds(CLOCK_REALTIME); }
