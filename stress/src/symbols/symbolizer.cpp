#include "symbols/symbolizer.hpp"

#include <algorithm>
#include <span>

#include "symbols/libraries.hpp"

namespace poolcheck::stress {
namespace {

std::span<const scheduler::Module> modules_of(const scheduler::Trace& trace) {
  return std::span(trace.modules)
      .first(std::min<std::size_t>(trace.module_count, trace.modules.size()));
}

// Calls `visit(file, address in the file)` for each address outside the runtime's libraries.
template <typename Visit>
void for_each_place(const scheduler::Trace& trace, const scheduler::Stack& stack, Visit visit) {
  const auto modules = modules_of(trace);
  for (std::size_t depth = 0; depth < stack.depth && depth < stack.addresses.size(); ++depth) {
    const std::uintptr_t address = stack.addresses[depth];
    // ThreadSanitizer gives an address once for each function that is inlined there.
    if (depth > 0 && address == stack.addresses[depth - 1]) continue;
    const auto module = std::ranges::find_if(modules, [&](const scheduler::Module& candidate) {
      return candidate.begin <= address && address < candidate.end;
    });
    if (module == modules.end() || is_runtime_library(module->path.data())) continue;
    visit(module->path.data(), address - module->bias);
  }
}

}  // namespace

bool is_users(const Frame& frame) {
  const auto in_file = [&](auto part) { return frame.file.find(part) != std::string::npos; };
  // Some pools put themselves in namespace std. Where there is a line, the file tells them apart.
  const bool is_placed_in_std = frame.line != 0 && frame.function.starts_with("std::") &&
                                !frame.function.starts_with("std::_");
  const auto in_name = [&](auto prefix) {
    return !is_placed_in_std && frame.function.starts_with(prefix);
  };
  return std::ranges::none_of(kForeignFiles, in_file) &&
         std::ranges::none_of(kForeignNames, in_name);
}

const Symbolizer::Place& Symbolizer::place_at(const std::string& path, std::uintptr_t address) {
  File& file = files_.try_emplace(path, path).first->second;
  const auto [entry, is_new] = file.places.try_emplace(address);
  if (is_new) {
    CallStack& frames = entry->second.user_frames = file.debug_info.frames_at(address);
    entry->second.calls_adapter = std::ranges::any_of(frames, [](const Frame& frame) {
      return frame.file.find(kAdapterGlue) != std::string::npos;
    });
    // In the program itself, code without lines is start-up code or a runtime that was linked in.
    const bool is_library = path.find(".so", path.rfind('/') + 1) != std::string::npos;
    std::erase_if(frames, [&](const Frame& frame) {
      return !is_users(frame) || (frame.file == path && !is_library);
    });
  }
  return entry->second;
}

CallStack Symbolizer::user_frames(const scheduler::Trace& trace, const scheduler::Stack& stack) {
  CallStack frames;
  for_each_place(trace, stack, [&](const std::string& path, std::uintptr_t address) {
    const CallStack& found = place_at(path, address).user_frames;
    frames.insert(frames.end(), found.begin(), found.end());
  });
  return frames;
}

CallStack Symbolizer::frames_of_call(const scheduler::Trace& trace, const scheduler::Stack& stack) {
  CallStack frames;
  bool is_in_call = true;
  for_each_place(trace, stack, [&](const std::string& path, std::uintptr_t address) {
    if (!is_in_call) return;
    const Place& place = place_at(path, address);
    frames.insert(frames.end(), place.user_frames.begin(), place.user_frames.end());
    is_in_call = !place.calls_adapter;
  });
  return frames;
}

bool Symbolizer::is_inside(const scheduler::Trace& trace, const scheduler::Stack& stack,
                           std::string_view prefix) {
  bool found = false;
  for_each_place(trace, stack, [&](const std::string& path, std::uintptr_t address) {
    for (const Frame& frame :
         files_.try_emplace(path, path).first->second.debug_info.frames_at(address)) {
      found = found || frame.function.starts_with(prefix);
    }
  });
  return found;
}

bool Symbolizer::is_constant_word(const scheduler::Trace& trace, std::string_view word) {
  return std::ranges::any_of(modules_of(trace), [&](const scheduler::Module& module) {
    const std::string path = module.path.data();
    if (is_runtime_library(path)) return false;
    File& file = files_.try_emplace(path, path).first->second;
    if (!file.vocabulary) file.vocabulary.emplace(file.debug_info);
    return file.vocabulary->has(word);
  });
}

}  // namespace poolcheck::stress
