"""Lists the imports that a MinGW program may call as they are while one process runs it again and again.

inside/server_windows.c undoes the effects of a few more. A call of any other ends that process, and the
program is then run in fresh ones. A star stands for any ending.
"""

_START = """
    __set_app_type _set_app_type __setusermatherr _initterm _initterm_e __lconv_init _fpreset _controlfp
    _configure_narrow_argv _initialize_narrow_environment _configthreadlocale _set_new_mode
    _set_invalid_parameter_handler _set_fmode __p__* _get_initial_narrow_environment __pctype_func
    SetUnhandledExceptionFilter GetStartupInfo* GetCommandLine* GetModuleHandle* LoadLibraryA LoadLibraryW
    FreeLibrary
"""
_EXCEPTIONS = """
    __C_specific_handler RaiseException RtlCaptureContext RtlLookupFunctionEntry RtlUnwind* RtlVirtualUnwind
    RtlRestoreContext _setjmp* __intrinsic_setjmp* longjmp
"""
# The C++ library locks even in one thread. The few handles that it leaves open go with the process.
_LOCKS = """
    InitializeCriticalSection* EnterCriticalSection TryEnterCriticalSection LeaveCriticalSection
    DeleteCriticalSection InitializeConditionVariable WakeAllConditionVariable AcquireSRWLock* ReleaseSRWLock*
    InitOnceExecuteOnce Interlocked* CreateEventA CreateSemaphore* CreateMutexA SetEvent ResetEvent
    ReleaseSemaphore ReleaseMutex WaitForSingleObject DuplicateHandle CloseHandle TlsGetValue
    GetCurrentProcess GetCurrentThread GetCurrentThreadId GetThreadPriority GetLastError SetLastError Sleep
"""
_STREAMS = """
    __iob_func __acrt_iob_func __stdio_common_* _lock _unlock _lock_file _unlock_file _filbuf _flsbuf
    printf fprintf sprintf vprintf vfprintf vsprintf _snprintf _vsnprintf _scprintf _vscprintf
    scanf fscanf sscanf _get_output_format getc getchar gets fgetc fgets ungetc putc putchar puts fputc fputs
    _getc_nolock _putc_nolock _fgetc_nolock _fputc_nolock _fwrite_nolock fwrite _write fflush
    feof ferror clearerr perror _fileno _isatty fseek _fseeki64 ftell _ftelli64 fgetpos fsetpos rewind _lseek*
    _filelength* _fstat* _get_osfhandle GetStdHandle GetConsoleMode _access _fdopen _locking
"""
_TEXT = """
    mem* str* _strnicmp _stricmp _strrev _strlwr _strupr lstrcmpiA is* _isctype tolower toupper towlower
    towupper wcslen wcsnlen ato* _atoi64 _strtoi64 _strtoui64 _strtod_l _itoa _ltoa _ultoa _i64toa
    setlocale localeconv ___lc_* ___mb_cur_max_func __mb_cur_max_func mbrlen mbrtowc wcrtomb btowc wctob
    MultiByteToWideChar WideCharToMultiByte IsDBCSLeadByteEx getenv _errno __doserrno
"""
_NUMBERS = """
    abs labs llabs _abs64 div ldiv rand srand qsort bsearch difftime _difftime* QueryPerformanceFrequency
    FileTimeToSystemTime sin* cos* tan* asin* acos* atan* exp* log* pow* sqrt* cbrt* hypot* _hypot* ceil*
    floor* trunc* round* lround* llround* rint* lrint* llrint* nearbyint* fmod* fabs* fmin* fmax* modf* frexp*
    ldexp* scalbn* remainder* nextafter* copysign* lgamma* tgamma* erf* fesetround fegetround _isnan _finite
"""
HARMLESS_IMPORTS = "".join(
    f"{name} " for names in (_START, _EXCEPTIONS, _LOCKS, _STREAMS, _TEXT, _NUMBERS) for name in names.split()
)
