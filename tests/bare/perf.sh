#!/usr/bin/env bash
# compat/perf.h on the core model: with CFU Playground's counters, and with mcycle alone.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board rv32 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"
exact="--icache 0 --dcache 0 --jump 0"
placed=$(place 0)

# check_pair MOST: what 1,001 pairs added to the loop, by the model's own count.
check_pair() {
  check_json truth.json ".functions | (.with_counters.cycles - .plain.cycles) / 1001 | . > 1 and round <= $1"
}

model="$exact --counters standard"
build_library sums -DTARE_BARE_COUNTERS=1
for level in -Os -O2; do
  measure_on_model sums cached.c $level -DWORK=10 "$placed"
  check_pair 30
  check '(cycles("counter 1").mean | near(23; 1)) and (cycles("counter 0").total | near(25500; 600))'
done
measure_on_model sums cached.c -O0 -DWORK=10 "$placed"
check 'scope("counter 1").count == 1000 and (cycles("counter 1").mean | near(30; 12))'

# Stores to slow memory wait for each other in the rehearsal, and less between the loop's work. So
# too much comes off, and the bounds allow for that.
model="$model --write 20" measure_on_model sums cached.c -O2 -DWORK=50 "$placed"
plain=$(jq .functions.plain.cycles truth.json)
check "cycles(\"counter 0\") | .total < 0.97 * $plain and .details.at_most >= $plain"
check 'cycles("counter 1").details.at_most >= 102000'
check_text serial.log '^counter 0 .*between [0-9]+ and [0-9]+ cycles'

measure_on_model sums long_counts.c -O2
check 'all(cycles("counter 0", "counter 1").total; near(1e10; 2000)) and (cycles("counter 3").total | near(6e9; 200))'
check 'scope("counter 5").count == 60 and cycles("counter 5").total < 60 * 200'
check '(cycles("LAYER").total | near(22000; 100)) and (cycles("region").details | .at_least <= 22050 and .at_most >= 22000)'
check 'warnings - ["probe-dominates"] == ["regions-dropped"]'

model="$exact --counters cfu"
build_library cfu -DTARE_PERF_CFU=1
measure_on_model cfu cached.c -O2 -DTARE_PERF_CFU=1 -DWORK=50 "$placed"
check_pair 8
check '(cycles("counter 1").mean | near(103; 2)) and (cycles("counter 0").total | near(105000; 3000))'

# The count of starts and the loop's word evict each other, and the bounds allow for that.
starts=$("${tools}nm" cfu/firmware.elf | awk '$3 == "tare_perf_starts_" { print "0x" $1 }')
model="--counters cfu" measure_on_model cfu cached.c -Og -DTARE_PERF_CFU=1 -DWORK=50 \
  "$(place $((starts % 4096)))"
check 'cycles("counter 0") | .total > 260000 and (.details.at_least | . > 200000 and . < 207000)'
check 'cycles("counter 1") | .total > 225000 and .details.at_least < 202000'

measure_on_model cfu long_counts.c -O2 -DTARE_PERF_CFU=1
check 'all(cycles("counter 0", "counter 1").total; near(1e10; 20000))'
check 'cycles("counter 3").status == "unavailable" and (message("counter-wrapped") | test("counter 3"))'
check 'cycles("LAYER").total | near(22000; 1100)'
check_text serial.log '^counter 3  counter-wrapped'

# Files that disagree on the counters do not link, where they would have counted nothing.
for pair in "cfu 0" "sums 1"; do
  ! build_firmware "${pair% *}" -O2 -DTARE_PERF_CFU="${pair#* }" "$programs/long_counts.c" 2>errors ||
    fail "$pair linked"
  check_text errors 'undefined reference to .tare_perf_'
done

# The manual's recipe, in a tree that builds as CFU Playground's does: the project's src over the
# common one, every source file compiled, and the options from LiteX's headers.
cmake --install "$TARE_BUILD" --prefix prefix --component firmware >/dev/null
mkdir -p project/src build/src litex/generated
echo '#error the original perf.h' >build/src/perf.h
echo '#error the original perf.cc' >build/src/perf.cc
echo 'include ../proj.mk' >project/Makefile
sed -n '/^## CFU Playground/,/^```$/p' "$TARE_SOURCE/docs/firmware.md" | sed '1,/^```sh$/d; $d' >recipe
(cd project && PREFIX=$PWD/../prefix bash -e ../recipe)
cp -a project/src/* build/src
echo '#define CONFIG_CPU_PERF_CSRS 8' >litex/generated/soc.h
echo 'int putchar(int);' >litex/stdio.h
cat >litex/generated/csr.h <<'END'
static unsigned timer[4];
static inline void timer_en_write(unsigned on) { timer[0] = on ? timer[1] : 0; }
static inline void timer_load_write(unsigned value) { timer[1] = value; }
static inline void timer_reload_write(unsigned value) { timer[2] = value; }
static inline void timer_update_value_write(unsigned on) { timer[3] = on ? timer[0] - 7 : 0; }
static inline unsigned timer_value_read(void) { return timer[3]; }
END
sed 's/^    perf_set_mcycle(0);/&\n perf_reset_litex_timer(); CHECK(perf_get_litex_timer() == 0xfffffff8);/' \
  "$programs/playground.c" | sed 's/_counter(20)/_counter(7)/g; s/start < 100 /start < 2000 /' >build/src/main.c
mapfile -t sources < <(find build/src -name '*.c' -o -name '*.cc')
read -r -a defines < <(sed -n 's/^DEFINES += /-D/p' project/Makefile)
"${tools}gcc" "${cpu_flags[@]}" -O3 -ffreestanding -Werror -Wall -Wextra -Wshadow "${defines[@]}" -DNPROFILE \
  -DUSE_LITEX_TIMER -Ibuild/src -Ilitex -I"$programs" -I"$board_folder" "${sources[@]}" cfu/board/*.o \
  "${link_flags[@]}" -lgcc -o build/firmware.elf
# shellcheck disable=SC2086
run_on_model build $model >serial.log || fail "$(cat serial.log)"
read_log serial.log
check '(cycles("counter 7").mean | near(2000; 4)) and cycles("counter 7").details.probe_pair <= 8'

use_board rv64
build_library wide -DTARE_BARE_COUNTERS=1
ICOUNT_SHIFT=10 measure wide perf_wraps.c -O2
check 'all(cycles("counter 0", "counter 1").total / 1024; near(1e7; 2000))'
check 'cycles("counter 1").details.probe_pair <= 30 * 1024'
