/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes this program's records to a mapped file, which outlasts a crash or an exec. */
#pragma once

#include "costs.h"

/* Also in a forked child, which leaves its parent's. */
void stream_open(bool forked);

/* Equal texts have the same number. */
UInt text_number(const HChar *text);

/* `costs` may be NULL, and otherwise has the size that costs_size() gives. */
void stream_write(enum tare_record_kind kind, const ULong *numbers, SizeT count,
                  const ULong *costs);
#define STREAM_WRITE(kind, costs, ...) \
    stream_write(kind, (const ULong[]){__VA_ARGS__}, COUNT_OF(((ULong[]){__VA_ARGS__})), costs)

void stream_notice(enum tare_notice notice);
/* The same, but only the first time. */
void stream_notice_once(enum tare_notice notice);
