/* A snapshot of the process's memory, and the way back to it.
 *
 * Pages that hold something are copied back. All others came from a file or were zero, and the kernel makes
 * them so again when they are dropped. Touching one of those is a page fault, so a run without page faults
 * needs only the copy. Pages that runs keep touching join the copy.
 */
#include "duipai.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { MOST_SPANS = 1024, MOST_COPIED = 16 << 20, WORTH_COPYING = 1 << 20 };

struct span { char *start, *end; };
struct spans { size_t count; struct span at[MOST_SPANS]; };

/* It lives in a shared mapping, which is no part of itself. */
struct snapshot {
    struct spans mapped, writable, copied, touched;
    char *heap_end, *stack_top;
    long page_faults, faulting_runs;
    char copy[MOST_COPIED];
};

static bool append(struct spans *spans, char *start, char *end) {
    if (spans->count && spans->at[spans->count - 1].end == start) spans->at[spans->count - 1].end = end;
    else if (spans->count < MOST_SPANS) spans->at[spans->count++] = (struct span){start, end};
    else return false;
    return true;
}

static bool list_mappings(struct snapshot *snapshot) {
    int file = NEXT(open)("/proc/self/maps", O_RDONLY);
    char *text = snapshot->copy, *line;
    for (ssize_t size; (size = NEXT(read)(file, text, 4096)) > 0;) text += size;
    NEXT(close)(file);
    for (text = snapshot->copy; (line = strsep(&text, "\n")) && *line;) {
        char *start = (char *)strtoul(line, &line, 16), *end = (char *)strtoul(line + 1, &line, 16);
        bool is_stack = start < snapshot->stack_top && snapshot->stack_top < end;
        if (!append(&snapshot->mapped, start, end)) return false;
        if (line[2] == 'w' && line[4] == 'p') append(&snapshot->writable, start, is_stack ? snapshot->stack_top : end);
    }
    return snapshot->mapped.count;
}

/* Lists the pages that differ from their file or from zero, unless they come to more than `most` bytes. */
static bool list_touched(struct snapshot *snapshot, size_t most) {
    const uint64_t present = 1ull << 63, swapped = 1ull << 62, from_file = 1ull << 61;
    size_t page = getpagesize(), total = 0;
    uint64_t entries[512];
    int file = NEXT(open)("/proc/self/pagemap", O_RDONLY);
    bool fits = file >= 0;
    snapshot->touched.count = 0;
    for (struct span *span = snapshot->writable.at; span < snapshot->writable.at + snapshot->writable.count; span++)
        for (size_t i = 0; fits && span->start + i * page < span->end; i++) {
            char *at = span->start + i * page;
            if (i % 512 == 0) fits = pread(file, entries, sizeof entries, (uintptr_t)at / page * 8) > 0;
            if (fits && entries[i % 512] & (present | swapped) && !(entries[i % 512] & from_file))
                fits = (total += page) <= most && append(&snapshot->touched, at, at + page);
        }
    NEXT(close)(file);
    return fits;
}

static void copy_pages(struct snapshot *snapshot, bool back) {
    char *copy = snapshot->copy;
    for (struct span *span = snapshot->copied.at; span < snapshot->copied.at + snapshot->copied.count; span++) {
        size_t size = span->end - span->start;
        memcpy(back ? span->start : copy, back ? copy : span->start, size);
        copy += size;
    }
}

static void keep_touched(struct snapshot *snapshot) {
    memcpy(snapshot->copied.at, snapshot->touched.at, snapshot->touched.count * sizeof(struct span));
    snapshot->copied.count = snapshot->touched.count;
    copy_pages(snapshot, false);
}

static int drop(void *start, size_t size) { return madvise(start, size, MADV_DONTNEED); }

static void for_each_gap(struct span whole, const struct spans *filled, int (*act)(void *, size_t)) {
    for (const struct span *span = filled->at; span < filled->at + filled->count && span->start < whole.end; span++) {
        if (span->start > whole.start) act(whole.start, span->start - whole.start);
        if (span->end > whole.start) whole.start = span->end;
    }
    if (whole.start < whole.end) act(whole.start, whole.end - whole.start);
}

struct snapshot *take_snapshot(char *stack_top) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* a huge page would make its neighbours writable without a fault */
    struct snapshot *snapshot = mmap(0, sizeof *snapshot, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (snapshot == MAP_FAILED) return NULL;
    snapshot->stack_top = stack_top - (uintptr_t)stack_top % getpagesize();
    snapshot->heap_end = (char *)syscall(SYS_brk, 0);
    if (!list_mappings(snapshot) || !list_touched(snapshot, MOST_COPIED)) return NULL;
    keep_touched(snapshot);
    return snapshot;
}

/* Returns whether it needed the kernel, which can take long. */
bool rewind_to(struct snapshot *snapshot, long page_faults_so_far) {
    bool learned = false, faulted = page_faults_so_far != snapshot->page_faults;
    if (faulted) {
        snapshot->page_faults = page_faults_so_far;
        syscall(SYS_brk, snapshot->heap_end);
        long runs = ++snapshot->faulting_runs;
        learned = !(runs & (runs - 1)) && list_touched(snapshot, WORTH_COPYING);
        for_each_gap((struct span){0, snapshot->stack_top}, &snapshot->mapped, munmap);
        for (size_t i = 0; i < snapshot->writable.count; i++)
            for_each_gap(snapshot->writable.at[i], &snapshot->copied, drop);
    }
    copy_pages(snapshot, true);
    if (learned) keep_touched(snapshot);
    return faulted;
}
