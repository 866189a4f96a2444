/* The hooks as an object that is linked into the program, where no library can be preloaded (macOS).
 * They see the program's own calls, and not those made inside the C++ library.
 */
#include "duipai.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/time.h>

/* The program may have variables and functions of its own by these names. */
#define YIELD(name) __typeof__(name) name __attribute__((weak))
YIELD(clock);
YIELD(open);
YIELD(time);

#include "chance.c"
#include "files.c"

/* std::chrono's steady_clock and system_clock, in libc++ and in libstdc++. */
int64_t _ZNSt3__16chrono12steady_clock3nowEv(void) { return nanoseconds(CLOCK_MONOTONIC); }
int64_t _ZNSt3__16chrono12system_clock3nowEv(void) { return nanoseconds(CLOCK_REALTIME) / 1000; }
int64_t _ZNSt6chrono3_V212steady_clock3nowEv(void) { return nanoseconds(CLOCK_MONOTONIC); }
int64_t _ZNSt6chrono3_V212system_clock3nowEv(void) { return nanoseconds(CLOCK_REALTIME); }
