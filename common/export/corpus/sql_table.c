#include "export/corpus/sql_table.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/progress.h"
#include "export/corpus/row.h"

struct column {
    int number; /* from 1 */
};

void sql_table_check(sqlite3 *db, int code)
{
    if (code != SQLITE_OK && code != SQLITE_DONE)
        log_fatal("cannot write the database: %s; %s", sqlite3_errmsg(db),
                  code == SQLITE_FULL ? "free some space and run the same command again"
                                      : "send the result somewhere else");
}

/* Takes over `sql`, which is from sqlite3_mprintf(). */
static void execute(sqlite3 *db, char *sql)
{
    sql_table_check(db, sqlite3_exec(db, mem_check(sql), NULL, NULL, NULL));
    sqlite3_free(sql);
}

static bool has_column(const struct sql_table *table, const char *name)
{
    return sqlite3_table_column_metadata(table->db, NULL, table->name, name, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

/* SQL ignores case, so "Title" beside "title" becomes "Title_". */
static void add_column(struct sql_table *table, const char *member)
{
    struct buf name = {0};
    for (buf_add(&name, str_of(member)); has_column(table, buf_cstr(&name));)
        buf_add_char(&name, '_');
    execute(table->db, sqlite3_mprintf(table->columns.count ? "ALTER TABLE %s ADD COLUMN \"%w\""
                                                            : "CREATE TABLE %s(\"%w\")",
                                       table->name, name.ptr));
    buf_free(&name);
    struct column *column = arena_alloc(&table->arena, sizeof *column);
    column->number = (int)table->columns.count + 1;
    map_put(&table->columns, arena_copy(&table->arena, str_of(member)), column);
    sqlite3_finalize(table->insert);
    table->insert = NULL;
}

void sql_table_create(struct sql_table *table, sqlite3 *db, const char *name, const char *const *columns)
{
    *table = (struct sql_table){.db = db, .name = name};
    for (; *columns; columns++)
        add_column(table, *columns);
}

static void add_new_columns(struct sql_table *table, struct str row)
{
    for (struct row_member member; row_next(&row, &member);) {
        if (map_get(&table->columns, str_of(member.name)))
            continue;
        if (table->columns.count < SQL_TABLE_MAX_COLUMNS) {
            add_column(table, member.name);
        } else if (!table->has_warned) {
            progress_clear();
            log_warn("the table %s has %d columns, so %.100s and any further fields are left out of it",
                     table->name, SQL_TABLE_MAX_COLUMNS, member.name);
            table->has_warned = true;
        }
    }
}

static void prepare_insert(struct sql_table *table)
{
    struct buf sql = {0};
    buf_printf(&sql, "INSERT INTO %s VALUES(?", table->name);
    for (size_t i = 1; i < table->columns.count; i++)
        buf_add(&sql, STR(",?"));
    buf_add_char(&sql, ')');
    sql_table_check(table->db, sqlite3_prepare_v2(table->db, sql.ptr, (int)sql.len, &table->insert, NULL));
    buf_free(&sql);
}

static int bind(sqlite3_stmt *statement, int number, const struct row_member *member)
{
    struct str value = member->value;
    if (member->kind == ROW_TEXT || value.ptr[0] == '[' || value.ptr[0] == '{')
        return sqlite3_bind_text64(statement, number, value.ptr, value.len, SQLITE_STATIC, SQLITE_UTF8);
    if (str_equal(value, STR("null")))
        return SQLITE_OK;
    if (str_equal(value, STR("true")) || str_equal(value, STR("false")))
        return sqlite3_bind_int(statement, number, value.ptr[0] == 't');
    char text[64], *end;
    long long integer = strtoll(str_copy_to(text, sizeof text, value), &end, 10);
    return *end ? sqlite3_bind_double(statement, number, strtod(text, NULL))
                : sqlite3_bind_int64(statement, number, integer);
}

void sql_table_insert(struct sql_table *table, struct str row)
{
    add_new_columns(table, row);
    if (!table->insert)
        prepare_insert(table);
    for (struct row_member member; row_next(&row, &member);) {
        const struct column *column = map_get(&table->columns, str_of(member.name));
        if (column)
            sql_table_check(table->db, bind(table->insert, column->number, &member));
    }
    sql_table_check(table->db, sqlite3_step(table->insert));
    sqlite3_reset(table->insert);
    sqlite3_clear_bindings(table->insert);
}

void sql_table_free(struct sql_table *table)
{
    sqlite3_finalize(table->insert);
    map_free(&table->columns);
    arena_free(&table->arena);
}
