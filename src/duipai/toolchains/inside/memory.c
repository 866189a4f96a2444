/* A snapshot of the process's memory, and the way back to it.
 *
 * Each page is either zero or a private view of a file, so the kernel restores it when it is dropped. Writing to
 * it is a page fault. Pages that runs keep writing to are copied back instead, and a run without page faults needs
 * only that copy.
 */
#include "duipai.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { MOST_SPANS = 1024, WORTH_COPYING = 1 << 20 };

struct span { char *start, *end; };
struct spans { size_t count; struct span at[MOST_SPANS]; };

/* It lives in a shared mapping, which is no part of itself. */
struct snapshot {
    struct spans mapped, writable, copied, touched, viewed;
    char *heap_end, *stack_top;
    long page_faults, faulting_runs;
    char copy[WORTH_COPYING];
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

/* Lists as touched the pages that differ from their file or from zero, and fails if they pass `most` bytes.
 * It lists as viewed some of those that were only read. */
static bool list_touched(struct snapshot *snapshot, size_t most) {
    const uint64_t present = 1ull << 63, swapped = 1ull << 62, from_file = 1ull << 61;
    size_t page = getpagesize(), touched = 0, viewed = 0;
    uint64_t entries[512];
    int file = NEXT(open)("/proc/self/pagemap", O_RDONLY);
    bool fits = file >= 0;
    snapshot->touched.count = snapshot->viewed.count = 0;
    for (struct span *span = snapshot->writable.at; span < snapshot->writable.at + snapshot->writable.count; span++)
        for (size_t i = 0; fits && span->start + i * page < span->end; i++) {
            char *at = span->start + i * page;
            if (i % 512 == 0) fits = pread(file, entries, sizeof entries, (uintptr_t)at / page * 8) > 0;
            if (!fits || !(entries[i % 512] & (present | swapped))) continue;
            if (!(entries[i % 512] & from_file)) fits = (touched += page) <= most && append(&snapshot->touched, at, at + page);
            else if ((viewed += page) <= most) append(&snapshot->viewed, at, at + page);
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

/* What the loader has written so far becomes a file too. Nothing may change it between the two calls. */
static bool move_touched_to_file(struct snapshot *snapshot) {
    int file = syscall(SYS_memfd_create, "snapshot", 0);
    off_t offset = 0;
    for (struct span *span = snapshot->touched.at; span < snapshot->touched.at + snapshot->touched.count; span++) {
        ssize_t size = span->end - span->start;
        if (span->start >= snapshot->writable.at[snapshot->writable.count - 1].start) break; /* the stack, not in use */
        if (pwrite(file, span->start, size, offset) != size) return false;
        if (mmap(span->start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, offset) == MAP_FAILED) return false;
        offset += size;
    }
    return !NEXT(close)(file);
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
    struct snapshot *snapshot = map_shared(-1, sizeof *snapshot);
    snapshot->stack_top = stack_top - (uintptr_t)stack_top % getpagesize();
    snapshot->heap_end = (char *)syscall(SYS_brk, 0);
    return list_mappings(snapshot) && list_touched(snapshot, SIZE_MAX) && move_touched_to_file(snapshot) ? snapshot : NULL;
}

static long page_faults(const struct rusage *usage) { return usage->ru_minflt + usage->ru_majflt; }

/* It takes the usage at the end of the run, and brings that up to date if it had much to do. */
void rewind_to(struct snapshot *snapshot, struct rusage *usage) {
    if (page_faults(usage) == snapshot->page_faults) return copy_pages(snapshot, true);
    syscall(SYS_brk, snapshot->heap_end);
    long runs = ++snapshot->faulting_runs;
    bool learned = !(runs & (runs - 1)) && list_touched(snapshot, WORTH_COPYING);
    for_each_gap((struct span){0, snapshot->stack_top}, &snapshot->mapped, munmap);
    for (size_t i = 0; i < snapshot->writable.count; i++) for_each_gap(snapshot->writable.at[i], &snapshot->copied, drop);
    copy_pages(snapshot, true);
    if (learned) keep_touched(snapshot);
    /* Reading a dropped page is a fault too, and would bring us here after every run. */
    for (struct span *span = snapshot->viewed.at; span < snapshot->viewed.at + snapshot->viewed.count; span++)
        for (volatile char *at = span->start; at < span->end; at += getpagesize()) (void)*at;
    getrusage(RUSAGE_SELF, usage);
    snapshot->page_faults = page_faults(usage);
}
