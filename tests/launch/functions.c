/* Functions with known counts and no probes, for --region: stat_functions MODE [NUMBER]. */
#include <tare.h>

#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang-format off */
#define FUNCTION(name, code) \
    void name(long); \
    __asm__(".pushsection .text\n.globl " #name "\n.type " #name ", %function\n" #name ": " code "\n.popsection");
#if defined(__aarch64__)
FUNCTION(stepped, "mov x9, #100\n1: subs x9, x9, #1\n b.ne 1b\n ret")      /* 202 instructions */
FUNCTION(emulated, "adr x10, .\n mov x9, #50\n1: subs x9, x9, #1\n b.ne 1b\n ret") /* 103 */
FUNCTION(loop_first, "subs x0, x0, #1\n b.ne loop_first\n ret")            /* 2n + 1 */
FUNCTION(tail_call, "b stepped")                                           /* 203 */
FUNCTION(recursive, "stp x29, x30, [sp, #-16]!\n subs x0, x0, #1\n b.eq 1f\n bl recursive\n"
                    "1: ldp x29, x30, [sp], #16\n ret")                    /* 6n - 1 */
#elif defined(__x86_64__)
FUNCTION(stepped, "mov $100, %ecx\n1: dec %ecx\n jnz 1b\n ret")
FUNCTION(emulated, "push %rbx\n pop %rbx\n ret")
FUNCTION(loop_first, "dec %rdi\n jnz loop_first\n ret")
FUNCTION(tail_call, "jmp stepped")
FUNCTION(recursive, "push %rbx\n dec %rdi\n jz 1f\n call recursive\n1: pop %rbx\n ret")
#endif
/* clang-format on */

#define PROBED __attribute__((noinline, used, no_sanitize("address", "thread")))

static long number;
static jmp_buf back;

void touch(volatile char *pages, long count), jumps_out(long leaves);

PROBED void touch(volatile char *pages, long count)
{
    for (long size = getpagesize(); count > 0; count--, pages += size)
        *pages = 1;
}

PROBED void jumps_out(long leaves)
{
    if (leaves)
        longjmp(back, 1);
}

/* Ten calls of `touch`, with NUMBER faults each, and of `stepped`. */
static void *work(void *unused)
{
    for (int call = 0; call < 10; call++) {
        size_t size = (size_t)(number * getpagesize());
        char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(pages, size, MADV_NOHUGEPAGE);
        touch(pages, number);
        stepped(0);
    }
    return unused;
}

/* That work in the main thread, two more and a child. */
static void family(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    work(NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0)
        _exit(work(NULL) != NULL);
    wait(NULL);
}

static void shapes(void)
{
    for (int call = 0; call < 10; call++) {
        stepped(0);
        emulated(0);
        tail_call(0);
        recursive(number);
    }
}

static void loops(void)
{
    for (int call = 0; call < 10; call++)
        loop_first(number);
}

static void jumps(void)
{
    for (volatile long call = 0; call < 10; call++)
        if (!setjmp(back))
            jumps_out(call % 2);
}

static void often(void)
{
    for (long call = 0; call < number; call++)
        emulated(0);
}

static unsigned long (*volatile checksum)(unsigned long, const void *, unsigned);

static void *await_library(void *unused)
{
    while (!checksum)
        continue;
    for (long call = 0; call < number; call++)
        checksum(1, "some text", 9);
    return unused;
}

/* NUMBER calls of zlib's adler32 here, and in a thread that ran before zlib was loaded. */
static void plugin(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, await_library, NULL);
    stepped(0);
    usleep(20000);
    void *library = dlopen("libz.so.1", RTLD_NOW);
    if (!library)
        errx(1, "%s", dlerror());
    *(void *volatile *)&checksum = dlsym(library, "adler32");
    await_library(NULL);
    pthread_join(thread, NULL);
}

/* The same calls of zlib, counted by tare's own probes: the call itself is inside the region. */
static void deflates(void)
{
    static unsigned char text[20000], packed[30000];
    int (*compress)(unsigned char *, unsigned long *, const unsigned char *, unsigned long);
    *(void **)&compress = dlsym(dlopen("libz.so.1", RTLD_NOW), "compress");
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (unsigned char)(i * i / 97 % 23);
    for (int call = 0; call < 9; call++) {
        unsigned long size = sizeof packed;
        TARE_BEGIN("by hand");
        compress(packed, &size, text, sizeof text);
        TARE_END("by hand");
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"family", family}, {"shapes", shapes}, {"loops", loops},      {"jumps", jumps},
                 {"often", often},   {"plugin", plugin}, {"deflates", deflates}};
    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    errx(2, "usage: stat_functions MODE [NUMBER]");
}
