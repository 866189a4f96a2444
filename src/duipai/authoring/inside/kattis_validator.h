// Calls an input validator, and ends with Kattis' exit codes: 42 for a legal input, and else 43.
namespace duipai {
inline void exit_as_kattis() {
    flush_everything();
    _Exit(status == 0 ? 42 : 43);
}
static const int registered = atexit(exit_as_kattis);  // before the program's destructors, so it runs after them

inline void run_adapted(Main program, int argc, char **argv) { duipai_exit(program(argc, argv)); }
}  // namespace duipai
