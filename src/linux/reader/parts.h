/* The reader's two halves. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tare_reader;
struct tare_disturbance;

extern const __u64 tare_reader_zero;

/* Gives up on columns, for the reason in tare_last_error(). */
void tare_reader_fail(struct tare_reader *reader, uint64_t columns);

/* Before opening descriptors to keep. All readers together keep at most half of the process's
 * limit, so that many threads cannot starve the program. False, with the error set, beyond that. */
bool tare_reader_claim(struct tare_reader *reader, int descriptors);

/* NULL, with the error set, if it fails. */
struct perf_event_mmap_page *tare_reader_map(int fd, size_t data_pages);
void tare_reader_unmap(const volatile void *inside_first_page, size_t data_pages);

int tare_hardware_open(struct tare_reader *reader);
void tare_hardware_close(struct tare_reader *reader, bool forked);
void tare_hardware_sync(struct tare_reader *reader, struct tare_disturbance *disturbance);
bool tare_hardware_poll(struct tare_reader *reader, int64_t *values);

int tare_software_open(struct tare_reader *reader);
void tare_software_close(struct tare_reader *reader, bool forked);
void tare_software_sync(struct tare_reader *reader, struct tare_disturbance *disturbance);
bool tare_software_poll(struct tare_reader *reader, int64_t *values);
bool tare_software_polls(const struct tare_reader *reader);
