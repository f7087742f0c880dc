/* For every board. The command line says where code and memory begin. */
ENTRY(reset)
SECTIONS
{
  . = code_origin;
  .text : { KEEP(*(.reset)) *(.text*) *(.rodata* .srodata*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  .init_array : ALIGN(8) {
    constructors_start = .;
    KEEP(*(.init_array*))
    constructors_end = .;
  }
  data_image = ALIGN(16);
  .data memory_origin : AT(data_image) {
    data_start = .;
    *(.data* .sdata*)
    data_end = ALIGN(4);
  }
  .bss (NOLOAD) : ALIGN(16) {
    bss_start = .;
    *(.bss* .sbss* COMMON)
    bss_end = ALIGN(4);
  }
  stack_top = memory_origin + 0x40000;
  /DISCARD/ : { *(.eh_frame*) }
}
