tare-device(3)

# NAME

tare_device_new, tare_device_add, tare_device_fold, tare_device_free - fold an
accelerator's records into a profile of its layers

# SYNOPSIS

```
#include <tare/device.h>

int tare_device_new(struct tare_device **device);
int tare_device_add(struct tare_device *device,
                    const struct tare_record *record);
int tare_device_fold(struct tare_device *device,
                     const struct tare_fold_options *options,
                     struct tare_profile **profile);
void tare_device_free(struct tare_device *device);
```

Link with *pkg-config --libs tare*.

# DESCRIPTION

A runtime adds one record for each piece of work that an engine did, in any
order. Folding gives a profile in which every cycle and byte is in exactly one
layer, or in the row "unclassified". One thread at a time may use a device.

## tare_device_new

Makes a device with no records.

## tare_device_add

Copies a record and its text. A record that is refused leaves the others as they
were. The fields of *struct tare_record* that you do not know stay zero.

_size_
	*sizeof(struct tare_record)*.

_name_
	The instruction or kernel, or NULL.

_engine_, _work_
	The engine's name, and *TARE_WORK_COMPUTE* or *TARE_WORK_TRANSFER*.

_start_, _end_
	Cycles, with 0 <= _start_ <= _end_. Cycle 0 is a real time.

_dram_read_bytes_, _dram_write_bytes_, _sram_read_bytes_, _sram_write_bytes_, _macs_
	A count that is zero in every record is taken as not counted, and is left
	out of the profile.

_sequence_
	Orders records that start together.

_layers_, _weights_, _layer_count_
	The layers that the record belongs to. Several share it by their weights, or
	evenly if _weights_ is NULL. Of each count, the first _i_ layers together
	get their exact part, rounded up: 100 cycles in three are 34, 33 and 33.

## tare_device_fold

Makes a profile of the records so far. The caller writes and frees it with the
calls of *tare-profile*(3). More records may be added afterwards, and the device
folded again. _options_ may be NULL, and zero chooses each default.

_size_
	*sizeof(struct tare_fold_options)*.

_name_
	The run's name; "device" by default.

_level_
	*TARE_LEVEL_LAYER*, *TARE_LEVEL_RECORD* or *TARE_LEVEL_ENGINE*: what gets a
	row. Engines always do.

_total_cycles_
	The length of the run as the device counted it. By default it is the span
	from the first start to the last end, and never the sum of the records.

_clock_hz_
	The clock rate. It adds bandwidths in GB/s, and real times in Perfetto.

_max_rows_
	Past this many rows of a kind (10,000), the shortest are summed as "others".

_peak_macs_, _peak_bandwidth_
	The most multiply-accumulates, and DRAM bytes, in one cycle. They give each
	layer its share of that roof, and the cycles that it could win.

## tare_device_free

Frees a device, and accepts NULL. Its profiles stay valid.

# RETURN VALUE

0 or a negative *errno* value. *tare_last_error*() gives the cause in words.

*-EINVAL*
	A record ends before its start, has a negative count, names no engine, has a
	layer with no name, or has only zero weights; _size_ is not set; an option is
	out of range; a needed argument is NULL; or there are no records to fold.

*-EOVERFLOW*
	The record would take a sum past 64 bits.

*-E2BIG*
	A struct from a newer header sets a field that this library lacks. See
	*tare-profile*(3) for structs from other releases.

*-ENOMEM*
	Memory ran out.

# EXAMPLE

```
const char *fused[] = {"conv1", "relu1"};
struct tare_record record = {
    .size = sizeof record, .name = "CONV", .engine = "mac",
    .start = 60, .end = 1060, .layers = fused, .layer_count = 2};
struct tare_device *device = NULL;
struct tare_profile *profile = NULL;

if (tare_device_new(&device) || tare_device_add(device, &record) ||
    tare_device_fold(device, NULL, &profile) ||
    tare_profile_save(profile, "layers.html", NULL))
    fprintf(stderr, "%s\\n", tare_last_error());
tare_profile_free(profile);
tare_device_free(device);
```

# SEE ALSO

*tare-report*(1), *tare-diff*(1), *tare-profile*(3)
