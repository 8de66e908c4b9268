#include "core/objects.hpp"

#include <algorithm>
#include <new>

namespace poolcheck::scheduler {
namespace {

// Fills an empty slot, so that a hit needs only one comparison.
constinit Object vacancy{.address = UINTPTR_MAX, .clock = {}, .waiting = {}};

void renew(Object& object, std::uintptr_t address, ObjectId id, ObjectKey key) {
  new (&object) Object;
  object.address = address;
  object.id = id;
  object.key = key;
}

// Open addressing, at most half full. Schedules are much alike, so it keeps its size, and only the
// slots that were used are cleared.
class ObjectTable {
 public:
  Object& first_for(std::uintptr_t address) { return *slots_[hash_of(address) & mask_]; }

  [[gnu::noinline]] Object& find_or_add(std::uintptr_t address) {
    Object*& slot = slot_for(address);
    if (slot != &vacancy) return *slot;
    Object& object = objects_.grow();
    enter(object, slot);
    renew(object, address, static_cast<ObjectId>(objects_.size()), key_of(address));
    if (used_.size() > mask_ / 2) [[unlikely]] {
      grow();
    }
    return object;
  }

  void renew_all() {
    for (Object& object : objects_) renew(object, object.address, object.id, object.key);
  }

  [[gnu::noinline]] void clear() {
    constexpr std::size_t kLeastSize = 1024;
    for (Object** slot : used_) *slot = &vacancy;
    if (slots_.empty() || slots_.size() > 64 * (used_.size() + kLeastSize)) resize(kLeastSize);
    used_.clear();
    objects_.clear();
  }

  [[nodiscard]] std::size_t size() const { return objects_.size(); }

 private:
  static constexpr std::size_t kMostObjects = 4 * kMaxSteps;

  static std::size_t hash_of(std::uintptr_t address) { return address * 0x9e3779b97f4a7c15 >> 32; }

  Object*& slot_for(std::uintptr_t address) {
    for (std::size_t index = hash_of(address);; ++index) {
      Object*& slot = slots_[index & mask_];
      if (slot == &vacancy || slot->address == address) return slot;
    }
  }

  void enter(Object& object, Object*& slot) {
    slot = &object;
    used_.push_back(&slot);
  }

  [[gnu::noinline]] void resize(std::size_t size) {
    mask_ = size - 1;
    slots_.resize(size);
    std::ranges::fill(slots_, &vacancy);
  }

  [[gnu::noinline]] void grow() {
    resize(4 * slots_.size());
    used_.clear();
    for (Object& object : objects_) enter(object, slot_for(object.address));
  }

  ReservedVector<Object, kMostObjects> objects_;
  ReservedVector<Object*, 8 * kMostObjects> slots_;
  std::size_t mask_ = 0;
  ReservedVector<Object**, kMostObjects> used_;
};

constinit ObjectTable object_table;

}  // namespace

Object& first_object_for(const volatile void* address) {
  return object_table.first_for(reinterpret_cast<std::uintptr_t>(address));
}

Object& object_at(const volatile void* address) {
  Object& first = first_object_for(address);
  if (first.is_at(address)) [[likely]] {
    return first;
  }
  return object_table.find_or_add(reinterpret_cast<std::uintptr_t>(address));
}

void renew_objects(Likeness next_schedule) {
  constexpr std::size_t kMostKept = 64;
  if (next_schedule == Likeness::like && object_table.size() <= kMostKept) {
    object_table.renew_all();
  } else {
    object_table.clear();
  }
}

}  // namespace poolcheck::scheduler
