/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind's core: its tool interface, and the few internals that the engine also uses. The core is
 * linked in, so these are settled when the engine is built. */
#pragma once

#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_debuginfo.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vkiscnums.h>

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

extern UWord *VG_(client_auxv);
extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);
Int VG_(safe_fd)(Int fd);
SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
                       RegWord);
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int fd, Off64T at);
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);
Int VG_(DebugInfo_syms_howmany)(const DebugInfo *object);
void VG_(DebugInfo_syms_getidx)(const DebugInfo *object, Int index, Addr *address, UInt *size,
                                const HChar **name, const HChar ***aliases, Bool *is_text,
                                Bool *is_ifunc, Bool *is_global);

/* The linker sends the core's calls of `name` here. cmake/parts/simulate.cmake lists them. */
#define REPLACE(type, name, ...)     \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

/* Gives -errno on failure. */
static inline Word system_call(UWord number, UWord a, UWord b, UWord c, UWord d)
{
    SysRes result = VG_(do_syscall)(number, a, b, c, d, 0, 0, 0, 0);
    return sr_isError(result) ? -(Word)sr_Err(result) : (Word)sr_Res(result);
}
