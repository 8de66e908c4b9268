#include "fibers/call_patches.hpp"

#include <sys/mman.h>

#include <array>
#include <cstring>
#include <string_view>

#include "core/debugger.hpp"
#include "core/kernel.hpp"
#include "core/mapped.hpp"
#include "core/modules.hpp"

namespace poolcheck::scheduler {
namespace {

using namespace std::string_view_literals;

struct ErasedCall {
  char* code;
  std::size_t size;
  std::array<char, 6> original;
};
constinit ReservedVector<ErasedCall, 1 << 24> erased_calls;
// A call that cannot be erased comes back every time, so it must be cheap to refuse.
constinit std::array<Site, 256> refused_sites{};
constinit std::array<std::uintptr_t, 256> writable_pages{};  // Some of them.

// What the 32-bit displacement that ends at `end` points to.
const char* displaced(const char* end) {
  std::int32_t displacement = 0;
  std::memcpy(&displacement, end - sizeof displacement, sizeof displacement);
  return end + displacement;
}

bool slot_holds(const char* slot, void* callee) {
  return std::memcmp(slot, &callee, sizeof callee) == 0;
}

bool is_stub_for(const char* stub, void* callee) {
  for (const std::string_view jump :
       {"\xff\x25"sv, "\xf3\x0f\x1e\xfa\xff\x25"sv, "\xf3\x0f\x1e\xfa\xf2\xff\x25"sv}) {
    if (std::string_view(stub, jump.size()) == jump)
      return slot_holds(displaced(stub + jump.size() + 4), callee);
  }
  return false;
}

// A tail call leaves the return address of some other call, so the target has to be checked.
std::string_view no_op_for_call(const char* end, void* callee) {
  if (std::string_view(end - 6, 2) == "\xff\x15" && slot_holds(displaced(end), callee)) {
    return "\x66\x0f\x1f\x44\x00\x00"sv;
  }
  const bool is_near_call =
      end[-5] == '\xe8' && is_program_code(reinterpret_cast<Site>(displaced(end)));
  return is_near_call && is_stub_for(displaced(end), callee) ? "\x0f\x1f\x44\x00\x00"sv : ""sv;
}

}  // namespace

bool make_code_writable(const char* code, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  const std::uintptr_t page = address & ~(kPageSize - 1);
  std::uintptr_t& known = writable_pages[page / kPageSize % writable_pages.size()];
  if (known == page && address + size <= page + kPageSize) return true;
  if (kernel(SYS_mprotect, page, address + size - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return false;
  }
  known = page;
  return true;
}

[[gnu::noinline]] void erase_call(Site site, void* callee, Patch patch) {
  Site& refused = refused_sites[site % refused_sites.size()];
  if (refused == site || is_debugging || !run.past_checkpoint) return;
  auto* end = reinterpret_cast<char*>(site);
  const std::string_view no_op = is_program_code(site) ? no_op_for_call(end, callee) : "";
  char* code = end - no_op.size();
  if (no_op.empty() || erased_calls.full() || !make_code_writable(code, no_op.size())) {
    refused = site;
    return;
  }
  if (patch == Patch::until_undone) {
    ErasedCall& erased = erased_calls.grow();
    erased = {code, no_op.size(), {}};
    std::memcpy(erased.original.data(), code, no_op.size());
  }
  no_op.copy(code, no_op.size());
}

void restore_erased_calls() {
  for (const ErasedCall& erased : erased_calls)
    std::memcpy(erased.code, erased.original.data(), erased.size);
  erased_calls.clear();
}

}  // namespace poolcheck::scheduler
