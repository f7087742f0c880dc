/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The IR that runs the models' usual cases, and calls models.c for the rest. `line` may be NULL. */
#pragma once

#include "symbols.h"

/* `checked` is the cache line that this block used last, or 0. */
void emit_fetch(Addr address, UInt size, const struct line *line, Addr *checked);
void emit_access(IRExpr *address, UInt size, bool writes, const struct line *line);
void emit_guarded_access(IRExpr *guard, IRExpr *address, UInt size, bool writes,
                         const struct line *line);
void emit_conditional(Addr address, IRExpr *guard, bool inverted, struct line *line);
void emit_indirect(Addr address, IRExpr *target, const struct line *line);
