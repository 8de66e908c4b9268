#include "core/objects.hpp"

#include <algorithm>
#include <new>

namespace poolcheck::scheduler {
namespace {

// Fills an empty slot, so that a hit needs only one comparison.
constinit Object vacancy{.address = UINTPTR_MAX, .clock = {}, .waiting = {}};

// Open addressing, at most half full. It starts each schedule small, so it is cheap to clear.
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
    // The next schedule is likely to need as much as this one.
    allocate(std::exchange(count_, 0) < 32 ? 64 : 256);
  }

 private:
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
    auto* object = new (arena.allocate<Object>()) Object;
    object->address = address;
    object->id = ++count_;
    object->key = key_of(address);
    slot = object;
    if (count_ > mask_ / 2) [[unlikely]] {
      grow();
    }
    return *object;
  }

  void allocate(std::size_t size) {
    mask_ = size - 1;
    slots_ = reinterpret_cast<Object**>(arena.allocate<std::uintptr_t>(size));
    std::fill_n(slots_, size, &vacancy);
  }

  [[gnu::noinline]] void grow() {
    const std::span<Object*> old(slots_, mask_ + 1);
    allocate(4 * old.size());
    for (Object* object : old) {
      if (object != &vacancy) slot_for(object->address) = object;
    }
  }

  Object** slots_ = nullptr;
  std::size_t mask_ = 0;
  ObjectId count_ = 0;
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
