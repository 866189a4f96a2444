#ifdef JUDGES_TESTLIB  // Luogu wants a checker to report through its own copy
#if __has_include(JUDGES_TESTLIB)
#include JUDGES_TESTLIB
#endif
#endif

int main(int argc, char **argv) {
    if (argc < 4) return fputs("FAIL usage: checker INPUT OUTPUT ANSWER\n", stderr), 3;
    std::string fault = duipai::difference(duipai::contents(argv[3]), duipai::contents(argv[2]), COMPARISON);
#ifdef _TESTLIB_H_
    registerTestlibCmd(argc, argv);
    while (!ouf.seekEof()) ouf.skipChar();
    quitf(fault.empty() ? _ok : _wa, "%s", fault.c_str());
#endif
    fprintf(stderr, "%s %s\n", fault.empty() ? "ok" : "wrong answer", fault.c_str());
    return !fault.empty();
}
