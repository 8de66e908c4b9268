#include "infer/intent.hpp"

#include <algorithm>
#include <sstream>

#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {

BacklogIntent backlog_intent(const std::string& comment, bool is_the_destructors) {
  BacklogIntent intent = BacklogIntent::unstated;
  std::istringstream sentences(comment);
  for (std::string sentence; std::getline(sentences, sentence, '.');) {
    if (!is_the_destructors && !mentions_any(sentence, "destr dtor ~")) continue;
    const std::string letters = folded(sentence);
    const bool drops =
        mentions_any(letters, "drop discard abandon cancel thrownaway throwsaway lost");
    const bool denies_dropping = mentions_any(letters,
                                              "neverdrop notdrop neverdiscard notdiscard "
                                              "neverlost notlost nothingis notaskis");
    const bool denies_running = mentions_any(letters,
                                             "notrun neverrun notbe neverbe notexec neverexec "
                                             "notwait withoutwait withoutrun notstart");
    if ((drops && !denies_dropping) || denies_running) return BacklogIntent::dropped;
    const bool is_about_backlog = mentions_any(letters,
                                               "queue pending remaining accepted submitted "
                                               "backlog outstanding alltask alljob everytask");
    // "Call wait() first to finish the queue" and "drains if asked to" promise nothing.
    const Words words = split_words(sentence);
    const auto is_proviso = [](const std::string& word) {
      return is_among(folded(word),
                      "if unless case otherwise call use must should optionally flag flags");
    };
    if (std::any_of(words.begin(), words.end(), is_proviso)) continue;
    if (mentions_any(letters, "drain") ||
        (is_about_backlog &&
         (drops || mentions_any(letters, "run finish complet execut process")))) {
      intent = BacklogIntent::runs;
    }
  }
  return intent;
}

BacklogIntent backlog_intent(const Header& header, const Class& pool) {
  for (const Function& function : pool.functions) {
    if (!function.name.starts_with("~")) continue;
    // A C function's flag, which lets the caller choose.
    if (!function.parameters.empty()) return BacklogIntent::dropped;
    const BacklogIntent intent = backlog_intent(comment_at(function.place), true);
    if (intent != BacklogIntent::unstated) return intent;
  }
  return backlog_intent(comment_at(pool.place) + "." + opening_comment(header.file), false);
}

bool limits_to_one_thread(const std::string& comment) {
  return mentions_any(folded(comment),
                      "notthreadsafe singleproducer oneproducer onlyonethread fromonethread "
                      "fromasinglethread byasinglethread byonethread ownerthread owningthread "
                      "notbecalledconcurrently");
}

bool speaks_of_dropping(const Header& header, const Class& pool, const Place& submit) {
  std::string text = comment_at(submit) + comment_at(pool.place) + opening_comment(header.file);
  for (const std::string& word : header.words) {
    if (word != "nodiscard") text += " " + folded(word);
  }
  return mentions_any(text, "drop discard oldest overwrit overrun evict lossy");
}

bool has_one_queue(const Class& pool) {
  int queues = 0;
  for (const Variable& field : pool.other_fields) {
    const std::string container = folded(bare_name(field.type));
    const std::string element = folded(bare_name(field.type.substr(field.type.find('<') + 1)));
    if (is_among(element, "thread jthread pthreadt")) continue;
    if (mentions_any(container, "vector array map") ||
        field.type.find_first_of("[*") != std::string::npos)
      return false;
    if (mentions_any(container, "queue deque list")) ++queues;
  }
  return queues == 1;
}

bool has_worker_queues(const Header& header, const Class& pool) {
  const auto steals = [](const std::string& word) { return mentions_any(folded(word), "steal"); };
  const auto is_many_queues = [](const Variable& field) {
    const std::string element = folded(field.type.substr(field.type.find('<') + 1));
    const std::string name = folded(field.name);
    return name.ends_with("queues") || mentions_any(name, "deques mailboxes inboxes") ||
           (mentions_any(folded(bare_name(field.type)), "vector array") &&
            mentions_any(element, "queue deque"));
  };
  return std::any_of(header.words.begin(), header.words.end(), steals) ||
         std::any_of(pool.other_fields.begin(), pool.other_fields.end(), is_many_queues);
}

}  // namespace poolcheck::cli
