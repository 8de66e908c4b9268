#include "symbols/debug_info.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <gelf.h>

#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <unordered_map>
#include <vector>

#include "symbols/source_text.hpp"
#include "symbols/symbolizer.hpp"

namespace poolcheck::stress {
namespace {

// Only what is in the file itself: the standard search may go out to the network.
int find_no_debug_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                       GElf_Word, char**) {
  return -1;
}
constexpr Dwfl_Callbacks kDwflCallbacks = {nullptr, find_no_debug_file, nullptr, nullptr};

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

bool contains_address(Dwarf_Die die, Dwarf_Addr address) { return dwarf_haspc(&die, address) == 1; }

Dwarf_Word number_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

// An inlined copy refers to its function, and a definition to its declaration. Only the
// declaration sits inside its class or namespace.
Dwarf_Die declaration_of(Dwarf_Die die) {
  for (const unsigned link : {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (dwarf_formref_die(dwarf_attr(&die, link, &attribute), &target) != nullptr) die = target;
  }
  return die;
}

// Appends the inlined calls that hold the address, outermost first.
void descend_to(Dwarf_Addr address, Dwarf_Die scope, std::vector<Dwarf_Die>& calls) {
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) return;
    if (!contains_address(child, address)) return;
    if (tag == DW_TAG_inlined_subroutine) calls.push_back(child);
    descend_to(address, child, calls);
  });
}

std::string absolute_source(Dwarf_Die unit, const char* file) {
  if (file == nullptr) return "";
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

Frame place_of_address(Dwarf_Die unit, Dwarf_Addr address) {
  Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
  int number = 0;
  dwarf_lineno(line, &number);
  return {"", absolute_source(unit, dwarf_linesrc(line, nullptr, nullptr)),
          static_cast<std::uint32_t>(number)};
}

// The arguments name the entry's attributes.
Frame place_in(Dwarf_Die unit, Dwarf_Die die, unsigned file, unsigned line) {
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  const char* name = dwarf_filesrc(files, number_attribute(die, file), nullptr, nullptr);
  return {"", absolute_source(unit, name), static_cast<std::uint32_t>(number_attribute(die, line))};
}

std::string own_name(Dwarf_Die die) {
  const char* given = dwarf_diename(&die);
  return given != nullptr ? plain_function_name(given) : "";
}

bool is_unnamed_class(Dwarf_Die die) {
  const int tag = dwarf_tag(&die);
  return (tag == DW_TAG_class_type || tag == DW_TAG_structure_type) && own_name(die).empty();
}

// The instances of one template are no overloads: they share their line.
bool is_overloaded(Dwarf_Die function, Dwarf_Die scope) {
  const std::string name = own_name(function);
  const Dwarf_Word line = number_attribute(function, DW_AT_decl_line);
  bool found = false;
  for_each_child(scope, [&](Dwarf_Die other) {
    if (dwarf_tag(&other) != DW_TAG_subprogram || !dwarf_hasattr(&other, DW_AT_name)) return;
    const Dwarf_Word its_line = number_attribute(other, DW_AT_decl_line);
    found = found || (its_line != line && its_line != 0 &&
                      !dwarf_hasattr(&other, DW_AT_artificial) && own_name(other) == name);
  });
  return found;
}

}  // namespace

