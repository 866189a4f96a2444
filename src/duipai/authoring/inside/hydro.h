// Hydro reads only the start of stderr. This writes the verdict there for a program that gives just an exit code.
#include <fstream>
#include <string>
#include <unistd.h>

namespace duipai {
const char MESSAGE[] = "duipai-message";
static FILE *const verdict = fdopen(dup(2), "w");

inline void exit_as_hydro() {
    flush_everything();
    std::string message;
    std::getline(std::ifstream(MESSAGE), message);
    const char *opening = status == 0 ? "ok " : status == 1 || status == 2 ? "wrong answer " : "FAIL ";
    for (const char *own : {"ok ", "wrong answer ", "wrong output format ", "points ", "partially correct "})
        if (!message.rfind(own, 0)) opening = "";
    fprintf(verdict, "%s%s\n", opening, message.c_str());
    fflush(verdict);
    _Exit(status);
}
static const bool registered = freopen(MESSAGE, "w", stderr) && !atexit(exit_as_hydro);

inline void run_adapted(Main program, int argc, char **argv) { duipai_exit(program(argc, argv)); }
}  // namespace duipai
