/* Sums COUNT ranges of keys in an SQLite table. */
#include <sqlite3.h>
#include <stdlib.h>

static const char fill[] =
    "CREATE TABLE items(key INTEGER PRIMARY KEY, value);"
    "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 10000)"
    "INSERT INTO items SELECT i, i * i FROM n";
static const char sum[] = "SELECT sum(value) FROM items WHERE key BETWEEN ?1 AND ?1 + ?1 % 7";

static void query(sqlite3_stmt *statement, long number)
{
    sqlite3_bind_int64(statement, 1, number % 9000);
    if (sqlite3_step(statement) != SQLITE_ROW)
        exit(1);
    sqlite3_reset(statement);
}

int main(int argc, char **argv)
{
    sqlite3 *database;
    sqlite3_stmt *statement;
    if (argc < 2 || sqlite3_open(":memory:", &database) != SQLITE_OK ||
        sqlite3_exec(database, fill, NULL, NULL, NULL) != SQLITE_OK ||
        sqlite3_prepare_v2(database, sum, -1, &statement, NULL) != SQLITE_OK)
        return 1;
    long count = strtol(argv[1], NULL, 10);
    for (long i = 0; i < count; i++)
        query(statement, i);
    sqlite3_finalize(statement);
    return sqlite3_close(database);
}
