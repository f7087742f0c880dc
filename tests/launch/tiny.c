/* A static program without libc: a few pages, no system call but exit, and on arm64 exactly
 * 2,000,005 instructions. */
#if defined(__aarch64__)
__asm__(".globl _start\n_start: movz x9, #0x4240\n movk x9, #0xf, lsl 16\n"
        "1: subs x9, x9, #1\n b.ne 1b\n mov x0, #0\n mov x8, #93\n svc 0");
#else
__asm__(".globl _start\n_start: xor %edi, %edi\n mov $60, %eax\n syscall");
#endif
