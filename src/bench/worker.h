/* The worker's side of protocol.h. */
#pragma once

/* Answers one request on `fd`, and ends the process. */
__attribute__((noreturn)) void tare_worker_serve(int fd);
