// Prints state that an earlier run may have left, then leaves some. The input's first letter says how.
#include <bits/stdc++.h>
#include <fcntl.h>
#include <io.h>
#include <sys/timeb.h>
#include <windows.h>
using namespace std;

char large[1 << 25], buffer[1 << 16];
int ones[1 << 16] = {1}, *volatile nowhere;
thread_local vector<int> mine;
struct Last { ~Last() { puts("destructor"); } } last;

void print_clocks() {
    LARGE_INTEGER counter;
    QueryPerformanceCounter(&counter);
    struct _timeb now;
    _ftime(&now);
    SYSTEMTIME local;
    GetLocalTime(&local);
    cout << GetTickCount() << ' ' << counter.LowPart << ' ' << now.time << ' ' << now.millitm << ' '
         << local.wMilliseconds << ' ' << GetCurrentProcessId() << ' ' << time(0) << ' ' << random_device()() << ' '
         << chrono::steady_clock::now().time_since_epoch().count() << ' ' << rand() << endl;
}

int main(int argc, char **argv) {
    int how = getchar(), k = 0;
    if (how == EOF) return print_clocks(), 0;
    if (how == 'b') setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    scanf("%d", &k);
    mine.push_back(k);
    printf("%d %d %d %d %s %s\n", large[k * 4099 % sizeof large]++, ones[k]++, (int)mine.size(), rand(),
           setlocale(LC_ALL, NULL), argc > 1 ? argv[argc - 1] : "");
    switch (how) {
        case 'a': atexit([] { puts("second"); }), atexit([] { puts("first"); }), exit(0);
        case 'c': fclose(stdout), puts("lost"); break;
        case 'e': return -k;
        case 'f': printf("%d %d\n", (int)fread(large + (1 << 20), 1, 1 << 24, stdin), large[(1 << 20) + 8000]); break;
        case 'l': setlocale(LC_ALL, "english"); break;
        case 'm': fflush(stdout), _setmode(0, _O_BINARY), _setmode(1, _O_BINARY), cout << "binary\r\r\n"; break;
        case 'r': printf("%d\n", _read(0, large + (9 << 20), 1 << 24) > 0); break;
        case 'u': ios::sync_with_stdio(false), cout << "stream\n", printf("file\n"); break;
        case 'x': try { throw runtime_error("caught"); } catch (exception &error) { puts(error.what()); } break;
        // No resident process can answer for these.
        case 'A': abort();
        case 'C': return *nowhere;
        case 'D': SetCurrentDirectoryA(".."); break;
        case 'F': for (;;) puts("flood, flood, flood");
    }
}
