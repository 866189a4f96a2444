"""Makes the calls to kernel32 behind a job object, with no policy. Tests put a fake in its place."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from ctypes import Structure, byref, c_int64, c_size_t, c_uint64, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID, LPWSTR, UINT, WORD
from typing import Any

from duipai.processes.base import Launch
from duipai.processes.windows import Accounts

assert sys.platform == "win32"
import msvcrt  # noqa: E402

TICKS_PER_SECOND = 10**7
JOB_OBJECT_LIMIT_JOB_TIME = 0x4
JOB_OBJECT_LIMIT_JOB_MEMORY = 0x200
JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400
JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
JobObjectBasicAccountingInformation = 1
JobObjectBasicProcessIdList = 3
JobObjectBasicAndIoAccountingInformation = 8
JobObjectExtendedLimitInformation = 9
PROC_THREAD_ATTRIBUTE_HANDLE_LIST = 0x20002
PROC_THREAD_ATTRIBUTE_JOB_LIST = 0x2000D
CREATE_SUSPENDED = 0x4
CREATE_UNICODE_ENVIRONMENT = 0x400
EXTENDED_STARTUPINFO_PRESENT = 0x80000
PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
PROCESS_VM_READ = 0x10
_MOST_PROCESSES_SEEN = 256


def _structure(**fields: Any) -> Any:
    return type("Structure", (Structure,), {"_fields_": list(fields.items())})


# Members that we do not use are folded into arrays.
IO_COUNTERS = _structure(before=c_uint64 * 4, WriteTransferCount=c_uint64, after=c_uint64)
JOBOBJECT_BASIC_LIMIT_INFORMATION = _structure(
    PerProcessUserTimeLimit=c_int64,
    PerJobUserTimeLimit=c_int64,
    LimitFlags=DWORD,
    between=c_size_t * 2,
    ActiveProcessLimit=DWORD,
    Affinity=c_size_t,
    after=DWORD * 2,
)
JOBOBJECT_EXTENDED_LIMIT_INFORMATION = _structure(
    BasicLimitInformation=JOBOBJECT_BASIC_LIMIT_INFORMATION,
    IoInfo=IO_COUNTERS,
    ProcessMemoryLimit=c_size_t,
    JobMemoryLimit=c_size_t,
    after=c_size_t * 2,
)
JOBOBJECT_BASIC_ACCOUNTING_INFORMATION = _structure(
    TotalUserTime=c_int64, TotalKernelTime=c_int64, between=DWORD * 6, ActiveProcesses=DWORD, after=DWORD
)
JOBOBJECT_BASIC_AND_IO_ACCOUNTING_INFORMATION = _structure(
    BasicInfo=JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, IoInfo=IO_COUNTERS
)
PROCESS_MEMORY_COUNTERS = _structure(before=DWORD * 2, PeakWorkingSetSize=c_size_t, after=c_size_t * 7)
STARTUPINFOW = _structure(
    cb=DWORD,
    before=LPWSTR * 3,
    between=DWORD * 7,
    dwFlags=DWORD,
    wShowWindow=WORD,
    lpReserved2=LPVOID,
    hStdInput=HANDLE,
    hStdOutput=HANDLE,
    hStdError=HANDLE,
)
STARTUPINFOEXW = _structure(StartupInfo=STARTUPINFOW, lpAttributeList=LPVOID)
PROCESS_INFORMATION = _structure(hProcess=HANDLE, hThread=HANDLE, dwProcessId=DWORD, dwThreadId=DWORD)
_ProcessIds = _structure(assigned=DWORD, count=DWORD, ids=c_size_t * _MOST_PROCESSES_SEEN)

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


def _function(name: str, returns: Any, *takes: Any, failure: int = 0) -> Callable[..., Any]:
    def check(result: int | None, *_call: object) -> int | None:
        if (result or 0) == failure:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    function = _kernel32[name]
    function.restype, function.argtypes, function.errcheck = returns, takes, check  # type: ignore[assignment]
    return function


_close_handle = _function("CloseHandle", BOOL, HANDLE)
_create_job = _function("CreateJobObjectW", HANDLE, LPVOID, LPCWSTR)
_set_job = _function("SetInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD)
_query_job = _function("QueryInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD, LPVOID)
_terminate_job = _function("TerminateJobObject", BOOL, HANDLE, UINT)
_new_attributes = _function("InitializeProcThreadAttributeList", BOOL, LPVOID, DWORD, DWORD, LPVOID)
_set_attribute = _function(
    "UpdateProcThreadAttribute", BOOL, LPVOID, DWORD, c_size_t, LPVOID, c_size_t, LPVOID, LPVOID
)
_create_process = _function(
    "CreateProcessW", BOOL, LPCWSTR, LPWSTR, LPVOID, LPVOID, BOOL, DWORD, LPVOID, LPCWSTR, LPVOID, LPVOID
)
_resume_thread = _function("ResumeThread", DWORD, HANDLE, failure=0xFFFFFFFF)
_wait = _function("WaitForSingleObject", DWORD, HANDLE, DWORD, failure=0xFFFFFFFF)
_get_exit_code = _function("GetExitCodeProcess", BOOL, HANDLE, LPVOID)
_open_process = _function("OpenProcess", HANDLE, DWORD, BOOL, DWORD)
_get_memory = _function("K32GetProcessMemoryInfo", BOOL, HANDLE, LPVOID, DWORD)

# Programs inherit this, so that neither a crash nor a missing DLL opens a dialog.
msvcrt.SetErrorMode(
    msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX | msvcrt.SEM_NOOPENFILEERRORBOX
)


class Win32Job:
    """Is the `Job` that windows.py describes."""

    def __init__(self, user_seconds: int | None, committed_bytes: int) -> None:
        self._closing = ExitStack()
        self._job = _create_job(None, None)
        self._closing.callback(_close_handle, self._job)
        self._started = PROCESS_INFORMATION()
        limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION(JobMemoryLimit=min(committed_bytes, sys.maxsize))
        limits.BasicLimitInformation.PerJobUserTimeLimit = (user_seconds or 0) * TICKS_PER_SECOND
        limits.BasicLimitInformation.LimitFlags = (
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | JOB_OBJECT_LIMIT_JOB_MEMORY
            | (JOB_OBJECT_LIMIT_JOB_TIME if user_seconds else 0)
        )
        _set_job(self._job, JobObjectExtendedLimitInformation, byref(limits), sizeof(limits))

    def create_process(self, launch: Launch) -> None:
        command = ctypes.create_unicode_buffer(subprocess.list2cmdline(launch.command))
        environment = ctypes.create_unicode_buffer(_environment_block(launch.environment))
        # In a group of its own it ignores Ctrl-C, which would look like a crash.
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED
        flags |= CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT
        with _startup_info(launch.streams, self._job) as startup:
            folder, started = str(launch.folder), byref(self._started)
            _create_process(None, command, None, None, True, flags, environment, folder, startup, started)
        self._closing.callback(_close_handle, self._started.hProcess)
        self._closing.callback(_close_handle, self._started.hThread)

    def resume(self) -> None:
        _resume_thread(self._started.hThread)

    def wait(self, seconds: float) -> int | None:
        if _wait(self._started.hProcess, round(seconds * 1000)):
            return None
        code = DWORD()
        _get_exit_code(self._started.hProcess, byref(code))
        return code.value

    def accounts(self) -> Accounts:
        totals = JOBOBJECT_BASIC_AND_IO_ACCOUNTING_INFORMATION()
        try:
            self._query(JobObjectBasicAndIoAccountingInformation, totals)
        except OSError:  # Wine has only the first part
            self._query(JobObjectBasicAccountingInformation, totals.BasicInfo)
        basic = totals.BasicInfo
        cpu_seconds = (basic.TotalUserTime + basic.TotalKernelTime) / TICKS_PER_SECOND
        return Accounts(cpu_seconds, totals.IoInfo.WriteTransferCount, basic.ActiveProcesses)

    def peak_working_sets(self) -> list[int]:
        members = _ProcessIds()
        with suppress(OSError):  # there are more than fit
            self._query(JobObjectBasicProcessIdList, members)
        peaks = [_peak_working_set(self._started.hProcess)]
        for pid in set(members.ids[: members.count]) - {self._started.dwProcessId}:
            with suppress(OSError):  # it has just gone
                process = _open_process(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, False, pid)
                peaks.append(_peak_working_set(process))
                _close_handle(process)
        return peaks

    def terminate(self) -> None:
        _terminate_job(self._job, 1)

    def close(self) -> None:
        self._closing.close()

    def _query(self, kind: int, answer: Structure) -> None:
        _query_job(self._job, kind, byref(answer), sizeof(answer), None)


def _environment_block(variables: Mapping[str, str]) -> str:
    """Return our variables with these on top. Names ignore letter case, and Windows wants them sorted."""
    merged = {**os.environ, **{name.upper(): value for name, value in variables.items()}}
    return "".join(f"{name}={merged[name]}\0" for name in sorted(merged))


@contextmanager
def _startup_info(streams: tuple[int, int, int], job: int) -> Iterator[object]:
    """Have the process born inside the job, and inherit no handle that another thread has opened."""
    with ExitStack() as closing:
        copies = [os.dup(stream) for stream in streams]
        for copy in copies:
            closing.callback(os.close, copy)
            os.set_inheritable(copy, True)
        handles, jobs = (HANDLE * 3)(*map(msvcrt.get_osfhandle, copies)), HANDLE(job)
        size = c_size_t()
        with suppress(OSError):  # this is how it tells the size
            _new_attributes(None, 2, 0, byref(size))
        attributes = ctypes.create_string_buffer(size.value)
        _new_attributes(attributes, 2, 0, byref(size))
        closing.callback(_kernel32.DeleteProcThreadAttributeList, attributes)
        _set_attribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles, sizeof(handles), None, None)
        _set_attribute(attributes, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, byref(jobs), sizeof(jobs), None, None)
        plain = STARTUPINFOW(cb=sizeof(STARTUPINFOEXW), dwFlags=subprocess.STARTF_USESTDHANDLES)
        plain.hStdInput, plain.hStdOutput, plain.hStdError = handles
        yield byref(STARTUPINFOEXW(plain, ctypes.addressof(attributes)))


def _peak_working_set(process: int) -> int:
    counters = PROCESS_MEMORY_COUNTERS()
    with suppress(OSError):
        _get_memory(process, byref(counters), sizeof(counters))
    return int(counters.PeakWorkingSetSize)
