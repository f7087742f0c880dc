#include "fixture.h"
#include "output/write.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct tare_write_options json = {.format = TARE_FORMAT_JSON};
static struct tare_profile *profile;
static char folder[] = "/tmp/tare-output-XXXXXX";

static off_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void a_failed_write_leaves_the_old_file_whole(void **state)
{
    (void)state;
    assert_int_equal(tare_write_file(profile, "out", &json), 0);
    off_t size = size_of("out");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, before.rlim_max});
    int result = tare_write_file(profile, "out", &json);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(result, -EFBIG);
    assert_int_equal(size_of("out"), size);
    glob_t litter;
    assert_int_equal(glob(".tare*", 0, NULL, &litter), GLOB_NOMATCH);
    globfree(&litter);
    unlink("out");
}

static void a_full_disk_and_a_closed_pipe_are_errors(void **state)
{
    (void)state;
    assert_int_equal(tare_write_file(profile, "/dev/full", &json), -ENOSPC);
    int ends[2];
    char path[32];
    signal(SIGPIPE, SIG_DFL);
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    assert_int_equal(tare_write_file(profile, path, &json), -EPIPE);
    close(ends[1]);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGPIPE));
}

static void links_and_modes_survive(void **state)
{
    (void)state;
    struct stat status;
    assert_int_equal(symlink("target", "link"), 0);
    assert_int_equal(tare_write_file(profile, "link", &json), 0);
    assert_int_equal(chmod("target", 0640), 0);
    assert_int_equal(tare_write_file(profile, "link", &json), 0);
    assert_int_equal(lstat("link", &status), 0);
    assert_true(S_ISLNK(status.st_mode));
    assert_int_equal(stat("target", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    unlink("link");
    unlink("target");
    assert_int_equal(tare_write_check("missing/out"), -ENOENT);
    assert_int_equal(tare_write_check("."), -EISDIR);
}

static void stray_bytes_stay_valid_json(void **state)
{
    (void)state;
    struct tare_profile *odd = tare_profile_new(), *back = tare_profile_new();
    struct tare_scope *scope = tare_scope_add(odd, NULL, TARE_KIND_REGION, "a\xFF\"\n");
    tare_counter_add(odd, scope, (struct tare_identity){.key = "k\xC0"});
    tare_call_add(odd, scope)->values.values[0] = 5;
    assert_int_equal(tare_write_file(odd, "odd", &json), 0);
    assert_int_equal(tare_read_json_file(back, "odd"), 0);
    assert_string_equal(back->first_root->name, "a�\"\n");
    assert_int_equal(back->first_root->calls[0].values.values[0], 5);
    odd->incomplete = true;
    assert_int_equal(tare_write_file(odd, "odd", &json), -ENOMEM);
    unlink("odd");
    tare_profile_free(odd);
    tare_profile_free(back);
}

static int set_up(void **state)
{
    (void)state;
    profile = scope_of("command", 1, "'counters':{'cycles':{'total':5}}");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int tear_down(void **state)
{
    (void)state;
    tare_profile_free(profile);
    return rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_leaves_the_old_file_whole),
        cmocka_unit_test(a_full_disk_and_a_closed_pipe_are_errors),
        cmocka_unit_test(links_and_modes_survive),
        cmocka_unit_test(stray_bytes_stay_valid_json),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
