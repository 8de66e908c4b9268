// One self-contained page: the files in page/, and the report as JSON for them to draw.
#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "formats/formats.hpp"
#include "page_files.hpp"
#include "pictures/excerpts.hpp"
#include "pictures/timeline.hpp"
#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

using PageJson = nlohmann::json;

PageJson printable_list(const std::vector<std::string>& texts) {
  PageJson list = PageJson::array();
  for (const std::string& text : texts) list.push_back(printable(text));
  return list;
}

// Thousands of rows share a few call stacks, so each is written once and named by its index.
class StackTable {
 public:
  std::size_t index_of(const stress::CallStack& stack) {
    std::string key;
    for (const stress::Frame& frame : stack) {
      key += frame.function + '\0' + frame.file + '\0' + std::to_string(frame.line) + '\0';
    }
    const auto [entry, is_new] = indexes_.emplace(key, stacks_.size());
    if (is_new) stacks_.push_back(describe(stack));
    return entry->second;
  }

  const PageJson& stacks() const { return stacks_; }

  PageJson sources() const {
    PageJson sources = PageJson::array();
    for (const auto& [path, file] : files_) {
      PageJson lines = PageJson::object();
      for (const auto& [number, text] : excerpts_of(path, file.places)) {
        lines[std::to_string(number)] = text;
      }
      sources[file.index] = {{"path", printable(nearby_path(path))}, {"lines", std::move(lines)}};
    }
    return sources;
  }

 private:
  struct File {
    std::size_t index;
    std::set<std::uint32_t> places;
  };

  PageJson describe(const stress::CallStack& stack) {
    PageJson frames = PageJson::array();
    for (const stress::Frame& frame : stack) {
      File& file = files_.emplace(frame.file, File{files_.size(), {}}).first->second;
      file.places.insert(frame.line);
      frames.push_back({{"function", printable(frame.function)},
                        {"place", printable(stress::short_location(frame))},
                        {"source", file.index},
                        {"line", frame.line}});
    }
    return frames;
  }

  std::map<std::string, std::size_t> indexes_;
  std::map<std::string, File> files_;
  PageJson stacks_ = PageJson::array();
};

PageJson page_row(const Row& row, StackTable& stacks) {
  PageJson json;
  json["kind"] = name(row.kind);
  json["lane"] = row.thread;
  json["text"] = row.text;
  if (row.mark != Mark::none) json["mark"] = name(row.mark);
  if (row.step != nullptr) json["step"] = row.step->number;
  if (row.step != nullptr && row.step->operation == "exit") json["exits"] = true;
  if (row.stack != nullptr) json["stack"] = stacks.index_of(*row.stack);
  if (row.counterpart) {
    json["counterpart"] = {{"row", row.counterpart->row}, {"caption", row.counterpart->caption}};
  }
  return json;
}

void add_timeline(PageJson& json, const Timeline& timeline, StackTable& stacks) {
  json["lanes"] = timeline.lanes;
  json["focus"] = timeline.focus;
  json["rows"] = json["spans"] = json["arrows"] = PageJson::array();
  for (const Row& row : timeline.rows) json["rows"].push_back(page_row(row, stacks));
  for (const Span& span : timeline.spans) {
    json["spans"].push_back({{"kind", name(span.kind)},
                             {"lane", span.thread},
                             {"begin", span.begin},
                             {"end", span.end},
                             {"text", span.text},
                             {"object", span.object}});
  }
  for (const Arrow& arrow : timeline.arrows) {
    json["arrows"].push_back({{"kind", name(arrow.kind)}, {"from", arrow.from}, {"to", arrow.to}});
  }
}

PageJson page_finding(const stress::Finding& finding, StackTable& stacks) {
  PageJson json = {{"id", printable(finding.id)},
                   {"invariant", printable(finding.invariant)},
                   {"sentence", printable(finding.sentence)},
                   {"variant", printable(finding.variant)},
                   {"engine", name(finding.engine)},
                   {"schedule", finding.first_schedule},
                   {"known", finding.known},
                   {"exact", finding.replays_exactly},
                   {"excusedBy", printable(finding.excused_by)},
                   {"scenario", printable_list(finding.scenario)},
                   {"faults", printable_list(finding.faults)},
                   {"output", printable_lines(finding.output)},
                   {"sanitizer", printable_lines(finding.sanitizer_report)}};
  if (finding.location) json["location"] = stacks.index_of({*finding.location});
  if (!finding.replay.empty()) {
    json["replay"] = "poolcheck replay " + shell_word(nearby_path(finding.replay));
  }
  add_timeline(json, timeline_of(finding), stacks);
  return json;
}

PageJson page_counts(const std::vector<stress::Count>& counts) {
  PageJson list = PageJson::array();
  for (const stress::Count& count : counts) {
    list.push_back({{"name", printable(count.name)}, {"schedules", count.schedules}});
  }
  return list;
}

PageJson page_coverage(const stress::Coverage& coverage) {
  PageJson engines = PageJson::array();
  for (const stress::EngineCoverage& engine : coverage.engines) {
    engines.push_back({{"name", name(engine.engine)},
                       {"schedules", engine.schedules},
                       {"scenarios", engine.scenarios},
                       {"seconds", engine.seconds},
                       {"gaveUp", printable(engine.gave_up)}});
  }
  return {{"engines", engines},
          {"invariants", page_counts(coverage.invariants)},
          {"faults", page_counts(coverage.faults)},
          {"memoryModel", printable(coverage.memory_model)},
          {"uninstrumented", printable_list(coverage.uninstrumented)}};
}

PageJson page_report(const stress::Report& report) {
  PageJson json = {{"verdict", name(report.verdict)},
                   {"reason", printable(report.reason)},
                   {"seed", std::to_string(report.seed)},  // JavaScript would round a number.
                   {"shard", {{"index", report.shard.index}, {"count", report.shard.count}}},
                   {"interrupted", report.interrupted},
                   {"coverage", page_coverage(report.coverage)},
                   {"staleBaseline", printable_list(report.stale_baseline)},
                   {"notes", printable_list(report.notes)},
                   {"findings", PageJson::array()}};
  StackTable stacks;
  for (const stress::Finding& finding : report.findings) {
    json["findings"].push_back(page_finding(finding, stacks));
  }
  json["stacks"] = stacks.stacks();
  json["sources"] = stacks.sources();
  return json;
}

// Only "<" can end a script element or change how it is parsed, and JSON has it only in strings.
std::string safe_inside_script(const PageJson& json) {
  std::string text;
  for (const char byte : json.dump()) {
    if (byte == '<') {
      text += "\\u003c";
    } else {
      text += byte;
    }
  }
  return text;
}

}  // namespace

std::string to_html(const stress::Report& report) {
  kainjow::mustache::data values;
  values.set("subject", printable(report.subject));
  values.set("verdict", std::string(name(report.verdict)));
  values.set("text", report_text(report));
  values.set("report", safe_inside_script(page_report(report)));
  values.set("style", kPageStyle);
  values.set("script", kPageScript);
  return kainjow::mustache::mustache(kPageTemplate).render(values);
}

}  // namespace poolcheck::cli
