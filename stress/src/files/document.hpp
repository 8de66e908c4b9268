// poolcheck's JSON files. A record lists its fields once, in a `fields(io, record)` function, and
// that one list both writes it and reads it with every type and range checked.
#pragma once

#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "files/names.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::stress {

using Json = nlohmann::ordered_json;

inline constexpr int kFileFormat = 1;

// Throws InputError if the text is not JSON or nests deeper than kMaxFileNesting.
Json parse_json(std::string_view text);
// Also checks that it is an object of this format.
Json parse_document(std::string_view text);
std::string print_document(const Json& document);

// Reads a file with `decode(text)`, and puts the file's name into any complaint.
template <typename Decode>
auto decode_file(const std::filesystem::path& file, std::string_view what, Decode decode) {
  const std::string text = read_file(file);
  try {
    return decode(text);
  } catch (const InputError& error) {
    throw InputError(file.string() + " is not a usable " + std::string(what) + ": " + error.what());
  }
}

template <typename T>
inline constexpr bool kIsVector = false;
template <typename T>
inline constexpr bool kIsVector<std::vector<T>> = true;
template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

class FieldWriter {
 public:
  template <typename T>
  void operator()(const char* key, const T& value) {
    object_[key] = encode(value);
  }

  template <typename T>
  void added_later(const char* key, const T& value) {
    (*this)(key, value);
  }

  template <typename T>
  static Json encode(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      return std::string(word(value));
    } else if constexpr (kIsOptional<T>) {
      return value ? encode(*value) : Json();
    } else if constexpr (kIsVector<T>) {
      Json list = Json::array();
      for (const auto& element : value) list.push_back(encode(element));
      return list;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> ||
                         std::is_same_v<T, Json>) {
      return value;
    } else {
      FieldWriter writer;
      fields(writer, const_cast<T&>(value));  // A writer changes nothing.
      return writer.take();
    }
  }

  Json take() { return std::move(object_); }

 private:
  Json object_ = Json::object();
};

class FieldReader {
 public:
  // `place` names the object in complaints: "findings[2]", or nothing for the whole document.
  FieldReader(const Json& object, std::string place);

  template <typename T>
  void operator()(const char* key, T& value) const {
    decode(member(key), place_of(key), value);
  }

  // For a key that the files of an earlier release lack.
  template <typename T>
  void added_later(const char* key, T& value) const {
    if (object_.contains(key)) (*this)(key, value);
  }

  template <typename T>
  static void decode(const Json& json, const std::string& place, T& value) {
    if constexpr (std::is_same_v<T, Json>) {
      value = json;
    } else if constexpr (std::is_same_v<T, std::string>) {
      expect(json.is_string(), place, "text");
      value = json.get_ref<const std::string&>();
    } else if constexpr (std::is_same_v<T, bool>) {
      expect(json.is_boolean(), place, "true or false");
      value = json.get<bool>();
    } else if constexpr (std::is_floating_point_v<T>) {
      expect(json.is_number(), place, "a number");
      value = json.get<T>();
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(whole_number(json, place, std::numeric_limits<T>::max()));
    } else if constexpr (std::is_enum_v<T>) {
      std::string text;
      decode(json, place, text);
      const std::optional<T> named = from_word<T>(text);
      expect(named.has_value(), place, "a name that this version knows");
      value = *named;
    } else if constexpr (kIsOptional<T>) {
      value.reset();
      if (!json.is_null()) decode(json, place, value.emplace());
    } else if constexpr (kIsVector<T>) {
      expect(json.is_array(), place, "a list");
      value.clear();
      for (const Json& element : json) {
        const std::string element_place = place + '[' + std::to_string(value.size()) + ']';
        decode(element, element_place, value.emplace_back());
      }
    } else {
      FieldReader reader(json, place);
      fields(reader, value);
    }
  }

  // Throws InputError: "PLACE must be WHAT".
  static void expect(bool holds, const std::string& place, std::string_view what);

 private:
  static std::uint64_t whole_number(const Json& json, const std::string& place, std::uint64_t max);
  const Json& member(const char* key) const;
  std::string place_of(const char* key) const;

  const Json& object_;
  std::string place_;
};

}  // namespace poolcheck::stress
