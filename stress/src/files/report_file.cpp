#include "poolcheck/stress/report_file.hpp"

#include <map>

#include "files/document.hpp"

namespace poolcheck::stress {

void fields(auto& io, Frame& frame) {
  io("function", frame.function);
  io("file", frame.file);
  io("line", frame.line);
}

void fields(auto& io, Thread& thread) {
  io("name", thread.name);
  io("started_at", thread.started_at);
}

void fields(auto& io, Step& step) {
  io("number", step.number);
  io("thread", step.thread);
  io("operation", step.operation);
  io("object", step.object);
  io("result", step.result);
  io("text", step.text);
  io("stack", step.stack);
  io("other", step.other);
  io("cause", step.cause);
  io("nanoseconds", step.nanoseconds);
  io("preempts", step.preempts);
  io("fault", step.fault);
}

void fields(auto& io, Event& event) {
  io("after_step", event.after_step);
  io("thread", event.thread);
  io("text", event.text);
  io("fault", event.fault);
  io("evidence", event.evidence);
  io.added_later("stack", event.stack);
}

void fields(auto& io, Wait& wait) {
  io("thread", wait.thread);
  io("text", wait.text);
  io("awaited", wait.awaited);
  io("stack", wait.stack);
  io("early_notify", wait.early_notify);
}

void fields(auto& io, Access& access) {
  io("text", access.text);
  io("thread", access.thread);
  io("after_step", access.after_step);
  io("stack", access.stack);
}

void fields(auto& io, Kinship& kinship) {
  io("sites", kinship.sites);
  io("explains", kinship.explains);
  io("follows_from", kinship.follows_from);
}

void fields(auto& io, Finding& finding) {
  io("id", finding.id);
  io("invariant", finding.invariant);
  io("engine", finding.engine);
  io("first_schedule", finding.first_schedule);
  io("operations", finding.operations);
  io("faults", finding.faults);
  std::string location = finding.location ? short_location(*finding.location) : "";
  io("location", location);  // For people; `frame` is what is read back.
  io("replay", finding.replay);
  io("sentence", finding.sentence);
  io("variant", finding.variant);
  io("excused_by", finding.excused_by);
  io("known", finding.known);
  io.added_later("known_as", finding.known_as);
  io("replays_exactly", finding.replays_exactly);
  io("frame", finding.location);
  io("kinship", finding.kinship);
  io("scenario", finding.scenario);
  io("threads", finding.threads);
  io("waits", finding.waits);
  io("culprit", finding.culprit);
  io("earlier", finding.earlier);
  io("output", finding.output);
  io("sanitizer_report", finding.sanitizer_report);
  io("events", finding.events);
  io("steps", finding.steps);
}

void fields(auto& io, Sighting& sighting) {
  io("schedule", sighting.schedule);
  io("keys", sighting.keys);
  io("id", sighting.id);
  io("sites", sighting.sites);
  io("group", sighting.group);
}

void fields(auto& io, EngineCoverage& engine) {
  io("schedules", engine.schedules);
  io("seconds", engine.seconds);
  io("scenarios", engine.scenarios);
  io("steps", engine.steps);
  io("gave_up", engine.gave_up);
}

void fields(auto& io, Count& count) {
  io("name", count.name);
  io("schedules", count.schedules);
}

void fields(auto& io, Coverage& coverage) {
  io("invariants", coverage.invariants);
  io("faults", coverage.faults);
  io("memory_model", coverage.memory_model);
  io("uninstrumented", coverage.uninstrumented);
}

void fields(auto& io, Shard& shard) {
  io("index", shard.index);
  io("count", shard.count);
}

void fields(auto& io, Setting& setting) {
  io("name", setting.name);
  io("value", setting.value);
}

// One line of a baseline.
struct KnownFinding {
  std::string id;
};
void fields(auto& io, KnownFinding& known) { io("id", known.id); }

namespace {

void engines_by_name(FieldWriter& io, std::vector<EngineCoverage>& engines) {
  Json object = Json::object();
  for (const EngineCoverage& engine : engines) {
    object[std::string(name(engine.engine))] = FieldWriter::encode(engine);
  }
  io("engines", object);
}

void engines_by_name(const FieldReader& io, std::vector<EngineCoverage>& engines) {
  Json object;
  io("engines", object);
  FieldReader::expect(object.is_object(), "engines", "a JSON object");
  for (const auto& [key, value] : object.items()) {
    EngineCoverage& engine = engines.emplace_back();
    FieldReader::decode(Json(key), "engines." + key, engine.engine);
    FieldReader::decode(value, "engines." + key, engine);
  }
}

void report_fields(auto& io, Report& report) {
  io("verdict", report.verdict);
  io("reason", report.reason);
  io("kind", report.kind);
  io("subject", report.subject);
  io("seed", report.seed);
  io("shard", report.shard);
  io("settings", report.settings);
  io("interrupted", report.interrupted);
  std::vector<std::string> unexercised = not_exercised(report);
  io("not_exercised", unexercised);  // Follows from the coverage.
  engines_by_name(io, report.coverage.engines);
  io("coverage", report.coverage);
  io("required", report.required);
  io("stale_baseline", report.stale_baseline);
  io("notes", report.notes);
  io("findings", report.findings);
  io.added_later("sightings", report.sightings);
}

// Renderers index the threads without looking.
void check_thread_indexes(const Finding& finding) {
  const auto check = [&](std::optional<ThreadIndex> thread) {
    if (thread && *thread >= finding.threads.size()) {
      throw InputError("a finding names a thread that it does not list");
    }
  };
  for (const Step& step : finding.steps) {
    check(step.thread);
    check(step.other);
  }
  for (const Wait& wait : finding.waits) {
    check(wait.thread);
    check(wait.awaited);
  }
  for (const Event& event : finding.events) check(event.thread);
  if (finding.culprit) check(finding.culprit->thread);
  if (finding.earlier) check(finding.earlier->thread);
}

// A merge works the verdict out again, so it would pass a report that had lost the grounds for its
// own.
void check_verdict(const Report& report) {
  FieldReader::expect(
      report.verdict != Verdict::violated || !std::ranges::all_of(report.findings, &Finding::known),
      "findings", "a list with a new finding, since the verdict is violated");
  FieldReader::expect(report.verdict != Verdict::inconclusive || !report.reason.empty(), "reason",
                      "given, since the verdict is inconclusive");
}

}  // namespace

std::string to_json(const Report& report) {
  FieldWriter writer;
  writer("format", kFileFormat);
  report_fields(writer, const_cast<Report&>(report));  // A writer changes nothing.
  return print_document(writer.take());
}

Report read_report(const std::filesystem::path& file) {
  return decode_file(file, "report", [](std::string_view text) {
    const Json document = parse_document(text);
    const FieldReader reader(document, "");
    Report report;
    report_fields(reader, report);
    FieldReader::expect(report.shard.index >= 1 && report.shard.index <= report.shard.count,
                        "shard.index", "from 1 to shard.count");
    for (const Finding& finding : report.findings) check_thread_indexes(finding);
    check_verdict(report);
    return report;
  });
}

std::string to_baseline(const Report& report) {
  // Sorted and without line numbers, so that writing it again changes only what has changed.
  std::map<std::string, std::string> functions;
  for (const Finding& finding : report.findings) {
    functions[finding.id] = finding.location ? finding.location->function : "";
  }
  Json known = Json::array();
  for (const auto& [id, function] : functions)
    known.push_back({{"id", id}, {"function", function}});
  return print_document({{"format", kFileFormat}, {"known", known}});
}

std::vector<std::string> read_baseline(const std::filesystem::path& file) {
  return decode_file(file, "baseline", [](std::string_view text) {
    const Json document = parse_document(text);
    std::vector<KnownFinding> known;
    FieldReader(document, "")("known", known);
    std::vector<std::string> ids;
    ids.reserve(known.size());
    for (KnownFinding& finding : known) ids.push_back(std::move(finding.id));
    return ids;
  });
}

}  // namespace poolcheck::stress
