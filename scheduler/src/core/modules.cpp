#include "core/modules.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <tuple>

#include "core/kernel.hpp"
#include "core/mapped.hpp"
#include "core/random.hpp"
#include "poolcheck/scheduler/host.hpp"

namespace poolcheck::scheduler {
namespace {

struct KnownModule {
  Module module;
  std::uint64_t name_hash;
  bool is_runtime;
};

constinit ReservedVector<KnownModule, std::tuple_size_v<decltype(Trace::modules)>> known_modules;

bool is_runtime_library(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"libc.so", "libm.so", "libstdc++.so", "libc++",
                                              "libgcc_s.so", "ld-linux", "libtsan.so",
                                              "libpoolcheck_"},
      [&](std::string_view prefix) { return name.starts_with(prefix); });
}

int add_module(dl_phdr_info* info, std::size_t /*size*/, void* /*data*/) {
  if (known_modules.full()) return 1;
  KnownModule& known = known_modules.grow();
  known = {};
  Module& module = known.module;
  module.begin = UINTPTR_MAX;
  module.bias = info->dlpi_addr;
  for (const auto& header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (header.p_type != PT_LOAD) continue;
    module.begin = std::min(module.begin, module.bias + header.p_vaddr);
    module.end = std::max(module.end, module.bias + header.p_vaddr + header.p_memsz);
  }
  const std::string_view path = info->dlpi_name;
  if (path.empty()) {
    kernel(SYS_readlink, "/proc/self/exe", module.path.data(), module.path.size() - 1);
  } else {
    path.copy(module.path.data(), module.path.size() - 1);
  }
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const char letter : name) known.name_hash = mix(known.name_hash, letter);
  known.is_runtime = is_runtime_library(name);
  return 0;
}

const KnownModule* module_of(std::uintptr_t address) {
  for (const KnownModule& known : known_modules) {
    if (address >= known.module.begin && address < known.module.end) return &known;
  }
  return nullptr;
}

}  // namespace

void refresh_modules() {
  known_modules.clear();
  dl_iterate_phdr(add_module, nullptr);
}

std::uint64_t portable_address(std::uintptr_t address) {
  const KnownModule* known = module_of(address);
  return known == nullptr ? 0 : mix(known->name_hash, address - known->module.bias);
}

bool is_program_code(std::uintptr_t address) {
  const KnownModule* known = module_of(address);
  return known != nullptr && !known->is_runtime;
}

bool is_in_executable(std::uintptr_t address) {
  return module_of(address) == known_modules.begin();
}

void list_modules(Trace& trace) {
  trace.module_count = 0;
  for (const KnownModule& known : known_modules) trace.modules[trace.module_count++] = known.module;
}

}  // namespace poolcheck::scheduler
