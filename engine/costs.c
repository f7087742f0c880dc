/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "costs.h"

struct live live = {.visible = 1};
