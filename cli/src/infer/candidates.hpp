// Which class is the pool, and the expressions that might make it, feed it and stop it.
#pragma once

#include <string>
#include <vector>

#include "infer/header.hpp"
#include "infer/vocabulary.hpp"
#include "poolcheck/cli/trial.hpp"

namespace poolcheck::cli {

// Source text in which `pool` is the pool, `setup` a poolcheck::Setup, `timeout` a duration, and
// kTaskMark stands for the task.
struct Candidate {
  enum class Kind : std::uint8_t { making, submit, member };

  Kind kind = Kind::member;
  Role role = Role::none;
  std::string name;
  std::string text;    // A making's is the constructor's arguments.
  std::string helper;  // A function that `text` calls.
  bool sets_workers = false;
  bool sets_capacity = false;
  trial::Form form = trial::Form::task;  // The first to try.
  trial::Returns expected_result = trial::Returns::nothing;
  Place place;
};

inline constexpr std::string_view kTaskMark = "@";
inline constexpr std::string_view kRunPointerTask = "poolcheck::Task::run";

struct Candidates {
  std::string type;      // With its scope and template arguments.
  std::string preamble;  // Declarations that `type` needs.
  Class pool;
  std::vector<Candidate> all;  // The likeliest of each kind first. Its index is each one's number.
  Words unknown_members;       // Public, not const, and with no role that we know.
};

// `class_name` may be empty. Throws InputError if no class, or more than one, looks like the pool.
Candidates find_candidates(const Header& header, const std::string& class_name);

// `text` with `task` in place of the mark.
std::string with_task(std::string text, const std::string& task);

}  // namespace poolcheck::cli
