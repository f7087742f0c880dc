/* The instructions that the model answers. rdpmc faults by itself. The first byte of each cpuid,
 * and of each copy of tare_spin()'s loop, becomes one that does. */
#include "rig.h"

#include <cpuid.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { HLT = 0xf4, ESCAPE = 0x0f, CPUID = 0xa2, RDPMC = 0x33, RDPMC_ROUNDS = 100, LOOP_SIZE = 5 };

/* dec REGISTER; jnz back */
static bool is_loop(const unsigned char *code)
{
    return code[1] == 0xff && (code[2] & 0xf8) == 0xc8 && code[3] == 0x75 && code[4] == 0xfb;
}

static void answer_loop(greg_t *registers, const unsigned char *code)
{
    static const int in_order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX,
                                   REG_RSP, REG_RBP, REG_RSI, REG_RDI};
    greg_t *rounds = &registers[in_order[code[2] & 7]];
    work((uint64_t)*rounds, USER);
    *rounds = 0;
}

/* A counter that is not this task's holds what it last did, which is no use to anyone. */
static void answer_rdpmc(greg_t *registers)
{
    uint64_t value = 0x123456789a;
    work(RDPMC_ROUNDS, USER);
    rig_lock();
    struct task *task = task_of(0);
    FOR_EACH (copy, task->copies, task->copy_count)
        FOR_EACH (member, copy->group->members, copy->group->member_count) {
            const struct event *event = *member;
            if (event->tid == task->tid && event->owner == getpid() && event->page &&
                event->page->index == (uint32_t)registers[REG_RCX] + 1)
                value = event->hundredths / 100 - event->count_at_start - INT32_MAX;
        }
    rig->rdpmcs++;
    rig_unlock();
    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = (greg_t)(value >> 32 & (rig->quirks & NO_WIDTH ? UINT32_MAX : UINT16_MAX));
}

/* A machine without a maker is not an x86, and has nothing to say. */
static void answer_cpuid(greg_t *registers)
{
    unsigned leaf = (unsigned)registers[REG_RAX], words[4] = {0};
    if (*rig->maker)
        __cpuid_count(leaf, (unsigned)registers[REG_RCX], words[0], words[1], words[2], words[3]);
    if (leaf == 0) {
        memcpy(&words[1], rig->maker, 4);
        memcpy(&words[3], rig->maker + 4, 4);
        memcpy(&words[2], rig->maker + 8, 4);
    } else if (leaf == 1) {
        words[0] = rig->signature;
        words[2] = (words[2] & INT32_MAX) | (rig->quirks & HYPERVISOR ? 1U << 31 : 0);
    } else if (leaf >= 0x80000002 && leaf <= 0x80000004) {
        memcpy(words, rig->brand + (leaf - 0x80000002) * sizeof words, sizeof words);
    }
    registers[REG_RAX] = words[0];
    registers[REG_RBX] = words[1];
    registers[REG_RCX] = words[2];
    registers[REG_RDX] = words[3];
}

/* AddressSanitizer takes over sigaction(), and is not ready when this library starts. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);
static struct sigaction before;

static void answer(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    bool ours = info->si_code == SI_KERNEL;
    if (ours && code[0] == HLT && is_loop(code)) {
        answer_loop(registers, code);
        registers[REG_RIP] += LOOP_SIZE;
    } else if (ours && code[0] == HLT && code[1] == CPUID) {
        answer_cpuid(registers);
        registers[REG_RIP] += 2;
    } else if (ours && code[0] == HLT) {
        registers[REG_RIP]++;
    } else if (ours && code[0] == ESCAPE && code[1] == RDPMC) {
        answer_rdpmc(registers);
        registers[REG_RIP] += 2;
    } else {
        __sigaction(number, &before, NULL);
    }
}

void cpu_trap_idly(void)
{
    __asm__ volatile("hlt");
}

static void mark(unsigned char *code)
{
    REAL(SYS_mprotect, (uintptr_t)code & -4096UL, 1, PROT_READ | PROT_WRITE | PROT_EXEC);
    *code = HLT;
}

static int mark_cpuids(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct stat file = {0};
    REAL(SYS_stat, *object->dlpi_name ? object->dlpi_name : "/proc/self/exe", &file);
    FOR_EACH (site, rig->cpuids, rig->cpuid_count)
        if (site->device == file.st_dev && site->inode == file.st_ino)
            mark((unsigned char *)(object->dlpi_addr + site->address));
    return 0;
}

static int mark_loops(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    FOR_EACH (segment, object->dlpi_phdr, object->dlpi_phnum) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        unsigned char *code = (unsigned char *)(object->dlpi_addr + segment->p_vaddr);
        for (unsigned char *last = code + segment->p_filesz - LOOP_SIZE; code < last; code++)
            if (*code == 0x48 && is_loop(code))
                mark(code);
    }
    return 1; /* the program comes first, and its libraries have no such loop */
}

void cpu_mark_cpuids(void)
{
    dl_iterate_phdr(mark_cpuids, NULL);
}

void cpu_take_over(void)
{
    __sigaction(SIGSEGV,
                &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_NODEFER},
                &before);
    dl_iterate_phdr(mark_loops, NULL);
    cpu_mark_cpuids();
}
