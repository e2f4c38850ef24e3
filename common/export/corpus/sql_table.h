/* sql_table - a table of an SQLite database that takes rows (row.h), and has a column for each name in them.
 * Text becomes TEXT, numbers and booleans become numbers, null is NULL, and lists and objects stay JSON. */
#pragma once

#include <sqlite3.h>

#include "base/arena.h"
#include "base/map.h"

/* Past this, a member with a new name is left out, with a warning. */
enum { SQL_TABLE_MAX_COLUMNS = 500 };

struct sql_table {
    /* Private. */
    sqlite3 *db;
    const char *name;
    sqlite3_stmt *insert;
    struct map columns; /* by the name of their member */
    struct arena arena;
    bool has_warned;
};

/* Creates it with these columns, so that they are there even if no row has them. The list ends in NULL. */
void sql_table_create(struct sql_table *table, sqlite3 *db, const char *name, const char *const *columns);

void sql_table_insert(struct sql_table *table, struct str row);
void sql_table_free(struct sql_table *table);

/* For any code that SQLite returns: an error ends the process. */
void sql_table_check(sqlite3 *db, int code);
