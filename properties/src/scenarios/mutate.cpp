// Changes know nothing of the contract. The result is written through a Draft, as a random scenario
// is, and whatever that finds illegal is left out.
#include "scenarios/mutate.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace poolcheck::properties {
namespace {

// Without a limit, each generation would be longer and slower than the last.
constexpr std::size_t kLongestMutant = 16;
constexpr std::size_t kMostChanges = 8;
constexpr std::size_t kMutantClients = 4;

// Operations move, so one that names a submit does so by that submit's label.
struct Line {
  Operation operation;
  std::uint16_t label;
};

class Mutation {
 public:
  Mutation(const Outline& parent, const Outline& donor, Dice& dice)
      : donor_(donor), dice_(dice), size_(parent.size), faults_(parent.faults) {
    for (const Operation& operation : parent.operations) lines_.push_back({operation, labels_++});
  }

  void change() {
    constexpr std::array kChanges{
        &Mutation::borrow,  &Mutation::borrow,    &Mutation::borrow,      &Mutation::repeat,
        &Mutation::repeat,  &Mutation::remove,    &Mutation::hand_over,   &Mutation::move,
        &Mutation::replace, &Mutation::slow_down, &Mutation::borrow_size, &Mutation::borrow_faults};
    lines_.empty() ? borrow() : (this->*kChanges[dice_.below(kChanges.size())])();
    while (lines_.size() > kLongestMutant) remove();
  }

  void write(Draft& draft) {
    draft.set_size(size_.workers, size_.capacity);
    Scenario& scenario = draft.scenario();
    scenario.second_pool_workers = size_.second_pool_workers;
    scenario.extra_workers = size_.extra_workers;
    scenario.keep_alive_ms = size_.keep_alive_ms;
    draft.set_faults(faults_);

    written_.assign(labels_, kNoOperation);
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      std::optional<Operation> operation = resolve(lines_[index].operation, scenario);
      if (!operation) continue;
      written_[lines_[index].label] = draft.next_index();
      if (draft.add_all({*operation})) continue;
      if (index + 1 < lines_.size() && add_pair(draft, *operation, lines_[index + 1])) {
        ++index;
        continue;
      }
      operation->close_race = 0;
      if (!draft.add(*operation)) written_[lines_[index].label] = kNoOperation;
    }
  }

 private:
  using Position = std::vector<Line>::iterator;
  Position any_line() { return lines_.begin() + static_cast<int>(dice_.below(lines_.size())); }
  Position any_gap() { return lines_.begin() + static_cast<int>(dice_.below(lines_.size() + 1)); }
  std::uint8_t any_client() { return static_cast<std::uint8_t>(dice_.below(kMutantClients)); }

  // A run of the donor's operations.
  void borrow() { borrow_at(any_gap(), 1 + dice_.below(3)); }
  void replace() { borrow_at(lines_.erase(any_line()), 1); }
  void borrow_at(Position gap, std::size_t length) {
    const std::size_t count = donor_.operations.size();
    if (count == 0) return;
    const std::size_t first = dice_.below(count);
    for (std::size_t index = first; index < std::min(first + length, count); ++index) {
      Line line{donor_.operations[index], static_cast<std::uint16_t>(labels_ + index)};
      if (names_a_submit(line.operation.action)) line.operation.argument += labels_;
      gap = lines_.insert(gap, line) + 1;
    }
    labels_ += count;
  }

  // As often as not by another client, so that two threads meet in one place.
  void repeat() {
    const auto original = any_line();
    Line copy{original->operation, labels_++};
    if (dice_.below(2) == 0) copy.operation.client = any_client();
    lines_.insert(original + 1, copy);
  }

  void remove() { lines_.erase(any_line()); }

  void hand_over() {
    const auto line = any_line();
    line->operation.client = any_client();
  }

  void move() {
    const auto from = any_line();
    const Line line = *from;
    lines_.erase(from);
    lines_.insert(any_gap(), line);
  }

  // Lets the workers fall behind the clients, or catch up with them.
  void slow_down() {
    const auto line = any_line();
    if (is_submit(line->operation.action) && dice_.below(2) == 0) {
      line->operation.slow = !line->operation.slow;
    } else {
      lines_.insert(line, {{Action::settle, line->operation.client}, labels_++});
    }
  }

  void borrow_size() { size_ = donor_.size; }
  void borrow_faults() { faults_ = donor_.faults; }

  // An operation goes with the submit that it names, or with the latest if that one is gone.
  std::optional<Operation> resolve(Operation operation, const Scenario& scenario) const {
    if (!names_a_submit(operation.action)) return operation;
    std::size_t named = written_[operation.argument];
    for (std::size_t index = scenario.operation_count; named == kNoOperation && index-- > 0;) {
      if (is_submit(scenario.slots[index].action)) named = index;
    }
    if (named == kNoOperation) return std::nullopt;
    if (named < scenario.operation_count) {
      operation.client = scenario.slots[named].client;
      operation.pool = scenario.slots[named].pool;
    }
    operation.argument = static_cast<OperationIndex>(named);
    return operation;
  }

  // Some operations are legal only with the next, as a close race is with its close.
  bool add_pair(Draft& draft, const Operation& first, const Line& next) {
    const std::optional<Operation> second = resolve(next.operation, draft.scenario());
    if (!second || !draft.add_all({first, *second})) return false;
    written_[next.label] = draft.next_index() - 1;
    return true;
  }

  const Outline& donor_;
  Dice& dice_;
  Outline::Size size_;
  faults::Plan faults_;
  std::vector<Line> lines_;
  std::uint16_t labels_ = 0;
  std::vector<OperationIndex> written_;  // By label: its place in the draft.
};

}  // namespace

void fill_by_mutation(Draft& draft, const Outline& parent, const Outline& donor, Dice& dice) {
  Mutation mutation(parent, donor, dice);
  for (std::size_t changes = 1 + dice.below(kMostChanges); changes > 0; --changes)
    mutation.change();
  mutation.write(draft);
}

}  // namespace poolcheck::properties
