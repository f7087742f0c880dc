/* Looks up COUNT ranges of keys in an SQLite table, with a region around each query. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <tare.h>

static void query(sqlite3 *database, long number)
{
    char text[100];
    snprintf(text, sizeof text, "SELECT sum(value) FROM items WHERE key BETWEEN %ld AND %ld",
             number % 9000, number % 9000 + number % 7);
    if (sqlite3_exec(database, text, NULL, NULL, NULL) != SQLITE_OK)
        exit(1);
}

int main(int argc, char **argv)
{
    sqlite3 *database;
    if (argc < 2 || sqlite3_open(":memory:", &database) != SQLITE_OK ||
        sqlite3_exec(database,
                     "CREATE TABLE items(key INTEGER PRIMARY KEY, value);"
                     "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 10000)"
                     "INSERT INTO items SELECT i, i * i FROM n",
                     NULL, NULL, NULL) != SQLITE_OK)
        return 1;
    long count = strtol(argv[1], NULL, 10);
    TARE_BEGIN("all");
    for (long i = 0; i < count; i++) {
        TARE_SCOPE("query");
        query(database, i);
    }
    TARE_END("all");
    return sqlite3_close(database);
}
