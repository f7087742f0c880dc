/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libtare's probes and requests, and the hiding of its functions. */
#pragma once

#include "core.h"

/* For instrumented code. The second gives the address to return to, and the third the true one. */
void probes_read(const UWord *site);
Addr probes_hide(Addr return_address, Addr landing);
Addr probes_land(void);

/* Takes off what the running thread has counted in a hidden function so far. */
void probes_rewind(void);
/* Tells the models whether the running thread is in tare's code. */
void probes_set_visibility(void);

Bool probes_request(ThreadId id, UWord *words, UWord *result);
/* For a new stream. */
void probes_write_rehearsals(void);
