#include "poolcheck/properties/scenario_json.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <type_traits>

#include "scenarios/names.hpp"
#include "scenarios/shape.hpp"

namespace poolcheck::properties {
namespace {

using Json = nlohmann::json;

[[noreturn]] void reject(const std::string& cause) {
  throw std::invalid_argument("bad scenario: " + cause);
}

const auto& names_of(Action /*unused*/) { return kActionNames; }
const auto& names_of(Body /*unused*/) { return kBodyNames; }

const char* argument_name(Action action) {
  if (names_a_submit(action)) return "of_operation";
  return is_timed(action) ? "milliseconds" : "workers";
}

// Each of these names a type's fields once, for both writing and reading.
template <class Visit>
void visit_fields(Operation& operation, Visit visit) {
  visit("action", operation.action);
  visit("client", operation.client);
  visit("pool", operation.pool);
  visit("body", operation.body);
  visit("slow", operation.slow);
  visit("throws", operation.throws);
  visit("copy_throws", operation.copy_throws);
  visit("close_race", operation.close_race);
  visit(argument_name(operation.action), operation.argument);
}

template <class Visit>
void visit_fields(faults::Plan& plan, Visit visit) {
  visit("stalled_worker", plan.stalled_worker);
  visit("stall_before", plan.stall_before);
  visit("failed_thread", plan.failed_thread);
  visit("failed_allocation", plan.failed_allocation);
  visit("spurious_wakes", plan.spurious_wakes);
  visit("early_timeouts", plan.early_timeouts);
}

template <class Visit>
void visit_fields(Scenario& scenario, Visit visit) {
  visit("workers", scenario.workers);
  visit("second_pool_workers", scenario.second_pool_workers);
  visit("extra_workers", scenario.extra_workers);
  visit("capacity", scenario.capacity);
  visit("keep_alive_ms", scenario.keep_alive_ms);
}

// Leaves out fields that are zero, but for an operation's action.
template <class Record>
Json write_fields(Record record) {
  Json object = Json::object();
  visit_fields(record, [&]<class Field>(const char* key, Field field) {
    if (field == Field{} && !std::is_same_v<Field, Action>) return;
    if constexpr (std::is_enum_v<Field>) {
      object[key] = names_of(field)[static_cast<std::size_t>(field)];
    } else {
      object[key] = field;
    }
  });
  return object;
}

template <class Field>
Field read_field(const std::string& key, const Json& value) {
  if constexpr (std::is_enum_v<Field>) {
    const auto& names = names_of(Field{});
    const auto found =
        std::find(names.begin(), names.end(), value.is_string() ? value.get<std::string>() : "");
    if (found == names.end()) reject("\"" + key + "\" is not one that this version knows");
    return static_cast<Field>(found - names.begin());
  } else if constexpr (std::is_same_v<Field, bool>) {
    if (!value.is_boolean()) reject("\"" + key + "\" must be true or false");
    return value.get<bool>();
  } else {
    constexpr std::uint64_t kLargest = std::numeric_limits<Field>::max();
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > kLargest) {
      reject("\"" + key + "\" must be a whole number from 0 to " + std::to_string(kLargest));
    }
    return static_cast<Field>(value.get<std::uint64_t>());
  }
}

// A field that is not understood would change the scenario unnoticed, so it is an error.
template <class Record>
void read_fields(Json object, Record& record) {
  if (!object.is_object()) reject("an object was expected");
  visit_fields(record, [&]<class Field>(const char* key, Field& field) {
    field = object.contains(key) ? read_field<Field>(key, object[key]) : Field{};
    object.erase(key);
  });
  if (!object.empty()) reject("unknown field \"" + object.begin().key() + "\"");
}

Json take(Json& object, const std::string& key, Json::value_t type) {
  if (!object.contains(key) || object[key].type() != type) {
    reject("\"" + key + "\" is missing or is not of type " + Json(type).type_name());
  }
  Json value = std::move(object[key]);
  object.erase(key);
  return value;
}

}  // namespace

std::string scenario_to_json(const Scenario& scenario) {
  Json object = write_fields(scenario);
  object["variant"] = scenario.variant.data();
  object["faults"] = write_fields(scenario.faults);
  Json& operations = object["operations"] = Json::array();
  for (const Operation& operation : scenario.operations()) {
    operations.push_back(write_fields(operation));
  }
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Scenario scenario_from_json(std::string_view text) {
  Json object = Json::parse(text, nullptr, false);
  if (!object.is_object()) reject("it is not a JSON object");
  Scenario scenario;
  take(object, "variant", Json::value_t::string)
      .get<std::string>()
      .copy(scenario.variant.data(), scenario.variant.size());
  read_fields(take(object, "faults", Json::value_t::object), scenario.faults);
  Json operations = take(object, "operations", Json::value_t::array);
  if (operations.size() > kMaxOperations) reject("it has more than 1024 operations");
  for (Json& operation : operations) {
    if (!operation.contains("action")) reject("an operation has no \"action\"");
    read_fields(std::move(operation), scenario.slots[scenario.operation_count++]);
  }
  read_fields(std::move(object), scenario);
  if (const Objection malformed = malformation(scenario)) reject(std::string(*malformed));
  return scenario;
}

}  // namespace poolcheck::properties
