/* A threaded matrix product. Prints the process's CPU time over it, in ns. */
#include <cblas.h>
#include <stdio.h>
#include <tare.h>
#include <time.h>

enum { SIZE = 1200 };
static double left[SIZE * SIZE], right[SIZE * SIZE], product[SIZE * SIZE];

static void multiply(void)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, left, SIZE, right,
                SIZE, 0, product, SIZE);
}

int main(void)
{
    openblas_set_num_threads(4);
    TARE_BEGIN("plain");
    multiply();
    TARE_END("plain");
    TARE_BEGIN_ALL("all");
    clock_t before = clock();
    multiply();
    clock_t after = clock();
    TARE_END_ALL("all");
    printf("%.0f\n", (double)(after - before) * 1e9 / CLOCKS_PER_SEC);
    return 0;
}
