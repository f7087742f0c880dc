/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine of `tare stat --simulate`: a tool on Valgrind's core. README.md has its outline. */
#include "environment.h"
#include "instrument.h"
#include "maps.h"
#include "marks.h"
#include "models.h"
#include "probes.h"
#include "random.h"
#include "stream.h"
#include "threads.h"
#include "turns.h"

static bool is_fault(UWord signal)
{
    return signal == VKI_SIGSEGV || signal == VKI_SIGBUS;
}

/* A handler that asks for the fault's context may mean to go on from there. */
static bool handles_faults(const UWord *arguments)
{
    const vki_sigaction_toK_t *action = (const void *)arguments[1];
    return is_fault(arguments[0]) &&
           VG_(am_is_valid_for_client)(arguments[1], sizeof *action, VKI_PROT_READ) &&
           action->sa_flags & VKI_SA_SIGINFO;
}

static void before_syscall(ThreadId id, UInt number, UWord *arguments, UInt count)
{
    (void)id, (void)count;
    turns_before_syscall(number, arguments);
    maps_before_syscall(number, arguments);
    if (number == __NR_execve || number == __NR_execveat) {
        threads_write();
        stream_notice(TARE_NOTICE_EXEC);
    } else if (number == __NR_rt_sigaction && handles_faults(arguments)) {
        instrument_for_faults();
    }
}

static void after_syscall(ThreadId id, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)id, (void)count;
    if (!sr_isError(result)) {
        random_after_syscall(number, arguments, sr_Res(result));
        maps_after_syscall(number, arguments, sr_Res(result));
    } else if (number == __NR_execve || number == __NR_execveat) {
        stream_notice(TARE_NOTICE_EXEC_FAILED);
    }
}

static void before_signal(ThreadId id, Int signal, Bool other_stack)
{
    models_catch_up();
    if (is_fault(signal))
        instrument_for_faults();
    threads_interrupt(id, other_stack);
}

static void after_signal(ThreadId id, Int signal)
{
    (void)signal;
    threads_resume(id);
}

static void before_running(ThreadId id, ULong blocks)
{
    (void)blocks;
    threads_switch(id);
}

static void after_running(ThreadId id, ULong blocks)
{
    (void)id, (void)blocks;
    models_catch_up();
}

static void before_thread(ThreadId parent, ThreadId child)
{
    (void)child;
    if (parent != VG_INVALID_THREADID)
        turns_expect_thread();
}

static void after_thread(ThreadId id)
{
    threads_end(id);
    turns_thread_ends(id);
}

static void after_fork_in_parent(ThreadId id)
{
    (void)id;
    stream_notice(TARE_NOTICE_FORK);
    random_forked(false);
}

static void after_fork_in_child(ThreadId id)
{
    stream_open(true);
    probes_write_rehearsals();
    threads_forked(id);
    random_forked(true);
}

/* Valgrind's table of mappings has a fixed size. It says so only on the program's stderr. */
REPLACE(void, vgModuleLocal_am_barf_toolow, const HChar *what)
{
    stream_notice(TARE_NOTICE_TOO_MANY_MAPPINGS);
    __real_vgModuleLocal_am_barf_toolow(what);
}

static void start(void)
{
    if (!settings.folder) {
        settings_usage();
        VG_(exit)(1);
    }
    stream_open(false);
    models_start();
    threads_start();
    random_start();
}

static void finish(Int status)
{
    (void)status;
    threads_end_all();
    threads_write();
    stream_notice(TARE_NOTICE_EXIT);
}

static void introduce(void)
{
    VG_(details_name)("tare");
    VG_(details_version)(TARE_VERSION);
    VG_(details_description)("exact counts of instructions, misses and branches");
    VG_(details_copyright_author)("Free software under the GNU GPL, version 2 or later.");
    VG_(details_bug_reports_to)("the tare project");
    VG_(details_avg_translation_sizeB)(400);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(settings_take, settings_usage, settings_usage);
    VG_(needs_client_requests)(probes_request);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    VG_(track_start_client_code)(before_running);
    VG_(track_stop_client_code)(after_running);
    VG_(track_pre_thread_ll_create)(before_thread);
    VG_(track_pre_thread_ll_exit)(after_thread);
    VG_(track_pre_deliver_signal)(before_signal);
    VG_(track_post_deliver_signal)(after_signal);
    VG_(track_die_mem_munmap)(marks_unmapped);
    VG_(atfork)(NULL, after_fork_in_parent, after_fork_in_child);
    instrument_configure();
    environment_clean();
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
