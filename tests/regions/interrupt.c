/* An interrupt while tare reads a thread's CPU time takes nothing from the open call. */
#include "linux/kernel.h"
#include "linux/reader/timer.h"
#include "machine.h"
#include "unit.h"

#include <stdlib.h>
#include <tare.h>
#include <tare/profile.h>

enum { INTERRUPT_NS = 500000 };

static bool interrupts;

static ssize_t read_event(int fd, void *buffer, size_t size)
{
    ssize_t length = read(fd, buffer, size);
    int64_t end = tare_clock_ns(CLOCK_MONOTONIC) + (interrupts ? INTERRUPT_NS : 0);
    interrupts = false;
    while (tare_clock_ns(CLOCK_MONOTONIC) < end) {
    }
    return length;
}

static void cpu_time_stays_above_zero(void **state)
{
    (void)state;
    if (!machine_counts(MACHINE_USER))
        skip();
    tare_kernel.read = read_event;
    for (int call = 0; call < 20; call++) {
        TARE_BEGIN("nap");
        usleep(100);
        interrupts = call % 2;
        TARE_END("nap");
    }
    struct tare_profile *profile;
    double least;
    assert_int_equal(tare_profile_fetch(&profile), 0);
    assert_int_equal(tare_profile_value(profile, "nap", "task-clock", "min", &least, NULL), 0);
    assert_true(least > -INTERRUPT_NS / 2.0);
    tare_profile_free(profile);
}

int main(void)
{
    setenv("TARE_OUTPUT", "/dev/null", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(cpu_time_stays_above_zero)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
