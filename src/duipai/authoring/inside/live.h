// The interactor. It runs before the globals of the programs below are made, and starts this executable
// again for each of them. Such a process passes the programs before its own with its streams shut off.
#include <cstring>

namespace duipai {
const char INPUT[] = "duipai-input", OUTPUT[] = "duipai-output", ANSWER[] = "duipai-answer";
const char MESSAGE[] = "duipai-message";
const size_t MOST_OUTPUT_BYTES = 32 << 20;  // as on an ordinary Hydro problem

static const char *executable, *role = "";
static char seed[16], test[16], folder[32], label[80];

inline bool has_role(const char *name) { return !strcmp(role, name); }

inline void reopen(const char *path, const char *mode, FILE *stream) {
    if (!freopen(path, mode, stream)) _Exit(126);
}

inline void save(const string &text, FILE *file) {
    if (!file || fwrite(text.data(), 1, text.size(), file) < text.size() || fclose(file)) _Exit(126);
}

// The side of a process that runs one of the programs.

inline void leave() {
    flush_everything();
    _Exit(status);  // without the destructors of the programs that were passed
}

inline bool enter(const char *name) {
    if (!has_role(name)) return false;
    flush_everything();
    std::cout.copyfmt(std::ios(nullptr));
    std::cin.clear(), std::cout.clear();
    if (has_role("reference")) {
        for (const char *const *file = REFERENCE_READS; *file; file++) save(contents(INPUT), fopen(*file, "wb"));
        reopen(INPUT, "rb", stdin);
    }
    reopen(has_role("generator") ? INPUT : has_role("reference") ? ANSWER : NOWHERE, "wb", stdout);
    if (has_role("checker")) reopen(MESSAGE, "wb", stderr);
    return !atexit(leave);
}

inline bool run(const char *name, Main program) {
    if (!has_role(name)) return false;
    std::vector<string> words{name};
    if (has_role("checker")) words.insert(words.end(), {INPUT, OUTPUT, ANSWER});
    for (const char *const *word = GENERATOR_ARGUMENTS[atoi(test) - 1]; has_role("generator") && *word; word++) {
        words.push_back(*word);
        for (size_t at; (at = words.back().find("{seed}")) != string::npos;) words.back().replace(at, 6, seed);
    }
    std::vector<char *> argv;
    for (string &word : words) argv.push_back(&word[0]);
    argv.push_back(nullptr);
    duipai_exit(program(words.size(), argv.data()));
}

// The side of the interactor.

[[noreturn]] inline void finish(int code, const string &verdict, string detail = "") {
    std::replace(detail.begin(), detail.end(), '\n', ' ');
    std::replace(detail.begin(), detail.end(), '\r', ' ');
    fprintf(stderr, "%s%s%s%.200s\n", verdict.c_str(), label, *label && detail.size() ? ": " : "", detail.c_str());
    if (*folder) remove_current_folder(folder);
    fflush(nullptr);
    _Exit(code);
}

// Hydro would show FAIL as a wrong answer. Status 31, a format error, blames the problem instead.
[[noreturn]] inline void fail(const string &reason) { finish(3, "FAIL \nstatus(31) ", reason); }

inline intptr_t start(const char *name) {
    const char *argv[] = {"interactor", "--as", seed, test, name, nullptr};
    return spawn(executable, argv);
}

inline void produce(const char *name, const char *path, const char *own_file) {
    remove(own_file);
    if (wait_for(start(name))) fail(string("the setter's ") + name + " failed");
    if (!access(own_file, F_OK)) remove(path), rename(own_file, path);
}

inline void draw_input() {
    produce("generator", INPUT, GENERATOR_WRITES);
    uint32_t hash = 2166136261u;  // FNV-1a, to tell whether a replay drew the same input
    for (unsigned char letter : contents(INPUT))
        if (letter != '\r') hash = (hash ^ letter) * 16777619u;
    sprintf(label + strlen(label), ", input %08x", (unsigned)hash);
}

inline string talk_to_solution() {
    // Another process sends, since the solution may write much before it has read everything.
    intptr_t sender = start("sender");
    if (sender < 0) fail("no process could be started");
    reopen(NOWHERE, "wb", stdout);
    string output;
    char block[1 << 14];
    while (size_t size = fread(block, 1, sizeof block, stdin))
        if (output.size() <= MOST_OUTPUT_BYTES) output.append(block, size);
    wait_for(sender);
    return output;
}

[[noreturn]] inline void ask_checker(const string &output) {
    save(output, fopen(OUTPUT, "wb"));
    int code = wait_for(start("checker"));
    string message = contents(MESSAGE);
    for (string prefix : {"points ", "partially correct "})
        if (!message.compare(0, prefix.size(), prefix))
            finish(7, message.substr(0, message.find_first_of(" \n", prefix.size())) + " ");
    if (code < 0 || code > 2) fail("the setter's checker failed");
    for (string prefix : {"ok ", "wrong answer "})
        if (!message.compare(0, prefix.size(), prefix)) message.erase(0, prefix.size());
    finish(code, code ? "wrong answer " : "ok ", message);
}

[[noreturn]] inline void judge() {
    draw_input();
    string output = talk_to_solution();
    if (output.size() > MOST_OUTPUT_BYTES) finish(1, "wrong answer ", "the output is longer than 32 MiB");
    // Only now, so that no answer exists while the solution can still write.
    produce("reference", ANSWER, REFERENCE_WRITES);
    if (HAS_CHECKER) ask_checker(output);
    string fault = difference(contents(ANSWER), output, COMPARISON);
    finish(!fault.empty(), fault.empty() ? "ok " : "wrong answer ", fault);
}

inline void choose_test(const char *given_seed, const char *given_test) {
    unsigned bits = given_seed ? strtoul(given_seed, nullptr, 10) : 0;
    if (!given_seed && !draw_entropy(bits)) fail("there is no source of randomness");
    int number = given_test ? atoi(given_test) : 1;
    if (number < 1 || number > int(sizeof GENERATOR_ARGUMENTS / sizeof *GENERATOR_ARGUMENTS)) fail("no such test");
    sprintf(seed, "%u", bits & 0x7FFFFFFF), sprintf(test, "%d", number);
    sprintf(label, "seed %s, test %s", seed, test);
}

inline void take_role(const char *name) {
    role = name;
    if (has_role("sender")) save(contents(INPUT), stdout), _Exit(0);
    reopen(NOWHERE, "rb", stdin), reopen(NOWHERE, "wb", stdout), reopen(NOWHERE, "wb", stderr);
    follow(atoi(seed));
}

inline void move_to_new_folder() {
    char name[sizeof folder];
    sprintf(name, "duipai-live-%d", (int)getpid());
    if (!executable || !make_folder(name) || chdir(name)) fail("no working folder could be made");
    strcpy(folder, name);
}

__attribute__((constructor(101))) static void begin(int argc, char **argv) {
    executable = prepare_process(argc, argv);
    const string mode = argc > 1 ? argv[1] : "";
    if (argc > 2 && (mode == "--as" || mode == "--replay")) choose_test(argv[2], argv[3]);
    else choose_test(nullptr, getenv("HYDRO_TESTCASE"));
    if (argc == 5 && mode == "--as") return take_role(argv[4]);
    move_to_new_folder();
    if (mode == "--replay") {
        if (argc < 3) *label = 0, finish(3, "usage: --replay SEED [TEST]");
        draw_input();
        save(contents(INPUT), stdout);
    } else if (mode == "--solve") {
        *label = 0;
        save(contents(stdin), fopen(INPUT, "wb"));
        produce("reference", ANSWER, REFERENCE_WRITES);
        save(contents(ANSWER), stdout);
    } else {
        judge();
    }
    finish(0, "");
}
}  // namespace duipai
