// Calls a checker or an interactor in testlib's way, and answers in Kattis' way.
#include <fstream>
#include <string>

namespace duipai {
inline void exit_as_kattis() {
    flush_everything();
    _Exit(status == 0 ? 42 : status == 1 || status == 2 ? 43 : 1);
}
static const int registered = atexit(exit_as_kattis);  // before the program's destructors, so it runs after them

inline void run_adapted(Main program, int, char **argv) {
    std::string feedback = std::string(argv[3]) + "/", output = feedback + "output";
    if (!freopen((feedback + "judgemessage.txt").c_str(), "w", stderr)) _Exit(1);
    if (!DUIPAI_INTERACTIVE) std::ofstream(output, std::ios::binary) << std::cin.rdbuf();
    char *arguments[] = {argv[0], argv[1], &output[0], argv[2], nullptr};
    duipai_exit(program(4, arguments));
}
}  // namespace duipai
