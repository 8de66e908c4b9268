// The entry points that -fsanitize=thread calls in place of atomic operations.
#include <algorithm>
#include <cstdint>

#include "core/choices.hpp"
#include "core/interpose.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "entry_names.hpp"
#include "model/memory.hpp"

namespace poolcheck::scheduler {
namespace {

// g++ may add lock-elision hints above the order. The model indexes bits by what is left.
int order_of(int order) { return std::min(order & 0xff, __ATOMIC_SEQ_CST); }

// The model keeps 64 bits of a value. That serves to tell wider ones apart, not to read them.
template <class T>
std::uint64_t digest(T value) {
  if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
    return mix(static_cast<std::uint64_t>(value >> 64), static_cast<std::uint64_t>(value));
  } else {
    return value;
  }
}

template <OperationKind Kind>
[[gnu::noinline, gnu::flatten]] void take_atomic_turn(Thread& self, const volatile void* address,
                                                      int order, Site site) {
  announce(self, Kind, site, address, ObjectKind::atomic);
  self.pending.memory_order = static_cast<std::uint8_t>(order);
  take_turn(self);  // Last, so that a thread that is switched to has one return less to mispredict.
}

template <class T>
T read_atomic(Thread& self, T newest, int order, bool must_be_newest) {
  constexpr bool kWide = sizeof(T) > sizeof(std::uint64_t);
  const std::uint64_t value =
      read_location(self, *self.pending.object,
                    {digest(newest), order, sizeof(T), must_be_newest || kWide, true});
  return kWide ? newest : static_cast<T>(value);
}

template <auto Apply, class T>
void write_atomic(Thread& self, volatile T* address, T value, int order) {
  Apply(self, *self.pending.object, {digest<T>(*address), digest(value), order, sizeof(T), true});
  this_step().value = static_cast<std::uint64_t>(value);
  *address = value;
}

// Out of control, every operation is a real seq_cst compare-exchange loop.
template <class T, class Change>
T update_for_real(volatile T* address, Change change) {
  for (T old = *address;;) {
    const T found = __sync_val_compare_and_swap(address, old, change(old));
    if (found == old) return old;
    old = found;
  }
}

template <class T>
T load_atomic(const volatile T* address, int order, Site site) {
  if (current == nullptr) {
    if constexpr (sizeof(T) <= sizeof(std::uint64_t)) {
      return __atomic_load_n(address, __ATOMIC_SEQ_CST);
    } else {
      return update_for_real(const_cast<volatile T*>(address), [](T old) { return old; });
    }
  }
  Thread& self = *current;
  take_atomic_turn<OperationKind::load>(self, address, order, site);
  return read_atomic<T>(self, *address, order, false);
}

template <class T>
void store_atomic(volatile T* address, T value, int order, Site site) {
  if (current == nullptr) {
    update_for_real(address, [&](T) { return value; });
    return;
  }
  Thread& self = *current;
  take_atomic_turn<OperationKind::store>(self, address, order, site);
  write_atomic<write_location>(self, address, value, order);
}

template <class T, class Change>
T update_atomic(volatile T* address, int order, Site site, Change change) {
  if (current == nullptr) return update_for_real(address, change);
  Thread& self = *current;
  take_atomic_turn<OperationKind::update>(self, address, order, site);
  const T old = *address;
  write_atomic<update_location, T>(self, address, change(old), order);
  return old;
}

enum class Strength { strong, weak };

template <class T>
bool compare_exchange(volatile T* address, T& expected, T desired, int order, int failure_order,
                      Strength strength, Site site) {
  if (current == nullptr) {
    const T wanted = expected;
    expected = __sync_val_compare_and_swap(address, wanted, desired);
    return expected == wanted;
  }
  Thread& self = *current;
  take_atomic_turn<OperationKind::update>(self, address, order, site);
  const T found = *address;
  if (found == expected && (strength == Strength::strong || !run.rules.weak_memory ||
                            choose_value(self, ChoiceKind::weak_cas, 2) == 0)) {
    write_atomic<update_location>(self, address, desired, order);
    return true;
  }
  read_atomic(self, found, failure_order, true);
  this_step().result = found == expected ? StepResult::spurious : StepResult::failed;
  expected = found;
  return false;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define POOLCHECK_UPDATE(bits, T, name, result)                                              \
  POOLCHECK_EXPORT T POOLCHECK_ENTRY(atomic##bits##_##name)(volatile T * address, T operand, \
                                                            int order) {                     \
    return update_atomic(address, order_of(order), POOLCHECK_SITE,                           \
                         [=]([[maybe_unused]] T old) { return static_cast<T>(result); });    \
  }

#define POOLCHECK_COMPARE(bits, T, strength)                                                       \
  POOLCHECK_EXPORT int POOLCHECK_ENTRY(atomic##bits##_compare_exchange_##strength)(                \
      volatile T * address, T * expected, T desired, int order, int failure_order) {               \
    return compare_exchange(address, *expected, desired, order_of(order), order_of(failure_order), \
                            Strength::strength, POOLCHECK_SITE);                                   \
  }

#define POOLCHECK_ATOMICS(bits, T)                                                                \
  POOLCHECK_EXPORT T POOLCHECK_ENTRY(atomic##bits##_load)(const volatile T* address, int order) { \
    return load_atomic(address, order_of(order), POOLCHECK_SITE);                                 \
  }                                                                                               \
  POOLCHECK_EXPORT void POOLCHECK_ENTRY(atomic##bits##_store)(volatile T * address, T value,      \
                                                              int order) {                        \
    store_atomic(address, value, order_of(order), POOLCHECK_SITE);                                \
  }                                                                                               \
  POOLCHECK_EXPORT T POOLCHECK_ENTRY(atomic##bits##_compare_exchange_val)(                        \
      volatile T * address, T expected, T desired, int order, int failure_order) {                \
    compare_exchange(address, expected, desired, order_of(order), order_of(failure_order),        \
                     Strength::strong, POOLCHECK_SITE);                                           \
    return expected;                                                                              \
  }                                                                                               \
  POOLCHECK_COMPARE(bits, T, strong)                                                              \
  POOLCHECK_COMPARE(bits, T, weak)                                                                \
  POOLCHECK_UPDATE(bits, T, exchange, operand)                                                    \
  POOLCHECK_UPDATE(bits, T, fetch_add, old + operand)                                             \
  POOLCHECK_UPDATE(bits, T, fetch_sub, old - operand)                                             \
  POOLCHECK_UPDATE(bits, T, fetch_and, old& operand)                                              \
  POOLCHECK_UPDATE(bits, T, fetch_or, old | operand)                                              \
  POOLCHECK_UPDATE(bits, T, fetch_xor, old ^ operand)                                             \
  POOLCHECK_UPDATE(bits, T, fetch_nand, ~(old & operand))
// NOLINTEND(bugprone-macro-parentheses)

POOLCHECK_ATOMICS(8, std::uint8_t)
POOLCHECK_ATOMICS(16, std::uint16_t)
POOLCHECK_ATOMICS(32, std::uint32_t)
POOLCHECK_ATOMICS(64, std::uint64_t)
POOLCHECK_ATOMICS(128, __uint128_t)

POOLCHECK_EXPORT void POOLCHECK_ENTRY(atomic_thread_fence)(int order) {
  if (current == nullptr) return __atomic_thread_fence(__ATOMIC_SEQ_CST);
  Thread& self = *current;
  announce(self, OperationKind::fence, POOLCHECK_SITE);
  self.pending.memory_order = static_cast<std::uint8_t>(order_of(order));
  take_turn(self);
  apply_fence(self, order_of(order));
}

POOLCHECK_EXPORT void POOLCHECK_ENTRY(atomic_signal_fence)(int /*order*/) {}

}  // namespace poolcheck::scheduler
