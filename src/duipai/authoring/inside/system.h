// What differs between Hydro's Linux and the machine on which the setter replays a seed.
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#include <process.h>
extern "C" int rand_s(unsigned *);
#else
#include <sys/resource.h>
#include <sys/wait.h>
#endif

namespace duipai {
#ifdef _WIN32
const char NOWHERE[] = "NUL";

inline bool draw_entropy(unsigned &bits) { return !rand_s(&bits); }
inline bool make_folder(const char *name) { return !mkdir(name); }

inline const char *prepare_process(int &argc, char **&argv) {
    argc = __argc, argv = __argv;
    _setmode(0, _O_BINARY), _setmode(1, _O_BINARY);
    return _pgmptr;
}

inline intptr_t spawn(const char *path, const char *const *argv) { return _spawnv(_P_NOWAIT, path, argv); }

inline int wait_for(intptr_t process) {
    int code;
    return _cwait(&code, process, 0) < 0 ? -1 : code;
}
#else
const char NOWHERE[] = "/dev/null";

inline bool draw_entropy(unsigned &bits) {
    FILE *source = fopen("/dev/urandom", "rb");
    return source && fread(&bits, sizeof bits, 1, source) && !fclose(source);
}
inline bool make_folder(const char *name) { return !mkdir(name, 0700); }

// Returns the path of this executable.
inline const char *prepare_process(int &, char **&argv) {
    // Hydro leaves the stack as its sandbox was started, which may be 8 MiB.
    rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = std::min<rlim_t>(stack.rlim_max, DUIPAI_STACK_BYTES);
    setrlimit(RLIMIT_STACK, &stack);
    return realpath(argv[0], nullptr);
}

inline intptr_t spawn(const char *path, const char *const *argv) {
    pid_t process = fork();
    if (!process) execv(path, const_cast<char **>(argv)), _exit(127);
    return process;
}

inline int wait_for(intptr_t process) {
    int ending;
    return process < 0 || waitpid(process, &ending, 0) < 0 || !WIFEXITED(ending) ? -1 : WEXITSTATUS(ending);
}
#endif

inline void remove_current_folder(const char *name) {
    if (DIR *folder = opendir(".")) {
        while (dirent *entry = readdir(folder)) unlink(entry->d_name);
        closedir(folder);
    }
    if (!chdir("..")) rmdir(name);
}
}  // namespace duipai
