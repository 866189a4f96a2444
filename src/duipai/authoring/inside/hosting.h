// What a program needs to run under another main, in one file with other programs.
#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace duipai {
typedef int (*Main)(int, char **);
static int status;  // which a function given to atexit could not otherwise learn

// C converts void * to any pointer by itself.
struct Untyped {
    const void *pointer;
    template <class T> operator T *() const { return (T *)pointer; }
};
template <class T> T untyped(T value) { return value; }
inline Untyped untyped(void *pointer) { return {pointer}; }
inline Untyped untyped(const void *pointer) { return {pointer}; }

inline void flush_everything() {
    std::cout.flush();
    fflush(nullptr);
}
}  // namespace duipai

[[noreturn]] inline void duipai_exit(int status) { exit(duipai::status = status); }
namespace std { using ::duipai_exit; }
