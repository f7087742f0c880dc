/* Rank n sleeps for n + 1 tenths of a second. */
#include <mpi.h>
#include <tare.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    TARE_BEGIN("step");
    usleep((unsigned)(rank + 1) * 100000);
    TARE_END("step");
    return MPI_Finalize();
}
