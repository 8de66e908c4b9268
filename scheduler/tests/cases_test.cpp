// Runs each case in a copy of this program that the scheduler controls.
#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>
#include <string>
#include <utility>

#include "case.hpp"
#include "poolcheck/scheduler/host.hpp"

namespace poolcheck::scheduler::test {
namespace {

const Case* first_case = nullptr;
// The `tsan` engine starts a process for each schedule, so it gets few, and may miss rare outcomes.
bool engine_is_slow = false;

std::set<std::string> split_outcomes(const std::string& list) {
  std::set<std::string> outcomes;
  std::istringstream stream(list);
  for (std::string outcome; std::getline(stream >> std::ws, outcome, ',');)
    outcomes.insert(outcome);
  return outcomes;
}

std::string outcomes_of(const Case& tested) {
  const std::string command = std::string(kControlVariable) + "=1 " + kOptionsVariable + "='" +
                              tested.options + (engine_is_slow ? " at-most=5" : "") + "' exec '" +
                              std::filesystem::read_symlink("/proc/self/exe").string() + "' " +
                              tested.name + " 2>&1";
  std::string output;
  FILE* pipe = popen(command.c_str(), "r");
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  pclose(pipe);
  const std::string label = "\noutcomes: ";
  const std::size_t at = output.rfind(label);
  return at == std::string::npos ? output : output.substr(at + label.size());
}

class CaseTest : public testing::Test {
 public:
  explicit CaseTest(const Case& tested) : tested_(tested) {}
  void TestBody() override {
    if (!engine_is_slow) {
      EXPECT_EQ(outcomes_of(tested_), tested_.outcomes);
      return;
    }
    if (std::string(tested_.options).find("fibers-only") != std::string::npos) GTEST_SKIP();
    const std::set<std::string> seen = split_outcomes(outcomes_of(tested_));
    EXPECT_FALSE(seen.empty());
    for (const std::string& outcome : seen) {
      EXPECT_TRUE(split_outcomes(tested_.outcomes).contains(outcome)) << outcome;
    }
  }

 private:
  const Case& tested_;
};

}  // namespace

Case::Case(const char* case_name, const char* case_outcomes, const char* case_options,
           int (*case_body)())
    : name(case_name),
      outcomes(case_outcomes),
      options(case_options),
      body(case_body),
      next(std::exchange(first_case, this)) {}

}  // namespace poolcheck::scheduler::test

int main(int count, char** arguments) {
  using namespace poolcheck::scheduler::test;
  const bool controlled = std::getenv(poolcheck::scheduler::kControlVariable) != nullptr;
  for (const Case* each = first_case; each != nullptr; each = each->next) {
    if (controlled) {
      if (each->name == std::string_view(arguments[1])) return each->body();
      continue;
    }
    testing::RegisterTest("Scheduler", each->name, nullptr, nullptr, __FILE__, __LINE__,
                          [each]() -> testing::Test* { return new CaseTest(*each); });
  }
  testing::InitGoogleTest(&count, arguments);
  engine_is_slow = count > 1 && arguments[1] == std::string_view("--slow-engine");
  return RUN_ALL_TESTS();
}
