#include "proc/sandbox.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"

/* None of them reaches anything, even where it is allowed. */
static int try_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0);
}

static int try_connect(void)
{
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    int ends[2];
    return pipe(ends) == 0 ? connect(ends[0], &nowhere, sizeof nowhere) : 0;
}

static int try_execve(void)
{
    char name[] = "";
    return execve(name, (char *[]){name, NULL}, (char *[]){NULL});
}

static int (*const calls[])(void) = {try_socket, try_connect, try_execve};

static bool is_refused(int (*call)(void), bool locked_down)
{
    pid_t child = fork();
    if (!child) {
        if (locked_down)
            sandbox_lock_down();
        _exit(call() < 0 && errno == EPERM);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST_ROWS(a_locked_down_process_has_no_network_and_no_exec, COUNT_OF(calls))
{
    ck_assert(!is_refused(calls[_i], false));
    ck_assert(is_refused(calls[_i], true));
}
