#!/bin/bash
# Bad records are refused with their file, line and cause.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

# edited SED_SCRIPT PATTERN
edited() {
  sed "$1" npu.csv >bad.csv
  refused bad.csv "bad.csv:$2"
}
edited 's/150,950/950,150/' '3: the record ends at 150, before its start at 950'
edited 's/150,950/950,150/; s/$/\r/; 1s/^/A title\r\n\r\n/' '5: the record ends'
edited 's/150,950/950,150/; 2s/LOAD/"two\nlines"/' '4: the record ends'
edited 's/,7200,/,9223372036854775808,/' '4: dram_read_bytes is 9223372036854775808, which overflows'
edited 's/,7200,/,9223372036854775807,/' '4: the sum of dram-read-bytes overflows'
edited 's/,7200,/,-1,/' '4: dram_read_bytes is negative'
edited 's/,7200,/,7.2,/' '4: dram_read_bytes is "7.2", not a whole number'
edited 's/,7200,/,7.000,/' '4: .*may be thousands'
edited 's/,7200,/,7,200,/' '4: the row has more than the header.s 7 fields'
edited 's/,7200,.*//' '4: the row has 4 of the header.s 7 fields, and no dram_read_bytes'
edited 's/,400,1300/,,1300/' '4: start_cycles is empty'
edited 's/^MATMUL/"MATMUL/' '5: a quote is out of place or never closed'
edited '1s/end_cycles/finish/' '1: the header has no column end_cycles'
edited '1s/layers/net/' '1: the header has no column layers'
read_as_json bad.csv --level engine
edited '1s/name/start/' '1: the header has the column start_cycles twice'
edited '1s/$/,weights/; 2s/$/,1|2/' '2: the weights number 2 and the layers 3'
edited '1s/$/,weights/; 2s/$/,0|0|0/' '2: all the weights are zero'
edited '1s/$/,kind/; 2s/$/,idle/' '2: kind is "idle"'
edited '1s/$/,total_cycles/; 2s/$/,2000/; 3s/$/,3000/' '3: total_cycles is 3000 here and 2000 above'
edited '2,7d' ' there are no records'
