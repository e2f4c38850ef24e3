/* Commands on a terminal. */
#include <fcntl.h>
#include <pty.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/crawl.h"

enum { COLUMNS = 80, ROWS_HIGH = 16, PIECE = 4096 };

struct terminal {
    int fd;
    pid_t pid;
    struct buf shown;
};

static struct terminal start(struct test_crawl *crawl, const char *no_color, const char *const *words)
{
    const char *const *argv =
        run_join(run_join(ARGS(run_program(words[0])), words + 1), ARGS("--dir", crawl->dir));
    struct terminal terminal = {0};
    terminal.pid =
        forkpty(&terminal.fd, NULL, NULL, &(struct winsize){.ws_row = ROWS_HIGH, .ws_col = COLUMNS});
    ck_assert_int_ge(terminal.pid, 0);
    if (terminal.pid == 0) {
        setenv("TERM", "xterm", true);
        setenv("NO_COLOR", no_color, true);
        execv(argv[0], (char *const *)argv);
        _exit(127);
    }
    return terminal;
}

static bool read_more(struct terminal *terminal)
{
    ssize_t got = read(terminal->fd, buf_reserve(&terminal->shown, PIECE), PIECE);
    terminal->shown.len += MAX(got, 0);
    return got > 0;
}

/* All that it printed. The keyboard must be as it was. */
static struct str finish(struct terminal *terminal, int code)
{
    while (read_more(terminal))
        continue;
    int status;
    struct termios keyboard;
    waitpid(terminal->pid, &status, 0);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == code);
    ck_assert(tcgetattr(terminal->fd, &keyboard) == 0 && (keyboard.c_lflag & ECHO) &&
              (keyboard.c_lflag & ICANON));
    return scratch_take(&terminal->shown);
}

static void assert_fits(struct str frame)
{
    int column = 0, row = 0;
    for (size_t i = 0; i < frame.len; i++) {
        if (frame.ptr[i] == '\033')
            while (i + 1 < frame.len && !ascii_is_alpha(frame.ptr[i]))
                i++;
        else
            column = frame.ptr[i] == '\r' || frame.ptr[i] == '\n' ? 0 : column + 1;
        row += frame.ptr[i] == '\n';
        ck_assert_msg(column <= COLUMNS && row < ROWS_HIGH, "row %d, column %d", row, column);
    }
}

static const struct {
    const char *words[4], *no_color, *key;
} watchers[] = {
    {{"ringcrawl", "status", "--watch"}, "", "q"},
    {{"ringcrawl", "status", "--watch"}, "1", "\003"},
    {{"shmdump", "--watch"}, "", "\003"},
    {{"shmdump", "--watch"}, "1", "q"},
};

TEST_ROWS(watching_fits_the_window_and_gives_it_back, COUNT_OF(watchers))
{
    struct site *site = SITE({"/*", .held = true});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--parsers=8", "--slots=1024", "--slot-size=4k", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    struct terminal terminal = start(crawl, watchers[_i].no_color, watchers[_i].words);
    size_t end;
    while ((end = str_find(buf_str(&terminal.shown), STR("q quits"))) == STR_NONE)
        ck_assert(read_more(&terminal));
    struct str frame = scratch_copy(str_head(buf_str(&terminal.shown), end));
    ck_assert_int_eq(write(terminal.fd, watchers[_i].key, 1), 1);
    ck_assert(str_ends(finish(&terminal, EXIT_DONE), STR("\033[?25h\033[?1049l")));

    ASSERT_CONTAINS(frame, "SERIAL");
    assert_fits(frame);
    ck_assert_int_eq(str_find(frame, STR("\033[m")) == STR_NONE, *watchers[_i].no_color != '\0');
}

TEST(cat_keeps_control_characters_from_a_terminal)
{
    struct site *site = SITE({"/", .body = "<img src=a.png>a\033[2J\tb\xc2\x9b\a", .headers = "X: \033c\r\n"},
                             {"/a.png", .bytes = STR("\0")});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    struct terminal terminal = start(crawl, "", ARGS("ringcrawl", "cat", site_url(site, "/")));
    ASSERT_STR(finish(&terminal, EXIT_DONE), "<img src=a.png>a[2J\tb\r\n");
    terminal = start(crawl, "", ARGS("ringcrawl", "cat", "--headers", site_url(site, "/")));
    ASSERT_CONTAINS(finish(&terminal, EXIT_DONE), "X: c");
    terminal = start(crawl, "", ARGS("ringcrawl", "cat", site_url(site, "/a.png")));
    ASSERT_CONTAINS(finish(&terminal, EXIT_TROUBLE), "is not text");
}

static const struct {
    const char *words[4], *phases[4];
} upkeeps[] = {
    {{"ringcrawl", "check"}, {"checking"}},
    {{"ringcrawl", "backup", "--out=copy"}, {"copying", "checking"}},
    {{"ringcrawl", "prune", "--keep=1"}, {"counting", "removing", "sweeping", "copying"}},
    {{"ringcrawl", "forget", "--match=/a$"}, {"counting", "removing", "sweeping", "copying"}},
    {{"ringcrawl", "recrawl", "--match=/a$"}, {"choosing"}},
};

TEST_ROWS(upkeep_shows_its_progress_only_on_a_terminal, COUNT_OF(upkeeps))
{
    struct site *site = SITE({"/", .body = "<a href=a>"}, {"/a", .body = "a"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    const char *const *words = upkeeps[_i].words;
    const char *const *with_path = ARGS(words[0], words[1], "--out", scratch_path("other"));
    setenv("RINGCRAWL_NO_DELAY", "ringcrawl:progress", true);
    struct terminal terminal = start(crawl, "", strcmp(words[1], "backup") == 0 ? with_path : words);
    struct str shown = finish(&terminal, EXIT_DONE);
    for (size_t i = 0; i < COUNT_OF(upkeeps[_i].phases) && upkeeps[_i].phases[i]; i++)
        ASSERT_CONTAINS(shown, scratch_printf("\r\033[K%s: 1 of ", upkeeps[_i].phases[i]));
    ASSERT_CONTAINS(shown, " left\r\033[K");
    ASSERT_LACKS(run_expect(crawl_spawn(crawl, "ringcrawl", words + 1), EXIT_DONE)->err, "\033[K");
    unsetenv("RINGCRAWL_NO_DELAY");
}
