#include "infer/vocabulary.hpp"

#include <algorithm>
#include <cctype>

#include "infer/outline.hpp"

namespace poolcheck::cli {
namespace {

// The position of the first of `words` that satisfies `matches`.
template <class Predicate>
std::optional<int> first_match(std::string_view words, Predicate matches) {
  for (int position = 0; !words.empty(); ++position) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (matches(word)) return position;
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return std::nullopt;
}

// The position in `verbs` of the one that `name` joins to one of `objects`, or to nothing.
std::optional<int> verb_position(std::string_view name, std::string_view verbs,
                                 std::string_view objects) {
  return first_match(verbs, [&](std::string_view verb) {
    return name == verb || (name.starts_with(verb) && is_among(name.substr(verb.size()), objects));
  });
}

bool names_a_wait(const std::string& name) {
  if (is_among(name, "sync flush barrier quiesce")) return true;
  // Waiting for an empty queue, or for room in it, is not waiting for idle.
  return (name.starts_with("wait") || name.starts_with("await") ||
          name.starts_with("blockuntil")) &&
         !mentions_any(name, "empty queue slot space room any next start ready signal") &&
         !is_among(name, "waitone waitforone") && !name.starts_with("waiting");
}

}  // namespace

std::string folded(std::string_view name) {
  std::string result;
  for (const unsigned char character : name) {
    if (std::isalnum(character) != 0) result += static_cast<char>(std::tolower(character));
  }
  return result;
}

bool is_among(std::string_view word, std::string_view words) {
  return first_match(words, [&](std::string_view each) { return each == word; }).has_value();
}

bool mentions_any(std::string_view text, std::string_view words) {
  return first_match(
             words,
             [&](std::string_view each) { return text.find(each) != std::string_view::npos; })
      .has_value();
}

std::optional<int> submit_rank(std::string_view name) {
  constexpr int kLastResort = 100;
  std::string word = folded(name);
  const bool is_attempt = word.starts_with("try");
  if (is_attempt) word.erase(0, 3);
  const std::optional<int> rank = verb_position(
      word,
      "submit enqueue push commit async post add schedule execute exec dispatch spawn run queue "
      "emplace append put insert launch defer detach do process assign send start enque give",
      "task job work back func function fn item workitem async detach detached future withfuture "
      "withresult andforget block blocking callable newtask newjob");
  if (!rank) return std::nullopt;
  return *rank + (is_attempt ? kLastResort : 0);
}

Role role_of(std::string_view name, bool takes_number, bool takes_duration) {
  constexpr std::string_view kWholePool = "all pool threads workers threadpool allthreads";
  const std::string word = folded(name);
  if (takes_duration) return names_a_wait(word) ? Role::timed_wait : Role::none;
  if (verb_position(word,
                    "init initialize initialise start launch open create setup startup run spawn",
                    kWholePool)) {
    return Role::start;
  }
  if (takes_number) {
    const bool resizes =
        verb_position(word, "resize", kWholePool) ||
        (word.starts_with("set") && word != "set" && setting_of(word, "int") == Setting::workers);
    return resizes ? Role::resize : Role::none;
  }
  if (names_a_wait(word)) return Role::wait;
  if (verb_position(word, "pause suspend", kWholePool)) return Role::pause;
  if (verb_position(word, "resume unpause", kWholePool)) return Role::resume;
  if (verb_position(word, "purge clear", "queue tasks jobs pending taskqueue pendingtasks") ||
      is_among(word, "cancelpending cancelpendingtasks cancelqueued droppending")) {
    return Role::purge;
  }
  const bool closes =
      verb_position(word,
                    "shutdown stop drain join finish close terminate cancel abort destroy "
                    "quit exit halt kill end deinit uninit finalize requeststop",
                    std::string(kWholePool) + " now andwait andjoin gracefully graceful")
          .has_value();
  return closes ? Role::close : Role::none;
}

Setting setting_of(std::string_view name, std::string_view type) {
  const std::string word = folded(name);
  if (is_duration_type(type)) {
    return mentions_any(word, "idle alive expir linger") ? Setting::keep_alive : Setting::other;
  }
  if (!is_integer_type(type)) return Setting::unknown;
  if (word.ends_with("ms") || word.ends_with("queues") || word == "queuecount" ||
      mentions_any(
          word,
          "stack prio flag affinity spin time sleep milli sec batch idle alive local seed mask")) {
    return word.ends_with("items") ? Setting::capacity : Setting::other;
  }
  if (mentions_any(word, "queue capac bound task job pending backlog buffer depth") ||
      word == "cap")
    return Setting::capacity;
  if (mentions_any(word, "thr worker concurren parallel core cpu pool")) return Setting::workers;
  return Setting::unknown;
}

bool is_integer_type(std::string_view type) {
  const std::string name = bare_name(std::string(type));
  return type.find('*') == std::string_view::npos &&
         (is_among(name,
                   "int unsigned long short size_t ssize_t ptrdiff_t size_type uint u32 u64 "
                   "ui32 usize concurrency_t") ||
          (name.ends_with("_t") && (name.starts_with("int") || name.starts_with("uint"))));
}

bool is_duration_type(std::string_view type) {
  return is_among(folded(bare_name(std::string(type))),
                  "duration milliseconds microseconds nanoseconds");
}

}  // namespace poolcheck::cli
