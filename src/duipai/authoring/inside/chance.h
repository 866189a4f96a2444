// The generator's clocks and entropy. All follow the seed, in the same way on every system.
#include <chrono>
#include <cstdint>
#include <ctime>
#include <sys/time.h>
#include <utility>

namespace duipai {
static uint64_t entropy, rand_state;
static int64_t epoch, readings;
const int64_t SECOND = 1000000000;

inline uint64_t draw(uint64_t &state) {  // SplitMix64
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

inline void follow(uint64_t seed) {
    entropy = seed;
    epoch = draw(entropy) % (1600000000 * SECOND);
    rand_state = draw(entropy);
}

inline int64_t nanoseconds() { return epoch + readings++ * 1000003; }
}  // namespace duipai

inline void duipai_srand(unsigned seed) { duipai::rand_state = seed; }
inline int duipai_rand() { return duipai::draw(duipai::rand_state) & DUIPAI_RAND_MAX; }
inline int duipai_getpid() { return duipai::epoch % (1 << 30); }
inline unsigned long long duipai___rdtsc() { return duipai::nanoseconds(); }
inline unsigned long long duipai___builtin_ia32_rdtsc() { return duipai::nanoseconds(); }
inline clock_t duipai_clock() {
    return (duipai::nanoseconds() - duipai::epoch + duipai::epoch % (duipai::SECOND / 16)) / 1e9 * CLOCKS_PER_SEC;
}
inline time_t duipai_time(time_t *out) {
    time_t now = duipai::nanoseconds() / duipai::SECOND;
    return out ? *out = now : now;
}
inline int duipai_clock_gettime(int, timespec *out) {
    int64_t now = duipai::nanoseconds();
    return out->tv_sec = now / duipai::SECOND, out->tv_nsec = now % duipai::SECOND, 0;
}
inline int duipai_gettimeofday(timeval *out, void *) {
    int64_t now = duipai::nanoseconds();
    return out->tv_sec = now / duipai::SECOND, out->tv_usec = now % duipai::SECOND / 1000, 0;
}

namespace std {
using ::duipai_clock;
using ::duipai_rand;
using ::duipai_srand;
using ::duipai_time;

template <class Iterator, class Below> void duipai_random_shuffle(Iterator first, Iterator last, Below &&below) {
    for (auto count = last - first; count > 1; count--) swap(first[count - 1], first[below(count)]);
}
template <class Iterator> void duipai_random_shuffle(Iterator first, Iterator last) {
    std::duipai_random_shuffle(first, last, [](uint64_t count) { return duipai::draw(duipai::rand_state) % count; });
}

struct duipai_random_device {
    typedef unsigned result_type;
    duipai_random_device(const char * = "") {}
    static constexpr unsigned min() { return 0; }
    static constexpr unsigned max() { return ~0u; }
    double entropy() const { return 32; }
    unsigned operator()() { return duipai::draw(duipai::entropy); }
};

namespace chrono {
struct duipai_system_clock : system_clock {
    static time_point now() { return time_point(duration_cast<duration>(nanoseconds(duipai::nanoseconds()))); }
};
typedef duipai_system_clock duipai_steady_clock, duipai_high_resolution_clock;
}  // namespace chrono
}  // namespace std
