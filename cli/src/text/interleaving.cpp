#include <algorithm>
#include <set>

#include "poolcheck/cli/story.hpp"
#include "poolcheck/cli/words.hpp"
#include "text/layout.hpp"

namespace poolcheck::cli {
namespace {

constexpr std::size_t kStepWidth = 6;
constexpr std::size_t kNarrowestColumn = 11;
constexpr std::size_t kMaxColumns = 8;  // Beyond that, each row names its thread instead.

struct Marking {
  Emphasis emphasis;
  const char* mark;
  Tone tone;
  const char* meaning;
};
constexpr Marking kMarkings[] = {
    {Emphasis::preemption, ">", Tone::notable, "preempts the thread before it"},
    {Emphasis::fault, "*", Tone::notable, "injected fault"},
    {Emphasis::evidence, "!", Tone::bad, "the bug shows here"},
};

Marking marking_for(Emphasis emphasis) {
  for (const Marking& marking : kMarkings) {
    if (marking.emphasis == emphasis) return marking;
  }
  return {emphasis, " ", emphasis == Emphasis::event ? Tone::strong : Tone::plain, ""};
}

std::string place_of(const Moment& moment) {
  return moment.place != nullptr ? printable(stress::short_location(*moment.place)) : "";
}

// One thread acts in each row, so its text may run on over the columns to its right.
class InterleavingTable {
 public:
  InterleavingTable(const stress::Finding& finding, const std::vector<Moment>& story,
                    const TextStyle& style)
      : finding_(finding), style_(style) {
    std::size_t longest = kNarrowestColumn;
    for (const Moment& moment : story) {
      threads_.insert(moment.thread);
      place_width_ = std::max(place_width_, place_of(moment).size() + 2);
      longest = std::max(longest, moment.text.size() + 2);
    }
    const std::size_t taken = kStepWidth + 5 + place_width_ + longest;
    const std::size_t room = style.width - std::min(style.width, taken);
    column_width_ =
        std::clamp(room / std::max<std::size_t>(threads_.size() - 1, 1), kNarrowestColumn, longest);
  }

  std::string heading() const {
    std::string names = has_columns() ? "" : "thread";
    for (const stress::ThreadIndex thread : threads_) {
      if (has_columns()) names += padded(thread_name(finding_, thread), column_width_);
    }
    names.erase(names.find_last_not_of(' ') + 1);
    return "   " + right_aligned("step", kStepWidth) + "  " + padded("where", place_width_) +
           painted(names, Tone::strong, style_) + "\n";
  }

  std::string row(const Moment& moment) const {
    const Marking marking = marking_for(moment.emphasis);
    const std::string number = moment.step != 0 ? std::to_string(moment.step) : "";
    return "  " + painted(marking.mark, marking.tone, style_) + right_aligned(number, kStepWidth) +
           "  " + padded(place_of(moment), place_width_) + lead_in(moment.thread) +
           painted(printable(moment.text), marking.tone, style_) + "\n";
  }

 private:
  bool has_columns() const { return threads_.size() <= kMaxColumns; }

  std::string lead_in(stress::ThreadIndex thread) const {
    if (!has_columns()) return padded(thread_name(finding_, thread), kNarrowestColumn) + " ";
    std::string guides;
    for (auto left = threads_.begin(); *left != thread; ++left) {
      guides += padded("|", column_width_);
    }
    return painted(guides, Tone::faint, style_);
  }

  const stress::Finding& finding_;
  const TextStyle& style_;
  std::set<stress::ThreadIndex> threads_;
  std::size_t place_width_ = 7;
  std::size_t column_width_ = 0;
};

std::string legend(const std::vector<Moment>& story) {
  std::vector<std::string> entries;
  for (const Marking& marking : kMarkings) {
    const auto uses_it = [&](const Moment& moment) { return moment.emphasis == marking.emphasis; };
    if (std::any_of(story.begin(), story.end(), uses_it)) {
      entries.push_back(std::string(marking.mark) + " " + marking.meaning);
    }
  }
  return entries.empty() ? "" : " (" + join(entries, "; ") + ")";
}

}  // namespace

std::string interleaving_text(const stress::Finding& finding, const TextStyle& style) {
  const std::vector<Moment> story = story_of(finding, style.max_rows);
  if (story.empty()) return "";
  const InterleavingTable table(finding, story, style);
  std::string text = "\n  " + painted("Interleaving", Tone::strong, style) + legend(story) + "\n" +
                     table.heading();
  for (const Moment& moment : story) {
    if (moment.omitted_before != 0) {
      const std::string gap = "...  " + counted(moment.omitted_before, "more step");
      text += "      " + painted(gap, Tone::faint, style) + "\n";
    }
    text += table.row(moment);
  }
  return text;
}

}  // namespace poolcheck::cli
