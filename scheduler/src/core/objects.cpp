#include "core/objects.hpp"

#include <algorithm>
#include <new>

namespace poolcheck::scheduler {
namespace {

// Fills an empty slot, so that a hit needs only one comparison.
constinit Object vacancy{.address = UINTPTR_MAX, .clock = {}, .waiting = {}};

// Open addressing, at most half full. Schedules are much alike, so it keeps its size, and only the
// slots that were used are cleared.
class ObjectTable {
 public:
  Object& find(std::uintptr_t address) {
    Object* first = slots_[hash_of(address) & mask_];
    if (first->address == address) [[likely]] {
      return *first;
    }
    return find_or_add(address);
  }

  void clear() {
    constexpr std::size_t kLeastSize = 256;
    for (Object** slot : used_) *slot = &vacancy;
    if (slots_.empty() || slots_.size() > 64 * (used_.size() + kLeastSize)) resize(kLeastSize);
    used_.resize(0);
  }

 private:
  static constexpr std::size_t kMostObjects = 4 * kMaxSteps;

  static std::size_t hash_of(std::uintptr_t address) { return address * 0x9e3779b97f4a7c15 >> 32; }

  Object*& slot_for(std::uintptr_t address) {
    for (std::size_t index = hash_of(address);; ++index) {
      Object*& slot = slots_[index & mask_];
      if (slot == &vacancy || slot->address == address) return slot;
    }
  }

  [[gnu::noinline]] Object& find_or_add(std::uintptr_t address) {
    Object*& slot = slot_for(address);
    if (slot != &vacancy) return *slot;
    auto* object = slot = new (arena.allocate<Object>()) Object;
    used_.push_back(&slot);
    object->address = address;
    object->id = static_cast<ObjectId>(used_.size());
    object->key = key_of(address);
    if (used_.size() > mask_ / 2) [[unlikely]] {
      grow();
    }
    return *object;
  }

  [[gnu::noinline]] void resize(std::size_t size) {
    mask_ = size - 1;
    slots_.resize(size);
    std::ranges::fill(slots_, &vacancy);
  }

  [[gnu::noinline]] void grow() {
    auto** objects = reinterpret_cast<Object**>(arena.allocate<std::uintptr_t>(used_.size()));
    std::ranges::transform(used_, objects, [](Object** slot) { return *slot; });
    resize(4 * slots_.size());
    for (Object**& slot : used_) {
      slot = &slot_for((*objects)->address);
      *slot = *objects++;
    }
  }

  ReservedVector<Object*, 8 * kMostObjects> slots_;
  std::size_t mask_ = 0;
  ReservedVector<Object**, kMostObjects> used_;
};

constinit ObjectTable object_table;

}  // namespace

Object& object_at(const volatile void* address, ObjectKind kind) {
  Object& object = object_table.find(reinterpret_cast<std::uintptr_t>(address));
  object.kind = kind;  // A stack address holds one thing after another.
  return object;
}

void forget_objects() { object_table.clear(); }

}  // namespace poolcheck::scheduler
