#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "formats/formats.hpp"
#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

void set_attribute(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = printable(value).c_str();
}

pugi::xml_node add_test_case(pugi::xml_node suite, const std::string& name) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = suite.attribute("name").value();
  set_attribute(test, "name", name);
  return test;
}

// Readers show one failure a test case, so the invariant's findings share it.
void add_invariant(pugi::xml_node suite, const stress::Count& invariant,
                   const stress::Report& report) {
  pugi::xml_node test = add_test_case(suite, invariant.name);
  std::vector<std::string> sentences;
  std::string fresh;
  std::string known;
  for (const stress::Finding& finding : report.findings) {
    if (finding.invariant != invariant.name) continue;
    (finding.known ? known : fresh) += finding_text(finding);
    if (!finding.known) sentences.push_back(finding.sentence);
  }
  if (!fresh.empty()) {
    pugi::xml_node failure = test.append_child("failure");
    set_attribute(failure, "message", join(sentences, " "));
    set_attribute(failure, "type", invariant.name);
    failure.text() = fresh.c_str();
  } else if (invariant.schedules == 0 && known.empty()) {
    set_attribute(test.append_child("skipped"), "message", "not exercised");
  }
  if (!known.empty()) test.append_child("system-out").text() = known.c_str();
}

std::vector<stress::Count> invariants_to_list(const stress::Report& report) {
  std::vector<stress::Count> invariants = report.coverage.invariants;
  for (const stress::Finding& finding : report.findings) {
    const auto is_it = [&](const stress::Count& count) { return count.name == finding.invariant; };
    if (std::none_of(invariants.begin(), invariants.end(), is_it)) {
      invariants.push_back({finding.invariant, 1});
    }
  }
  return invariants;
}

}  // namespace

std::string to_junit(const stress::Report& report) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  set_attribute(suites, "name", "poolcheck");
  set_attribute(suite, "name", report.subject);
  for (const stress::Count& invariant : invariants_to_list(report)) {
    add_invariant(suite, invariant, report);
  }
  if (report.verdict == stress::Verdict::inconclusive) {
    pugi::xml_node error = add_test_case(suite, "verdict").append_child("error");
    set_attribute(error, "message", report.reason);
    set_attribute(error, "type", "inconclusive");
  }
  suite.append_child("system-out").text() = summary_text(report).c_str();

  const auto count = [&](const char* path) { return suite.select_nodes(path).size(); };
  double seconds = 0;
  for (const stress::EngineCoverage& engine : report.coverage.engines) seconds += engine.seconds;
  for (pugi::xml_node node : {suites, suite}) {
    node.append_attribute("tests") = count("testcase");
    node.append_attribute("failures") = count("testcase/failure");
    node.append_attribute("errors") = count("testcase/error");
    set_attribute(node, "time", decimal(seconds, 3));
  }
  suite.append_attribute("skipped") = count("testcase/skipped");

  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace poolcheck::cli
