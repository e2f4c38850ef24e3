#include "proc/sandbox.h"

#include <errno.h>
#include <malloc.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>

/* A page may take this many seconds of CPU, and one more for each megabyte. */
enum { PAGE_SECONDS = 60, MOST_MEMORY = 1024 * MIB, NO_SLOT = -1 };

static struct daemon *worker;
static volatile sig_atomic_t current_slot = NO_SLOT, seconds_left;

static void on_crash(int number)
{
    if (current_slot != NO_SLOT)
        ring_blame(worker->ring, worker->type, (uint32_t)current_slot);
    current_slot = NO_SLOT;
    signal(number, SIG_DFL);
    raise(number);
}

/* The timer counts CPU time, so an idle worker gets no ticks. */
static void on_tick(int number)
{
    (void)number;
    if (current_slot != NO_SLOT && --seconds_left < 0)
        on_crash(SIGXCPU);
}

/* malloc() has failed. If the heap is near our own cap, the page is the cause, and aborting counts against
 * it. If it is far below, the machine is out of memory, and the usual fatal error follows. */
static void on_exhaustion(void)
{
    struct mallinfo2 heap = mallinfo2();
    if (current_slot != NO_SLOT && heap.uordblks + heap.hblkhd > MOST_MEMORY / 3)
        abort();
}

void sandbox_start(struct daemon *daemon)
{
    static char stack[64 * KIB];
    worker = daemon;
    mem_on_exhaustion(on_exhaustion);
    struct rlimit memory;
    if (!SANITIZED && getrlimit(RLIMIT_DATA, &memory) == 0) {
        memory.rlim_cur = MIN(memory.rlim_cur, MOST_MEMORY);
        setrlimit(RLIMIT_DATA, &memory);
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    }
    for (const int *number = (const int[]){SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, 0}; *number;
         number++)
        sigaction(*number, &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{1, 0}, {1, 0}}, NULL);
}

void sandbox_lock_down(void)
{
    /* io_uring can open sockets too, and the last three would let a worker use the spider's sockets or
     * memory. */
    static const int refused[] = {
        SCMP_SYS(socket),         SCMP_SYS(socketpair),  SCMP_SYS(connect),
        SCMP_SYS(bind),           SCMP_SYS(execve),      SCMP_SYS(execveat),
        SCMP_SYS(io_uring_setup), SCMP_SYS(pidfd_getfd), SCMP_SYS(process_vm_writev),
        SCMP_SYS(ptrace),
    };
    scmp_filter_ctx filter = mem_check(seccomp_init(SCMP_ACT_ALLOW));
    int code = 0;
    /* LeakSanitizer stops the process with ptrace. */
    for (size_t i = 0; i < COUNT_OF(refused) - SANITIZED && !code; i++)
        code = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused[i], 0);
    if (!code)
        code = seccomp_load(filter);
    if (code)
        log_event("this worker keeps the network and exec, since seccomp is not available: %s",
                  strerror(-code));
    seccomp_release(filter);
}

void sandbox_enter(uint32_t slot, uint64_t bytes)
{
    seconds_left = (sig_atomic_t)(PAGE_SECONDS + bytes / MIB);
    current_slot = (sig_atomic_t)slot;
}

void sandbox_leave(void)
{
    current_slot = NO_SLOT;
}
