#include "files/document.hpp"

#include <fmt/core.h>

namespace poolcheck::stress {
namespace {

// An ordered object finds a key by scanning, so a huge one would take quadratic time to parse.
constexpr std::size_t kMaxKeysInAnObject = 1000;

// Goes through a text before it is parsed into memory, and throws at the first thing wrong with it.
class ShapeCheck : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return enter(); }
  bool start_array(std::size_t) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t&) override {
    if (++keys_.back() <= kMaxKeysInAnObject) return true;
    throw InputError(fmt::format("an object has more than {} keys", kMaxKeysInAnObject));
  }

  bool parse_error(std::size_t position, const std::string&,
                   const Json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);  // The library's own error code.
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200));
    throw InputError(fmt::format("it is not valid JSON at byte {} ({})", position, cause));
  }

 private:
  bool enter() {
    keys_.push_back(0);
    if (keys_.size() <= kMaxFileNesting) return true;
    throw InputError(fmt::format("it nests deeper than the limit of {} levels", kMaxFileNesting));
  }

  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::size_t> keys_;  // So far, at each open level.
};

}  // namespace

Json parse_json(std::string_view text) {
  if (text.empty()) throw InputError("it is empty");
  ShapeCheck check;
  Json::sax_parse(text, static_cast<Json::json_sax_t*>(&check));
  return Json::parse(text);
}

Json parse_document(std::string_view text) {
  Json document = parse_json(text);
  std::uint64_t format = 0;
  FieldReader(document, "")("format", format);
  if (format != kFileFormat) {
    throw InputError(fmt::format("it has format {}, and this version of poolcheck reads format {}",
                                 format, kFileFormat));
  }
  return document;
}

std::string print_document(const Json& document) {
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_stored_text(const std::string& bytes) {
  const auto dump = [&](Json::error_handler_t handler) {
    return Json(bytes).dump(-1, ' ', false, handler);
  };
  if (dump(Json::error_handler_t::ignore) == dump(Json::error_handler_t::replace)) return bytes;
  std::string text(1, '\0');
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xc0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
  }
  return text;
}

std::string from_stored_text(const std::string& text) {
  if (!text.starts_with('\0')) return text;
  std::string bytes;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6 | (text[++at] & 0x3f));
  }
  return bytes;
}

FieldReader::FieldReader(const Json& object, std::string place)
    : object_(object), place_(std::move(place)) {
  expect(object.is_object(), place_, "a JSON object");
}

void FieldReader::expect(bool holds, const std::string& place, std::string_view what) {
  if (holds) return;
  throw InputError(fmt::format("{} must be {}", place.empty() ? "it" : '"' + place + '"', what));
}

std::uint64_t FieldReader::whole_number(const Json& json, const std::string& place,
                                        std::uint64_t max) {
  if (!json.is_number_unsigned() || json.get<std::uint64_t>() > max) {
    expect(false, place, fmt::format("a whole number from 0 to {}", max));
  }
  return json.get<std::uint64_t>();
}

const Json& FieldReader::member(const char* key) const {
  const auto found = object_.find(key);
  if (found == object_.end()) throw InputError(fmt::format("\"{}\" is missing", place_of(key)));
  return *found;
}

std::string FieldReader::place_of(const char* key) const {
  return place_.empty() ? key : place_ + '.' + key;
}

}  // namespace poolcheck::stress
