#include "proc/sandbox.h"

#include <errno.h>
#include <malloc.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/log.h"
#include "base/mem.h"

/* A page may take this many seconds of CPU, and one more for each megabyte. */
enum { PAGE_SECONDS = 60, MOST_MEMORY = 1024 * MIB };

static void (*blame_page)(void *context, uint64_t page);
static void *blame_context;
static volatile uint64_t current_page;
static volatile sig_atomic_t has_page, seconds_left;

static void on_crash(int number)
{
    if (has_page)
        blame_page(blame_context, current_page);
    has_page = false;
    signal(number, SIG_DFL);
    raise(number);
}

/* The timer counts CPU time, so an idle worker gets no ticks. */
static void on_tick(int number)
{
    (void)number;
    if (has_page && --seconds_left < 0)
        on_crash(SIGXCPU);
}

/* malloc() has failed. If the heap is near our own cap, the page is the cause, and aborting counts against
 * it. If it is far below, the machine is out of memory, and the usual fatal error follows. */
static void on_exhaustion(void)
{
    struct mallinfo2 heap = mallinfo2();
    if (has_page && heap.uordblks + heap.hblkhd > MOST_MEMORY / 3)
        abort();
}

void sandbox_start(void (*blame)(void *context, uint64_t page), void *context)
{
    static char stack[64 * KIB];
    blame_page = blame;
    blame_context = context;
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

void sandbox_enter(uint64_t page, uint64_t bytes)
{
    seconds_left = (sig_atomic_t)(PAGE_SECONDS + bytes / MIB);
    current_page = page;
    has_page = true;
}

void sandbox_leave(void)
{
    has_page = false;
}

void sandbox_renew(void)
{
    seconds_left = MAX(seconds_left, PAGE_SECONDS);
}
