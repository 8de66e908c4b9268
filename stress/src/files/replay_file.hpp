// docs/file-formats.md describes the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "poolcheck/properties/invariant.hpp"
#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/scheduler/schedule.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::stress {

// So that the file stays within kMaxFileBytes. Past these, a replay searches.
inline constexpr std::size_t kMaxSavedDecisions = 1'500'000;

struct Recording {
  ReplayHeader header;
  properties::Invariant invariant{};
  properties::InvariantSet checked;  // By the search that found it.
  std::uint64_t first_schedule = 0;
  std::optional<properties::Scenario> scenario;  // For a pool.
  scheduler::Rules rules;
  std::uint32_t races_to_skip = 0;
  std::vector<scheduler::Decision> decisions;
};

// `folder` is where the file is, or will be. Decoding throws InputError, with the cause.
std::string encode_recording(const Recording& recording, const std::filesystem::path& folder);
Recording decode_recording(std::string_view text, const std::filesystem::path& folder);

void write_recording(const std::filesystem::path& file, const Recording& recording);
Recording read_recording(const std::filesystem::path& file);

}  // namespace poolcheck::stress
