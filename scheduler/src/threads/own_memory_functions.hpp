// Included before every source of this engine. Compilers call memcpy and its kin unasked, and
// those calls would reach ThreadSanitizer, which would see races on the scheduler's own state.
// Local symbols of the same names keep them inside the object file.
#pragma once

asm(R"(
  .pushsection .text
  .local memcpy, memmove, memset
memmove:
  movq %rdi, %rax
  subq %rsi, %rax
  cmpq %rdx, %rax
  jae memcpy
  movq %rdi, %rax
  leaq -1(%rdi,%rdx), %rdi
  leaq -1(%rsi,%rdx), %rsi
  movq %rdx, %rcx
  std
  rep movsb
  cld
  ret
memcpy:
  movq %rdi, %rax
  movq %rdx, %rcx
  rep movsb
  ret
memset:
  movq %rdi, %r8
  movl %esi, %eax
  movq %rdx, %rcx
  rep stosb
  movq %r8, %rax
  ret
  .popsection
)");
