/* Process 1 of a sandbox: it starts the program, and reports what only a parent can know.

       init CHANNEL MOST_TASKS PROGRAM [ARGUMENTS...]

   It writes a byte to CHANNEL when the sandbox stands, and waits for one. Once the program and all that it
   started are gone, which SIGTERM hastens, it writes the wait status, CPU microseconds and peak KiB. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "the sandbox needs x86-64 or AArch64"
#endif

#define NOBODY 65534
#define FIRST_NEW_CALL 424 /* from here on: io_uring, clone3, the new mount calls, and the x32 interface */
#define REQUIRE(call) ((call) < 0 ? (perror(#call), _exit(127)) : (void)0)
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error)
#define REFUSE_IF(test, value, error) BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1), REFUSE(error)
#define REFUSE_CALL(name) REFUSE_IF(BPF_JEQ, SYS_##name, ENOSYS)

/* These calls would take memory or disk that no limit counts. */
static struct sock_filter rules[] = {
    LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0), REFUSE(ENOSYS),
    LOAD(nr), REFUSE_IF(BPF_JGE, FIRST_NEW_CALL, ENOSYS),
    REFUSE_IF(BPF_JEQ, SYS_fallocate, EOPNOTSUPP), /* which linkers are ready for */
    REFUSE_CALL(memfd_create), REFUSE_CALL(shmget), REFUSE_CALL(msgget), REFUSE_CALL(semget),
    /* So would a file system that it mounts in namespaces of its own. */
    REFUSE_CALL(unshare),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 4),
    LOAD(args[0]), REFUSE_IF(BPF_JSET, CLONE_NEWUSER, EPERM), LOAD(nr),
    /* The user's keyring comes along into every namespace. */
    REFUSE_CALL(keyctl), REFUSE_CALL(add_key), REFUSE_CALL(request_key),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
};

static void confine(rlim_t most_tasks) {
    if (!getuid()) { /* No cap on processes binds root. A namespace gives this nobody a count of its own. */
        REQUIRE(syscall(SYS_setgroups, 0, NULL));
        REQUIRE(setgid(NOBODY));
        REQUIRE(setuid(NOBODY));
        REQUIRE(unshare(CLONE_NEWUSER));
    }
    struct rlimit limit = {most_tasks, most_tasks};
    REQUIRE(setrlimit(RLIMIT_NPROC, &limit));
    for (int *kind = (int[]){RLIMIT_FSIZE, RLIMIT_CORE, -1}; *kind >= 0; kind++) {
        REQUIRE(getrlimit(*kind, &limit));
        limit.rlim_max = limit.rlim_cur;
        REQUIRE(setrlimit(*kind, &limit));
    }
    REQUIRE(prctl(PR_SET_DUMPABLE, 0)); /* or the program could take our descriptors and forge the report */
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules}));
}

static void end_all(int signal) { kill(-1, SIGKILL); }

int main(int count, char **words) {
    int channel = atoi(words[1]), status = 0;
    char go;
    confine(atoi(words[2]));
    for (int descriptor = 3; descriptor < 1024; descriptor++) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGTERM);
    sigprocmask(SIG_BLOCK, &held, NULL); /* until there is a program to end */
    signal(SIGTERM, end_all);
    if (write(channel, "", 1) != 1 || read(channel, &go, 1) != 1) return 127;
    /* If duipai is killed, the channel closes. The SIGKILL that it arranged does not reach a process 1. */
    REQUIRE(fcntl(channel, F_SETOWN, getpid()));
    REQUIRE(fcntl(channel, F_SETSIG, SIGTERM));
    REQUIRE(fcntl(channel, F_SETFL, O_ASYNC | O_NONBLOCK));
    if (!read(channel, &go, 1)) return 127;

    pid_t program = fork();
    REQUIRE(program);
    sigprocmask(SIG_UNBLOCK, &held, NULL);
    if (!program) {
        REQUIRE(setsid()); /* our process group reaches outside */
        REQUIRE(execvp(words[3], words + 3));
    }
    while (wait(&status) != program) {}
    do end_all(0);
    while (wait(NULL) > 0);

    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    long seconds = used.ru_utime.tv_sec + used.ru_stime.tv_sec;
    long report[] = {status, seconds * 1000000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec, used.ru_maxrss};
    return write(channel, report, sizeof report) != sizeof report;
}
