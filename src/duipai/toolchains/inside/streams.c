/* The standard streams of a rewound run, served from the exchange's memory with no system call.
 *
 * Only reading and writing are imitated, below every buffer, so a program that mixes its readers goes wrong as it
 * would in a new process. Whatever else it does with a descriptor first moves the streams into real files.
 */
#include <sys/stat.h>
#include <sys/uio.h>

static struct turn *in_memory; /* the run whose streams are served here, if there is one */
static int64_t input_position;

/* Until the run ends, stderr is kept one whole stream's length after stdout. */
static char *text_of(const struct turn *turn, int stream) { return turn->texts + (stream - 1) * turn->stream_bytes; }

void move_streams_to_files(void) {
    struct turn *turn = in_memory;
    if (!turn) return;
    in_memory = NULL;
    connect_streams(turn, input_position);
    for (int stream = 1; stream <= 2; stream++)
        if (turn->reply.sizes[stream - 1]) write(stream, text_of(turn, stream), turn->reply.sizes[stream - 1]);
}

ssize_t read(int stream, void *into, size_t size) {
    if (!in_memory || stream != 0) return NEXT(read)(stream, into, size);
    size_t left = in_memory->request.input_size - input_position;
    size = size < left ? size : left;
    memcpy(into, in_memory->input + input_position, size);
    input_position += size;
    return size;
}

static bool fits_in_memory(int stream, size_t size) {
    if (in_memory && (stream == 1 || stream == 2) && size < in_memory->stream_bytes - in_memory->reply.sizes[stream - 1])
        return true;
    move_streams_to_files();
    return false;
}

static ssize_t append_text(int stream, const void *text, size_t size) {
    int64_t *written = &in_memory->reply.sizes[stream - 1];
    memcpy(text_of(in_memory, stream) + *written, text, size);
    *written += size;
    return size;
}

ssize_t write(int stream, const void *text, size_t size) {
    return fits_in_memory(stream, size) ? append_text(stream, text, size) : NEXT(write)(stream, text, size);
}

ssize_t writev(int stream, const struct iovec *parts, int count) {
    size_t size = 0;
    for (int i = 0; in_memory && i < count; i++) size += parts[i].iov_len;
    if (!fits_in_memory(stream, size)) return NEXT(writev)(stream, parts, count);
    for (int i = 0; i < count; i++) append_text(stream, parts[i].iov_base, parts[i].iov_len);
    return size;
}

/* Defines `ours` to call a function of the library, with whatever arguments, once the streams are files. */
#define WITH_FILES(ours, name) \
    long ours(long a, long b, long c, long d, long e, long f) { \
        move_streams_to_files(); \
        return ((__typeof__(ours) *)LOOK_UP(#name))(a, b, c, d, e, f); \
    }
#define HOOK_WITH_FILES(name) long our_##name(long, long, long, long, long, long) __asm__(#name); WITH_FILES(our_##name, name)

/* With files.c's, these are all the other ways to a descriptor that native.py or the C++ library leaves open. */
HOOK_WITH_FILES(close) HOOK_WITH_FILES(ioctl) HOOK_WITH_FILES(perror) HOOK_WITH_FILES(__read_chk)
HOOK_WITH_FILES(fstat) HOOK_WITH_FILES(lseek) HOOK_WITH_FILES(mmap)
HOOK_WITH_FILES(fstat64) HOOK_WITH_FILES(lseek64) HOOK_WITH_FILES(mmap64)

/* stdio does not call read and write by name, but through the entries of a table. */
ssize_t _IO_file_read(FILE *, void *, ssize_t), _IO_file_write(FILE *, const void *, ssize_t);
int _IO_file_stat(FILE *, void *);
static WITH_FILES(stdio_seek, _IO_file_seek)
static WITH_FILES(stdio_close, _IO_file_close)

static ssize_t stdio_read(FILE *file, void *into, ssize_t size) {
    return in_memory ? read(file->_fileno, into, size) : NEXT(_IO_file_read)(file, into, size);
}

static ssize_t stdio_write(FILE *file, const void *text, ssize_t size) {
    if (!fits_in_memory(file->_fileno, size)) return NEXT(_IO_file_write)(file, text, size);
    return append_text(file->_fileno, text, size);
}

static int stdio_stat(FILE *file, struct stat *out) {
    int stream = file->_fileno;
    if (!in_memory || stream < 0 || stream > 2) return NEXT(_IO_file_stat)(file, out);
    off_t size = stream ? in_memory->reply.sizes[stream - 1] : in_memory->request.input_size;
    *out = (struct stat){.st_mode = S_IFREG, .st_blksize = 4096, .st_size = size};
    return 0;
}

static bool replace_entry(const char *table_name, const char *name, void *ours) {
    enum { ENTRIES = 21 };
    void **table = original(table_name), *theirs = original(name);
    for (void **entry = table; table && theirs && entry < table + ENTRIES; entry++)
        if (*entry == theirs && !mprotect((char *)entry - (uintptr_t)entry % getpagesize(), 1, PROT_READ | PROT_WRITE))
            return (*entry = ours);
    return false;
}

static bool hook_stdio(const char *table) {
    return replace_entry(table, "_IO_file_read", stdio_read) && replace_entry(table, "_IO_file_write", stdio_write) &&
           replace_entry(table, "_IO_file_stat", stdio_stat) && replace_entry(table, "_IO_file_seek", stdio_seek) &&
           replace_entry(table, "_IO_file_close", stdio_close);
}
