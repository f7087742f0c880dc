/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The IR that notes a block's accesses and branches for the models. `line` may be NULL. */
#pragma once

#include "symbols.h"

/* After any helper that lets the models catch up. */
void trace_begin_block(void);
/* What was noted so far has happened. */
void trace_commit(void);

void trace_fetch(Addr address, UInt size, const struct line *line);
void trace_access(IRExpr *address, UInt size, enum tare_cost kind, const struct line *line);
/* This one also counts the access. */
void trace_guarded_access(IRExpr *guard, IRExpr *address, UInt size, enum tare_cost kind,
                          const struct line *line);

/* Before a branch's exit, with its outcome if it leaves there; and after the exit. */
void trace_conditional(Addr address, bool taken, const struct line *line);
void trace_stayed(void);
void trace_indirect(Addr address, IRExpr *target, const struct line *line);
