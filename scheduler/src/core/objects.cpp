#include "core/objects.hpp"

#include <algorithm>
#include <new>

namespace poolcheck::scheduler {
namespace {

// Open addressing, at most half full. It starts each schedule small, so it is cheap to clear.
class ObjectTable {
 public:
  Object& find(std::uintptr_t address, ObjectKind kind) {
    Object*& slot = slot_for(address);
    return slot != nullptr ? *slot : add(slot, address, kind);
  }

  [[gnu::noinline]] Object& add(Object*& slot, std::uintptr_t address, ObjectKind kind) {
    auto* object = new (arena.allocate<Object>()) Object{};
    object->address = address;
    object->id = ++count_;
    object->kind = kind;
    slot = object;
    if (count_ > size_ / 2) [[unlikely]] {
      grow();
    }
    return *object;
  }

  void clear() {
    count_ = 0;
    allocate(64);
  }

 private:
  Object*& slot_for(std::uintptr_t address) {
    std::size_t index = address * 0x9e3779b97f4a7c15 >> 32;
    for (;; ++index) {
      Object*& slot = slots_[index & (size_ - 1)];
      if (slot == nullptr || slot->address == address) return slot;
    }
  }

  void allocate(std::size_t size) {
    size_ = size;
    slots_ = reinterpret_cast<Object**>(arena.allocate<std::uintptr_t>(size));
    std::fill_n(slots_, size, nullptr);
  }

  [[gnu::noinline]] void grow() {
    const std::span<Object*> old(slots_, size_);
    allocate(4 * size_);
    for (Object* object : old) {
      if (object != nullptr) slot_for(object->address) = object;
    }
  }

  Object** slots_ = nullptr;
  std::size_t size_ = 0;
  ObjectId count_ = 0;
};

constinit ObjectTable object_table;

}  // namespace

Object& object_at(const volatile void* address, ObjectKind kind) {
  Object& object = object_table.find(reinterpret_cast<std::uintptr_t>(address), kind);
  object.kind = kind;  // A stack address holds one thing after another.
  return object;
}

void forget_objects() { object_table.clear(); }

}  // namespace poolcheck::scheduler
