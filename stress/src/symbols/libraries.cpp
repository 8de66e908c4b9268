#include "symbols/libraries.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "poolcheck/stress/descriptor.hpp"

namespace poolcheck::stress {
namespace {

struct Linkage {
  bool is_library = false;
  bool instrumented = false;
  bool synchronises = false;
  bool has_fence = false;
};

// Instrumentation turns every fence that it knows into a call, so none of these is left.
bool has_fence_instruction(const Elf_Data* code) {
  using namespace std::string_view_literals;
  constexpr auto kFences = words("\x0f\xae\xf0"sv,              // mfence
                                 "\xf0\x83\x0c\x24\x00"sv,      // lock orl $0, (%rsp)
                                 "\xf0\x48\x83\x0c\x24\x00"sv,  // lock orq $0, (%rsp)
                                 "\xf0\x83\x04\x24\x00"sv,      // lock addl $0, (%rsp)
                                 "\xf0\x83\x44\x24\xfc\x00"sv,  // lock addl $0, -4(%rsp)
                                 "\xf0\xf6\x54\x24"sv);         // lock notb N(%rsp)
  if (code == nullptr || code->d_buf == nullptr) return false;
  const std::string_view bytes(static_cast<const char*>(code->d_buf), code->d_size);
  return std::ranges::any_of(kFences, [&](auto fence) { return bytes.find(fence) != bytes.npos; });
}

Linkage linkage_of(const char* path) {
  elf_version(EV_CURRENT);
  const Descriptor file(::open(path, O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  Linkage linkage;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section));) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if ((header.sh_flags & SHF_EXECINSTR) != 0)
      linkage.has_fence |= has_fence_instruction(elf_getdata(section, nullptr));
    if (header.sh_type != SHT_DYNSYM) continue;
    linkage.is_library = true;
    Elf_Data* symbols = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
      const char* text = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      const std::string_view name = text != nullptr ? text : "";
      // Defined, not imported, where clang has linked its sanitizer into the program.
      linkage.instrumented |= name == "__tsan_init";
      linkage.synchronises |=
          symbol.st_shndx == SHN_UNDEF && (name == "pthread_create" || name == "syscall" ||
                                           name.starts_with("_ZNSt6thread15_M_start_thread"));
    }
  }
  return linkage;
}

}  // namespace

bool is_runtime_library(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(kRuntimeLibraries,
                             [&](auto prefix) { return file.starts_with(prefix); });
}

LibrarySurvey survey_libraries(const scheduler::Trace& trace) {
  LibrarySurvey survey;
  for (std::uint32_t index = 0; index < trace.module_count; ++index) {
    const char* path = trace.modules[index].path.data();
    if (is_runtime_library(path)) continue;
    const Linkage linkage = linkage_of(path);
    survey.has_unseen_fence |= linkage.instrumented && linkage.has_fence;
    if (!linkage.is_library || linkage.instrumented) continue;
    survey.uninstrumented.push_back(std::filesystem::path(path).filename());
    if (linkage.synchronises) survey.synchronising.push_back(survey.uninstrumented.back());
  }
  return survey;
}

}  // namespace poolcheck::stress
