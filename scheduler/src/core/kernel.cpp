#include "core/kernel.hpp"

// Unwinders and debuggers know a signal frame by the very bytes of poolcheck_restore_rt, provided
// that no unwind table claims them or the byte before. gdb also wants "sigaction" in its name.
asm(R"(
  .pushsection .text
  .globl poolcheck_system_call, poolcheck_restore_rt, poolcheck_untrapped_end
  .hidden poolcheck_system_call, poolcheck_restore_rt, poolcheck_untrapped_end
  .type poolcheck_system_call, @function
poolcheck_system_call:
  .cfi_startproc
  movq %rdi, %rax
  movq (%rsi), %rdi
  movq 16(%rsi), %rdx
  movq 24(%rsi), %r10
  movq 32(%rsi), %r8
  movq 40(%rsi), %r9
  movq 8(%rsi), %rsi
  syscall
  ret
  .cfi_endproc
  .size poolcheck_system_call, . - poolcheck_system_call
  nop
  .type poolcheck_sigaction_return, @function
poolcheck_restore_rt:
poolcheck_sigaction_return:
  movq $15, %rax
  syscall
  .size poolcheck_sigaction_return, . - poolcheck_sigaction_return
  nop
poolcheck_untrapped_end:
  .popsection
)");
