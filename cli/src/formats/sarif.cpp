#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "formats/formats.hpp"
#include "formats/repository.hpp"
#include "poolcheck/cli/story.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

using Sarif = nlohmann::ordered_json;

constexpr std::size_t kMaxFlowLocations = 500;  // GitHub keeps 1,000 for a result.

std::string percent_encoded(const std::string& path) {
  std::string uri;
  for (const unsigned char byte : path) {
    const bool is_plain =
        std::isalnum(byte) != 0 ||
        std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// SARIF reads [text](target) as a link and {0} as a placeholder (sections 3.11.5 and 3.11.6).
Sarif sarif_message(const std::string& text) {
  std::string escaped;
  for (const char byte : printable_lines(text)) {
    if (byte == '(' && escaped.ends_with(']')) escaped += ' ';
    if (byte == '{' || byte == '}') escaped += byte;
    escaped += byte;
  }
  return {{"text", escaped}};
}

Sarif sarif_location(const stress::Frame& frame) {
  const std::optional<std::string> inside = repository_path(frame.file);
  Sarif physical;
  physical["artifactLocation"] =
      inside ? Sarif{{"uri", percent_encoded(*inside)}, {"uriBaseId", "SRCROOT"}}
             : Sarif{{"uri", "file://" + percent_encoded(frame.file)}};
  if (frame.line != 0) physical["region"] = {{"startLine", frame.line}};
  Sarif location = {{"physicalLocation", physical}};
  if (!frame.function.empty()) {
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", printable(frame.function)}, {"kind", "function"}});
  }
  return location;
}

// One flow for each thread. `executionOrder` gives the interleaving.
Sarif thread_flows(const stress::Finding& finding, const std::optional<stress::Frame>& fallback) {
  std::map<stress::ThreadIndex, Sarif> by_thread;
  int order = 0;
  for (const Moment& moment : story_of(finding, kMaxFlowLocations)) {
    // GitHub refuses a location with no file.
    const stress::Frame* place = moment.place != nullptr || !fallback ? moment.place : &*fallback;
    Sarif location = place != nullptr ? sarif_location(*place) : Sarif::object();
    location["message"] = sarif_message(thread_name(finding, moment.thread) + ": " + moment.text);
    by_thread[moment.thread].push_back(
        {{"location", location},
         {"executionOrder", ++order},
         {"importance", moment.emphasis > Emphasis::event ? "essential" : "important"}});
  }
  Sarif flows = Sarif::array();
  for (const auto& [thread, locations] : by_thread) {
    flows.push_back({{"id", thread_name(finding, thread)}, {"locations", locations}});
  }
  return flows;
}

Sarif sarif_rule(const std::string& invariant) {
  return {
      {"id", printable(invariant)},
      {"shortDescription", sarif_message("The invariant " + invariant + " is violated")},
      {"fullDescription", sarif_message("poolcheck found a schedule of the code's threads that "
                                        "violates the invariant " +
                                        invariant + ".")},
      {"help", sarif_message("Run `poolcheck explain " + invariant +
                             "` for the usual cause and fix, and `poolcheck replay FILE` to "
                             "repeat the failure.")},
      {"defaultConfiguration", {{"level", "error"}}},
  };
}

Sarif sarif_result(const stress::Finding& finding, const stress::Report& report) {
  std::string text = finding.sentence;
  if (!finding.replay.empty()) {
    text += "\nReplay: poolcheck replay " + shell_word(nearby_path(finding.replay));
  }
  Sarif result = {{"ruleId", printable(finding.invariant)},
                  {"level", finding.known ? "note" : "error"},
                  {"message", sarif_message(text)},
                  {"partialFingerprints", {{"poolcheckId/v1", printable(finding.id)}}},
                  {"suppressions", Sarif::array()}};
  if (finding.known) {
    result["suppressions"].push_back({{"kind", "external"}, {"justification", "In the baseline"}});
  }
  const std::optional<stress::Frame> place = place_to_mark(finding, report);
  if (place) result["locations"].push_back(sarif_location(*place));
  if (Sarif flows = thread_flows(finding, place); !flows.empty()) {
    result["codeFlows"].push_back({{"threadFlows", std::move(flows)}});
  }
  return result;
}

}  // namespace

std::string to_sarif(const stress::Report& report) {
  Sarif rules = Sarif::array();
  Sarif results = Sarif::array();
  for (const stress::Finding& finding : report.findings) {
    const Sarif rule = sarif_rule(finding.invariant);
    const auto index = std::find(rules.begin(), rules.end(), rule) - rules.begin();
    rules[index] = rule;
    results.push_back(sarif_result(finding, report));
    results.back()["ruleIndex"] = index;
  }
  const bool decided = report.verdict != stress::Verdict::inconclusive;
  Sarif invocation = {{"executionSuccessful", decided}};
  if (!decided) {
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "error"}, {"message", sarif_message("Inconclusive: " + report.reason)}});
  }
  Sarif run;
  run["tool"]["driver"] = {{"name", "poolcheck"}, {"version", POOLCHECK_VERSION}, {"rules", rules}};
  run["originalUriBaseIds"]["SRCROOT"]["uri"] = "file://" + percent_encoded(repository_root() / "");
  run["invocations"].push_back(invocation);
  run["results"] = results;

  Sarif log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(run);
  return log.dump(2) + "\n";
}

}  // namespace poolcheck::cli
