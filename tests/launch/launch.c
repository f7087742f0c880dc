#include "launch/launch.h"

#include "unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

static struct tare_launch launch_of(char *const *argv)
{
    return (struct tare_launch){.argv = argv, .fds = {-1, -1, -1}};
}

static long peak_kilobytes(char *const *argv)
{
    struct tare_launch launch = launch_of(argv);
    struct tare_outcome outcome;
    struct tare_usage usage;
    assert_int_equal(tare_launch_watched(&launch, NULL, &outcome, &usage), 0);
    assert_int_equal(outcome.status, 0);
    return usage.rusage.ru_maxrss;
}

static void grow(size_t bytes)
{
    assert_ptr_not_equal(mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
                         MAP_FAILED);
}

/* First, so that the launcher too starts from a large process. */
static void peak_rss_is_the_commands_own(void **state)
{
    (void)state;
    char path[4096] = "/usr/bin/stat_tiny"; /* in the guest */
    if (getenv("TARE_BUILD"))
        snprintf(path, sizeof path, "%s/programs/stat_tiny", getenv("TARE_BUILD"));
    if (access(path, X_OK) != 0)
        skip();
    /* The kernel keeps the size in batches of 32 pages or more for each CPU. */
    long slack = 64 + 256 * sysconf(_SC_NPROCESSORS_ONLN);
    grow(64 * MEGABYTE);
    assert_in_range(peak_kilobytes((char *[]){path, NULL}), 0, slack);
    grow(64 * MEGABYTE);
    char *large[] = {"dd", "if=/dev/zero", "of=/dev/null", "bs=32M", "count=1", "status=none",
                     NULL};
    assert_in_range(peak_kilobytes(large), 32 * 1024 - slack, 40 * 1024);
    long tiny = peak_kilobytes((char *[]){path, NULL});
    print_message("a program of a few pages reads %ld KiB\n", tiny);
    assert_in_range(tiny, 0, slack);
}

static const char *output_of(struct tare_launch launch)
{
    static char text[256];
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    launch.fds[1] = ends[1];
    struct tare_outcome outcome;
    assert_int_equal(tare_launch_plain(&launch, &outcome), 0);
    close(ends[1]);
    memset(text, 0, sizeof text);
    assert_in_range(read(ends[0], text, sizeof text - 1), 1, sizeof text);
    assert_int_equal(read(ends[0], text, 1), 0); /* nobody else holds the pipe */
    close(ends[0]);
    return text;
}

static void variables_are_added_and_replaced(void **state)
{
    (void)state;
    setenv("KEPT", "1", 1);
    setenv("KEPT_NOT", "2", 1);
    struct tare_launch launch = launch_of(
        (char *[]){"sh", "-c", "tr '\\0' '\\n' </proc/$$/environ | grep -E '^(KEPT|NEW)'", NULL});
    launch.environment = (char *[]){"NEW=3", "KEPT_NOT=4", "NEW=5", NULL};
    assert_string_equal(output_of(launch), "KEPT=1\nKEPT_NOT=4\nNEW=5\n");
}

static void a_command_can_lead_its_own_group(void **state)
{
    (void)state;
    struct tare_launch launch = launch_of((char *[]){
        "sh", "-c", "read -r pid _ _ _ group _ </proc/$$/stat; echo $((pid == group))", NULL});
    assert_string_equal(output_of(launch), "0\n");
    launch.own_group = true;
    assert_string_equal(output_of(launch), "1\n");
}

static void names_are_quoted_as_a_shell_takes_them(void **state)
{
    (void)state;
    struct tare_profile *profile = tare_profile_new();
    struct tare_launch launch = launch_of((char *[]){"./a", "-n=1", "b c", "", "it's", NULL});
    assert_string_equal(tare_launch_name(profile, &launch), "./a -n=1 'b c' '' 'it'\\''s'");
    tare_profile_free(profile);
}

static void too_many_arguments_do_not_start(void **state)
{
    (void)state;
    char *huge = calloc(9, MEGABYTE);
    assert_non_null(huge);
    memset(huge, 'x', 9 * MEGABYTE - 1);
    struct tare_launch launch = launch_of((char *[]){"true", huge, NULL});
    struct tare_outcome outcome;
    assert_int_equal(tare_launch_plain(&launch, &outcome), 0);
    assert_false(outcome.started);
    assert_int_equal(outcome.status, 126);
    free(huge);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peak_rss_is_the_commands_own),
        cmocka_unit_test(variables_are_added_and_replaced),
        cmocka_unit_test(a_command_can_lead_its_own_group),
        cmocka_unit_test(names_are_quoted_as_a_shell_takes_them),
        cmocka_unit_test(too_many_arguments_do_not_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