class DebugInfo::Reader {
 public:
  explicit Reader(const std::string& path) : path_(path) {
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  CallStack frames_at(Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias));) {
      if (!contains_address(*unit, address - bias)) continue;
      CallStack frames = frames_in_unit(*unit, address - bias);
      if (!frames.empty()) return frames;
    }
    return {Frame{symbol_at(address), path_, 0}};
  }

  std::set<std::string> source_files() {
    std::set<std::string> sources;
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias));) {
      Dwarf_Files* files = nullptr;
      std::size_t count = 0;
      dwarf_getsrcfiles(unit, &files, &count);
      for (std::size_t index = 0; index < count; ++index) {
        sources.insert(absolute_source(*unit, dwarf_filesrc(files, index, nullptr, nullptr)));
      }
    }
    return sources;
  }

  std::string_view read_only_data() const {
    GElf_Addr bias = 0;
    Elf* elf = dwfl_module_getelf(module_, &bias);
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0) return {};
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
      GElf_Shdr header{};
      gelf_getshdr(section, &header);
      const char* name = elf_strptr(elf, names, header.sh_name);
      if (name == nullptr || std::string_view(name) != ".rodata") continue;
      const Elf_Data* data = elf_getdata(section, nullptr);
      if (data != nullptr) return {static_cast<const char*>(data->d_buf), data->d_size};
    }
    return {};
  }

 private:
  CallStack frames_in_unit(Dwarf_Die unit, Dwarf_Addr address) {
    std::vector<Dwarf_Die>& functions = functions_[dwarf_dieoffset(&unit)];
    if (functions.empty()) index(unit, functions);

    std::vector<Dwarf_Die> calls;
    for (const Dwarf_Die& function : functions) {
      if (!contains_address(function, address)) continue;
      calls.push_back(function);
      descend_to(address, function, calls);
      break;
    }
    CallStack frames;
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
      frames.push_back(frames.empty()
                           ? place_of_address(unit, address)
                           : place_in(unit, *(call - 1), DW_AT_call_file, DW_AT_call_line));
      frames.back().function = qualified_name(*call);
      if (is_users(frames.back())) frames.back().heading = heading_of(unit, declaration_of(*call));
    }
    return frames;
  }

  // libdw's own scope search misses functions inside functions, which is where lambdas are.
  void index(Dwarf_Die scope, std::vector<Dwarf_Die>& functions) {
    for_each_child(scope, [&](Dwarf_Die child) {
      switch (dwarf_tag(&child)) {
        case DW_TAG_subprogram:
          if (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges)) {
            functions.push_back(child);
          }
          [[fallthrough]];
        case DW_TAG_namespace:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
        case DW_TAG_lexical_block:
          parents_.emplace(dwarf_dieoffset(&child), scope);
          index(child, functions);
          break;
        default: break;
      }
    });
  }

  // Built from the scopes, not from the mangled name, so that g++ and clang agree on it.
  std::string qualified_name(Dwarf_Die die, int depth = 0) {
    constexpr int kMaxScopes = 32;
    die = declaration_of(die);
    const auto parent = parents_.find(dwarf_dieoffset(&die));
    if (parent == parents_.end() || depth == kMaxScopes) return "";
    std::string outer = qualified_name(parent->second, depth + 1);

    std::string own = is_unnamed_class(die) ? "lambda" : own_name(die);
    if (own.empty() || (own == "operator()" && outer.ends_with("lambda"))) return outer;
    return outer.empty() ? own : outer + "::" + own;
  }

  const std::string& heading_of(Dwarf_Die unit, Dwarf_Die function) {
    const auto [entry, is_new] = headings_.try_emplace(dwarf_dieoffset(&function));
    const auto parent = parents_.find(entry->first);
    if (!is_new || parent == parents_.end()) return entry->second;
    const bool is_lambda = is_unnamed_class(parent->second);
    if (is_lambda || is_overloaded(function, parent->second)) {
      const Frame place =
          place_in(unit, is_lambda ? parent->second : function, DW_AT_decl_file, DW_AT_decl_line);
      entry->second = code_on_line(place.file, place.line, is_lambda);
    }
    return entry->second;
  }

  std::string symbol_at(Dwarf_Addr address) {
    GElf_Sym symbol{};
    GElf_Off offset = 0;
    const char* mangled =
        dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
    if (mangled == nullptr || offset >= symbol.st_size) return "";
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        std::string_view(mangled).starts_with("_Z")
            ? abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr)
            : nullptr,
        std::free);
    return plain_function_name(demangled ? demangled.get() : mangled);
  }

  std::string path_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{dwfl_begin(&kDwflCallbacks), dwfl_end};
  Dwfl_Module* module_ = nullptr;  // Null if the file is unreadable, which libdw's calls accept.
  std::unordered_map<Dwarf_Off, std::vector<Dwarf_Die>> functions_;  // With code, by unit.
  std::unordered_map<Dwarf_Off, Dwarf_Die> parents_;
  std::unordered_map<Dwarf_Off, std::string> headings_;
};

DebugInfo::DebugInfo(const std::string& path) : reader_(std::make_unique<Reader>(path)) {}
DebugInfo::~DebugInfo() = default;

CallStack DebugInfo::frames_at(std::uint64_t address) { return reader_->frames_at(address); }

std::string_view DebugInfo::read_only_data() const { return reader_->read_only_data(); }
std::set<std::string> DebugInfo::source_files() const { return reader_->source_files(); }

std::string plain_function_name(std::string_view demangled) {
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at < demangled.size(); ++at) {
    const char c = demangled[at];
    if (depth == 0 && (name == "operator" || name.ends_with("::operator")) && c != '_' &&
        std::isalnum(static_cast<unsigned char>(c)) == 0) {
      const std::string_view rest = demangled.substr(at);
      return name.append(rest.starts_with("()") ? "()" : rest.substr(0, rest.find('(')));
    }
    if (c == '<' || c == '(' || c == '[') {
      ++depth;
    } else if (c == '>' || c == ')' || c == ']') {
      --depth;
    } else if (depth == 0 && c == ' ') {
      if (at > 0 && demangled[at - 1] == ')') break;  // What follows is `const` or the like.
      name.clear();                                   // What came before was the return type.
    } else if (depth == 0 && (c != ':' || !name.empty())) {
      name += c;
    }
  }
  return name;
}

}  // namespace poolcheck::stress
