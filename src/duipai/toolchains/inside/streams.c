/* The standard streams of a rewound run, served from the exchange's memory with no system call.
 *
 * Reading and writing are imitated below every buffer, so a program that mixes its readers goes wrong as it would in
 * a new process. So are a contest's freopen and fclose. Anything else first moves the streams into real files.
 */
#include <sys/stat.h>
#include <sys/uio.h>

static struct turn *in_memory; /* the run whose streams are served here, if there is one */
static int64_t input_position;
static bool prints_to_file, closed[3];

static int text_index(int stream) { return stream == 1 && prints_to_file ? OUTPUT_FILE - OUTPUT : stream - 1; }
static int64_t *size_of_text(int stream) { return &in_memory->reply.sizes[text_index(stream)]; }

/* Until the run ends, each text has a whole stream's length to itself. */
static char *text_at(int index) { return in_memory->texts + index * in_memory->stream_bytes; }

static bool is_open_in_memory(int stream) { return in_memory && stream >= 0 && stream <= 2 && !closed[stream]; }

void move_streams_to_files(void) {
    struct turn *turn = in_memory;
    if (!turn) return;
    for (int i = 0; i < TEXTS; i++)
        if (turn->reply.sizes[i]) NEXT(write)(OUTPUT + i, text_at(i), turn->reply.sizes[i]);
    in_memory = NULL;
    connect_streams(turn, input_position);
    if (prints_to_file) dup2(OUTPUT_FILE, 1);
    for (int stream = 0; stream <= 2; stream++)
        if (closed[stream]) NEXT(close)(stream);
}

/* Says whether a stream that has not been used yet is being pointed at the file that fresh runs used for it. */
bool reopens_in_memory(const char *name, const char *mode, void *stream) {
    if (!name || (stream != stdin && stream != stdout)) return false;
    FILE *file = stream;
    bool writing = file == stdout;
    const char *usual_name = getenv(writing ? "DUIPAI_OUTPUT_NAME" : "DUIPAI_INPUT_NAME");
    if (!is_open_in_memory(writing) || file->_IO_buf_base || (writing ? *size_of_text(1) : input_position)) return false;
    if (!usual_name || strcmp(name, usual_name) || *mode != "rw"[writing] || strchr(mode, '+')) return false;
    prints_to_file |= writing;
    return true;
}

static void join_texts(void) {
    char *end = in_memory->texts;
    for (int i = 0; i < TEXTS; end += in_memory->reply.sizes[i++]) memmove(end, text_at(i), in_memory->reply.sizes[i]);
}

ssize_t read(int stream, void *into, size_t size) {
    if (stream != 0 || closed[0]) move_streams_to_files();
    if (!in_memory) return NEXT(read)(stream, into, size);
    size_t left = in_memory->request.input_size - input_position;
    size = size < left ? size : left;
    memcpy(into, in_memory->input + input_position, size);
    input_position += size;
    return size;
}

static bool fits_in_memory(int stream, size_t size) {
    if (stream && is_open_in_memory(stream) && size < in_memory->stream_bytes - *size_of_text(stream)) return true;
    move_streams_to_files();
    return false;
}

static ssize_t append_text(int stream, const void *text, size_t size) {
    memcpy(text_at(text_index(stream)) + *size_of_text(stream), text, size);
    *size_of_text(stream) += size;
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

static int stdio_close(FILE *file) {
    if (!is_open_in_memory(file->_fileno)) return close(file->_fileno);
    closed[file->_fileno] = true;
    return 0;
}

static ssize_t stdio_read(FILE *file, void *into, ssize_t size) {
    return in_memory ? read(file->_fileno, into, size) : NEXT(_IO_file_read)(file, into, size);
}

static ssize_t stdio_write(FILE *file, const void *text, ssize_t size) {
    if (!fits_in_memory(file->_fileno, size)) return NEXT(_IO_file_write)(file, text, size);
    return append_text(file->_fileno, text, size);
}

static int stdio_stat(FILE *file, struct stat *out) {
    int stream = file->_fileno;
    if (!is_open_in_memory(stream)) return NEXT(_IO_file_stat)(file, out);
    off_t size = stream ? *size_of_text(stream) : in_memory->request.input_size;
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
