tare-layout(1)

# NAME

tare-layout - tell changed code from moved code, and find cache conflicts

# SYNOPSIS

*tare layout* [_options_] _elf_ [_elf_]

# DESCRIPTION

Given two builds, first tells the functions whose code changed from those that
only moved, ignoring what the linker decides, and raises *code-changed*.

Then raises *cache-conflict* where hot functions take turns in a loop that needs
more ways than a set of the instruction cache has. It shows the sets of each,
suggests an order or padding that parts them, and says whether the conflict
appeared or vanished.

The files must be linked and not stripped, and built for little-endian x86,
arm64, 32-bit Arm, Thumb or RISC-V. They are read, never run.

A conflict is a prediction from addresses, loops and calls. Where a way of the
cache is larger than a page, address randomisation and physical indexing weaken
it.

# OPTIONS

*--icache* _size_,_ways_,_line_
	The cache, in bytes. _size_ may end in K or M. The line size and the number of
	sets must be powers of two. The default is 32K,8,64.

*--hot* _functions_
	Symbols, C++ names with or without scope and parameters, or patterns with \*,
	with commas between. A path that ends in .json or holds a slash is a profile
	from *tare stat --simulate --functions*, whose functions with at least 0.1% of
	the program's own instructions are hot. May be repeated.

	Without it, two builds are needed, and tare guesses: the functions whose code
	changed, their callees, and those in the deepest loops that main leads to.

*--format* _format_
	*text*, *markdown*, *csv*, *json* or *html*, for stdout.

*-o*, *--export* _file_
	Also write _file_, in the format that its extension names. May be repeated.

*-v*, *--verbose*
	Show all the tables, rows and advice. See *tare*(1).

*--color* _when_
	*auto*, *always* or *never*.

*--strict*
	Exit 1 if the only build, or the second, has a conflict.

*-h*, *--help*
	Show a summary of the options.

# EXIT STATUS

0 on success, 1 for a conflict under *--strict*, 2 for bad usage or input.

141, with no message, if the reader of stdout left early.

# EXAMPLES

Why did a small edit change the cycles on a soft core?

	tare layout --icache 4096,1,32 before.elf after.elf

Let a simulated run say what is hot:

	tare stat --simulate --functions -o hot.json -- ./app++
tare layout --hot hot.json ./app

# SEE ALSO

*tare*(1), *tare-stat*(1), *tare-compare*(1), *tare-diff*(1)
