#include "fibers/time_stamps.hpp"

#include <sys/prctl.h>

#include <array>
#include <cstring>
#include <string_view>

#include "core/debugger.hpp"
#include "core/kernel.hpp"
#include "core/state.hpp"
#include "fibers/call_patches.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr std::uint8_t kCyclesPerNanosecond = 3;
constexpr std::int32_t kCyclesPerReading = 3000;  // So that a loop on the counter ends.

class Assembler {
 public:
  explicit Assembler(char* code) : next_(code) {}

  Assembler& bytes(std::string_view bytes) {
    next_ += bytes.copy(next_, bytes.size());
    return *this;
  }
  template <class Integer>
  Assembler& immediate(Integer value) {
    return bytes({reinterpret_cast<const char*>(&value), sizeof value});
  }
  // Relative to the end of the instruction, which has `trailing` more bytes.
  Assembler& address(const void* target, int trailing = 0) {
    return immediate(
        static_cast<std::int32_t>(static_cast<const char*>(target) - (next_ + 4 + trailing)));
  }

 private:
  char* next_;
};

using Detour = std::array<char, 64>;
constinit std::array<Detour, 64> detours{};
std::size_t detours_used = 0;

// A trap takes microseconds, and some libraries read the counter in every round of a spin.
// Compilers follow rdtsc with `shl rdx, 32`; together they leave room for a jump to their equal.
bool divert(char* code) {
  constexpr std::string_view kReadAndShift = "\x0f\x31\x48\xc1\xe2\x20";
  constexpr std::ptrdiff_t kReach = 1 << 30;
  if (std::string_view(code, kReadAndShift.size()) != kReadAndShift || is_debugging ||
      detours_used == detours.size()) {
    return false;
  }
  char* detour = detours[detours_used].data();
  if (std::abs(detour - code) > kReach || !make_code_writable(detour, sizeof(Detour)) ||
      !make_code_writable(code, kReadAndShift.size())) {
    return false;
  }
  ++detours_used;
  // clang-format off
  Assembler(detour)
      .bytes("\x48\x81\x05").address(&run.program.extra_cycles, 4).immediate(kCyclesPerReading)  // add
      .bytes("\x48\x6b\x15").address(&run.program.now, 1).immediate(kCyclesPerNanosecond)  // imul rdx
      .bytes("\x48\x03\x15").address(&run.program.extra_cycles)  // add rdx
      .bytes("\x89\xd0\x48\x31\xc2")                             // mov eax, edx; xor rdx, rax
      .bytes("\xe9").address(code + kReadAndShift.size());       // jmp
  // clang-format on
  Assembler(code).bytes("\xe9").address(detour);
  return true;
}

}  // namespace

void trap_time_stamps() { kernel(SYS_prctl, PR_SET_TSC, PR_TSC_SIGSEGV); }

bool emulate_time_stamp(greg_t* registers) {
  auto* code = reinterpret_cast<char*>(registers[REG_RIP]);
  const bool with_processor = std::memcmp(code, "\x0f\x01\xf9", 3) == 0;
  if (!with_processor && std::memcmp(code, "\x0f\x31", 2) != 0) return false;
  if (divert(code)) return true;  // It runs again, by the detour.
  run.program.extra_cycles += kCyclesPerReading;
  const std::int64_t cycles = run.program.now * kCyclesPerNanosecond + run.program.extra_cycles;
  registers[REG_RAX] = cycles & 0xffffffff;
  registers[REG_RDX] = cycles >> 32;
  if (with_processor) registers[REG_RCX] = 0;
  registers[REG_RIP] += with_processor ? 3 : 2;
  return true;
}

}  // namespace poolcheck::scheduler
