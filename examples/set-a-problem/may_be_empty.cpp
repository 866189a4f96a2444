#include <algorithm>
#include <cstdio>

int main() {
    int n;
    long long best = 0, run = 0;
    scanf("%d", &n);
    for (int a; n-- && scanf("%d", &a) == 1;) {
        run = std::max(run, 0LL) + a;
        best = std::max(best, run);
    }
    printf("%lld\n", best);
}
