/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ir.h"

IRSB *ir_block;
