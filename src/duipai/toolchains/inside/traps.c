/* What the checks of -fsanitize call, for a compiler that has the checks but not their library (MinGW).
 * Each is given a record that begins with its place in the source. audit/faults.py reads what we print.
 */
#include <stdio.h>
#include <stdlib.h>

struct place { const char *file; unsigned line, column; };

#define TRAP(check, fault) \
    void __ubsan_handle_##check(const struct place *at) { \
        fprintf(stderr, "\n%s:%u:%u: runtime error: %s\n", at->file, at->line, at->column, fault); \
        exit(1); \
    }

TRAP(add_overflow, "signed integer overflow")
TRAP(sub_overflow, "signed integer overflow")
TRAP(mul_overflow, "signed integer overflow")
TRAP(negate_overflow, "signed integer overflow")
TRAP(divrem_overflow, "division by zero")
TRAP(shift_out_of_bounds, "shift exponent")
TRAP(out_of_bounds, "index out of bounds")
TRAP(type_mismatch, "null pointer")
TRAP(type_mismatch_v1, "null pointer")
TRAP(missing_return, "end of a value-returning function")
TRAP(builtin_unreachable, "an unreachable program point was reached")
