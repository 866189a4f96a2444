/* The way back to a MinGW program's memory as it was before its entry point ran. Part of server_windows.c.
 *
 * Its variables are made read-only, and each chunk of them is saved when a run first writes to it. So a large
 * array costs only what runs touch. What a run allocates comes from a heap that goes when the run ends.
 */
enum { PAGE = 4096, CHUNK = 4 * PAGE, RUNS_KEPT_WRITABLE = 64, SMALL_BLOCK = 256 << 10 };

struct chunk { struct chunk *next; char *at; size_t size; bool is_zero; char saved[]; };

KEPT static struct chunk *writable;
KEPT static HANDLE run_heap;
KEPT static unsigned rewinds;

static void protect(void *at, size_t size, DWORD protection) {
    if (!NEXT(VirtualProtect)(at, size, protection, &protection)) give_up();
}

static bool is_rewound(const IMAGE_SECTION_HEADER *section) {
    return section->Characteristics & IMAGE_SCN_MEM_WRITE && strcmp((char *)section->Name, KEPT_SECTION);
}

#define FOR_EACH_REWOUND(section) \
    for (IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers()), \
                              *end = section + headers()->FileHeader.NumberOfSections; section < end; section++) \
        if (is_rewound(section))

static void save_chunk(char *at, size_t size) {
    bool is_zero = !*at && !memcmp(at, at + 1, size - 1);
    struct chunk *chunk = NEXT(malloc)(sizeof *chunk + (is_zero ? 0 : size));
    if (!chunk) give_up();
    *chunk = (struct chunk){writable, at, size, is_zero};
    if (!is_zero) memcpy(chunk->saved, at, size);
    writable = chunk;
    protect(at, size, PAGE_READWRITE);
}

static LONG WINAPI on_first_write(EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    if (record->ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
    FOR_EACH_REWOUND(section) {
        char *start = image() + section->VirtualAddress;
        size_t size = (section->Misc.VirtualSize + PAGE - 1) / PAGE * PAGE;
        size_t offset = (record->ExceptionInformation[1] - (uintptr_t)start) / CHUNK * CHUNK;
        if (record->ExceptionInformation[0] != 1 || record->ExceptionInformation[1] - (uintptr_t)start >= size) continue;
        save_chunk(start + offset, size - offset < CHUNK ? size - offset : CHUNK);
        return EXCEPTION_CONTINUE_EXECUTION;
    }
    give_up(); /* a true crash, which only a fresh process can name */
}

static void take_snapshot_of_image(void) {
    if (!NEXT(AddVectoredExceptionHandler)(TRUE, on_first_write)) give_up();
    FOR_EACH_REWOUND(section) protect(image() + section->VirtualAddress, section->Misc.VirtualSize, PAGE_READONLY);
}

/* A compiler may keep thread_local variables in a block that Windows fills from the image. */
static void rewind_thread_locals(void) {
    DWORD directory = headers()->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_TLS].VirtualAddress;
    const IMAGE_TLS_DIRECTORY *locals = (void *)(image() + directory);
    char **blocks = ((char ***)NtCurrentTeb())[11]; /* ThreadLocalStoragePointer */
    if (directory)
        memcpy(blocks[*(DWORD *)locals->AddressOfIndex], (char *)locals->StartAddressOfRawData,
               locals->EndAddressOfRawData - locals->StartAddressOfRawData);
}

static void rewind_memory(void) {
    if (run_heap) NEXT(HeapDestroy)(run_heap);
    if (!(run_heap = NEXT(HeapCreate)(0, 0, 0))) give_up();
    rewind_thread_locals();
    for (struct chunk *chunk = writable; chunk; chunk = chunk->next)
        chunk->is_zero ? memset(chunk->at, 0, chunk->size) : memcpy(chunk->at, chunk->saved, chunk->size);
    /* A fault costs more than a copy, but the chunks that later runs leave alone must not pile up. */
    if (++rewinds % RUNS_KEPT_WRITABLE) return;
    for (struct chunk *chunk; (chunk = writable); NEXT(free)(chunk)) {
        protect(chunk->at, chunk->size, PAGE_READONLY);
        writable = chunk->next;
    }
}

/* Where the system itself writes to a read-only page, the call fails and no handler hears of it. */
static void make_writable(volatile char *buffer, size_t size) {
    for (size_t at = 0; buffer && at < size; at += PAGE - (uintptr_t)(buffer + at) % PAGE) buffer[at] = buffer[at];
}

static void *allocated(void *block) {
    if (!block) give_up(); /* a fresh process may have more room */
    return block;
}

/* In a fresh process a small block holds what others left there, and a new heap would hide that. */
static void *run_malloc(size_t size) {
    void *block = allocated(NEXT(HeapAlloc)(run_heap, 0, size ? size : 1));
    return size < SMALL_BLOCK ? memset(block, 0x55, size < PAGE ? size : PAGE) : block;
}

static void *run_calloc(size_t count, size_t size) {
    if (size && count > SIZE_MAX / size) give_up();
    return allocated(NEXT(HeapAlloc)(run_heap, HEAP_ZERO_MEMORY, count * size));
}

static void run_free(void *block) {
    if (block && !NEXT(HeapFree)(run_heap, 0, block)) give_up();
}

static void *run_realloc(void *block, size_t size) {
    if (!block) return run_malloc(size);
    return size ? allocated(NEXT(HeapReAlloc)(run_heap, 0, block, size)) : (run_free(block), NULL);
}

static char *run_strdup(const char *text) { return strcpy(run_malloc(strlen(text) + 1), text); }
