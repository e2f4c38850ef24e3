/* screen - a report on standard output: printed once, or watched as it changes.
 *
 * On a terminal, lines are cut at its edge and have colour unless NO_COLOR is set. Control characters never
 * get through, so any text may be drawn. */
#pragma once

#include "base/buf.h"

enum ink { INK_PLAIN, INK_BOLD, INK_FAINT, INK_RED, INK_GREEN, INK_YELLOW, INK_BLUE, INK_MAGENTA };

enum { SCREEN_USUAL_COLUMNS = 80, SCREEN_ENDLESS = 1 << 30 };

struct screen {
    struct buf text;   /* JSON is written straight into it */
    int columns, rows; /* or SCREEN_ENDLESS */
    int column, row;   /* where the next character goes */
    bool colour;
};

struct screen_report {
    /* Draws the report. Returns false if it is final, as when the crawl has ended. */
    bool (*draw)(struct screen *screen, void *context);
    void *context;
    bool watch;
    bool is_json;
};

/* Whether it is a terminal that can redraw a line. */
bool screen_is_terminal(int fd);

/* Watching on a terminal takes the whole window until q, Ctrl-C or a signal. Otherwise, and for JSON, it
 * prints the report each second until it is final. */
void screen_show(struct screen_report report);

/* Adds to the current line. */
void screen_add(struct screen *screen, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);

/* The same with word wrap. Further lines are indented to the column where the text began. */
void screen_add_wrapped(struct screen *screen, enum ink ink, const char *text);

void screen_end_line(struct screen *screen);

/* The number of columns to lay text out in. */
static inline int screen_width(const struct screen *screen)
{
    return screen->columns == SCREEN_ENDLESS ? SCREEN_USUAL_COLUMNS : screen->columns;
}

static inline int screen_rows_left(const struct screen *screen)
{
    return screen->rows - screen->row;
}
