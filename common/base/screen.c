#include "base/screen.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/utf8.h"

#define TAKE_WINDOW "\033[?1049h\033[?25l\033[?7l" /* the other buffer, no cursor, no wrapping */
#define GIVE_WINDOW_BACK "\033[?7h\033[?25h\033[?1049l"
#define HOME "\033[H"
#define CLEAR_LINE "\033[2K"
#define CLEAR_BELOW "\033[J"

enum { FRAME_MILLISECONDS = 250, LONGEST_PIECE = 1024 };

static struct termios usual_keyboard;
static bool has_keyboard;

static void add_within_width(struct screen *screen, struct str text)
{
    while (text.len && screen->column < screen->columns) {
        struct str character = text;
        utf8_next(&text);
        size_t before = screen->text.len;
        bool is_cut = text.len && screen->column == screen->columns - 1;
        utf8_add_printable(&screen->text, is_cut ? STR(">") : str_between(character.ptr, text.ptr));
        screen->column += screen->text.len > before;
    }
}

void screen_add(struct screen *screen, enum ink ink, const char *format, ...)
{
    static const int codes[] = {[INK_BOLD] = 1,    [INK_FAINT] = 2, [INK_RED] = 31,    [INK_GREEN] = 32,
                                [INK_YELLOW] = 33, [INK_BLUE] = 36, [INK_MAGENTA] = 35};
    if (screen_rows_left(screen) <= 0)
        return;
    char piece[LONGEST_PIECE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);

    bool inked = screen->colour && ink != INK_PLAIN;
    if (inked)
        buf_printf(&screen->text, "\033[%dm", codes[ink]);
    add_within_width(screen, str_of(piece));
    if (inked)
        buf_add(&screen->text, STR("\033[m"));
}

void screen_add_wrapped(struct screen *screen, enum ink ink, const char *text)
{
    int indent = screen->column;
    for (struct str rest = str_of(text); rest.len;) {
        struct str word = str_cut(&rest, ' ');
        if (screen->column > indent && screen->column + 1 + (int)word.len > screen_width(screen)) {
            screen_end_line(screen);
            screen_add(screen, INK_PLAIN, "%*s", indent, "");
        }
        screen_add(screen, ink, "%s%.*s", screen->column > indent ? " " : "", STR_ARG(word));
    }
}

void screen_end_line(struct screen *screen)
{
    if (screen_rows_left(screen) <= 0)
        return;
    while (str_ends(buf_str(&screen->text), STR(" ")))
        screen->text.len--;
    buf_add_char(&screen->text, '\n');
    screen->column = 0;
    screen->row++;
}

bool screen_is_terminal(int fd)
{
    return isatty(fd) && !str_equal(str_of(getenv("TERM")), STR("dumb"));
}

static struct screen blank_screen(bool whole_window)
{
    struct screen screen = {.columns = SCREEN_ENDLESS, .rows = SCREEN_ENDLESS};
    if (!screen_is_terminal(STDOUT_FILENO))
        return screen;
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || !window.ws_col || !window.ws_row)
        window = (struct winsize){.ws_row = 24, .ws_col = SCREEN_USUAL_COLUMNS};
    screen.columns = window.ws_col;
    screen.rows = whole_window ? window.ws_row - 1 : SCREEN_ENDLESS;
    screen.colour = str_of(getenv("NO_COLOR")).len == 0;
    return screen;
}

static void put(struct str bytes)
{
    if (!file_write_all(STDOUT_FILENO, bytes))
        log_fatal("cannot write to standard output: %s", strerror(errno));
}

static void take_window(void)
{
    has_keyboard = tcgetattr(STDIN_FILENO, &usual_keyboard) == 0;
    if (has_keyboard) {
        struct termios keyboard = usual_keyboard;
        keyboard.c_lflag &= ~(ICANON | ECHO);
        keyboard.c_cc[VMIN] = 1;
        keyboard.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &keyboard);
    }
    put(STR(TAKE_WINDOW));
}

static void give_window_back(void)
{
    file_write_all(STDOUT_FILENO, STR(GIVE_WINDOW_BACK));
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual_keyboard);
}

/* Leaves the terminal's alternate screen before a fatal message, which would otherwise vanish with it. */
static bool before_fatal(const char *message)
{
    (void)message;
    give_window_back();
    return true;
}

static void paint(struct screen_report report)
{
    struct screen screen = blank_screen(true);
    report.draw(&screen, report.context);
    struct buf frame = {0};
    buf_add(&frame, STR(HOME));
    for (struct str rest = buf_str(&screen.text); rest.len;) {
        struct str line = str_cut(&rest, '\n');
        buf_printf(&frame, CLEAR_LINE "%.*s\n", STR_ARG(line));
    }
    buf_printf(&frame, CLEAR_BELOW "\033[%dH%s", screen.rows + 1, has_keyboard ? "q quits" : "");
    put(buf_str(&frame));
    buf_free(&frame);
    buf_free(&screen.text);
}

/* False if the user has asked to stop watching. */
static bool await_next_frame(int signals)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {has_keyboard ? STDIN_FILENO : -1, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), FRAME_MILLISECONDS);
    char key;
    if (sources[1].revents && (read(STDIN_FILENO, &key, 1) != 1 || ascii_lower(key) == 'q'))
        return false;
    struct signalfd_siginfo caught;
    if (!sources[0].revents || read(signals, &caught, sizeof caught) < 0 || caught.ssi_signo == SIGWINCH)
        return true;
    if (caught.ssi_signo != SIGTSTP)
        return false;
    give_window_back();
    raise(SIGSTOP);
    take_window();
    return true;
}

static void watch_in_window(struct screen_report report)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    int signals = signalfd(-1, &set, SFD_CLOEXEC);
    if (signals < 0)
        log_fatal("cannot watch for signals: %s", strerror(errno));
    sigprocmask(SIG_BLOCK, &set, NULL);
    log_on_fatal(before_fatal);
    take_window();
    do
        paint(report);
    while (await_next_frame(signals));
    give_window_back();
    log_on_fatal(NULL);
    close(signals);
}

static bool print_once(struct screen_report report)
{
    struct screen screen = blank_screen(false);
    bool may_change = report.draw(&screen, report.context);
    if (report.is_json || (report.watch && may_change))
        buf_add_char(&screen.text, '\n');
    put(buf_str(&screen.text));
    buf_free(&screen.text);
    return may_change;
}

void screen_show(struct screen_report report)
{
    if (report.watch && !report.is_json && screen_is_terminal(STDOUT_FILENO))
        watch_in_window(report);
    else
        while (print_once(report) && report.watch)
            clock_sleep(SECOND);
}
