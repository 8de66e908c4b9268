// A task of any type, as the queue holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "poolcheck/pool/detail/frame.hpp"
#include "poolcheck/pool/errors.hpp"

namespace poolcheck::pool {

enum class Outcome : std::uint8_t {
  completed,
  failed,
  cancelled,
  dropped,
  spent,  // Only the queue entry was left: a task that waited for this one has run it.
};

// Owns a body, which has these members:
//   Outcome run(Frame&)           May throw what a task with no future throws.
//   Outcome abandon(CancelReason) Resolves the future; `dropped` unless it had ended otherwise.
//   void salvage()                Runs an abandoned task after all.
// A small body is stored inline. Its move, and the destruction of what the move leaves behind,
// happen inside a queue operation and so must not use the pool.
class Job {
 public:
  static constexpr std::size_t kInlineBytes = 40;

  Job() = default;

  template <class Body, class... Args>
  explicit Job(std::in_place_type_t<Body> /*type*/, Args&&... args) {
    if constexpr (kFitsInline<Body>) {
      ::new (storage_) Body(std::forward<Args>(args)...);
      operations_ = &kOperations<Body>;
    } else {
      ::new (storage_) Boxed<Body>{std::make_unique<Body>(std::forward<Args>(args)...)};
      operations_ = &kOperations<Boxed<Body>>;
    }
  }

  Job(Job&& other) noexcept { take_from(other); }
  Job& operator=(Job&& other) noexcept {
    reset();
    take_from(other);
    return *this;
  }
  ~Job() { reset(); }

  explicit operator bool() const { return operations_ != nullptr; }

  Outcome run(Frame& frame) { return operations_->run(storage_, frame); }
  Outcome abandon(CancelReason reason) { return operations_->abandon(storage_, reason); }
  void salvage() { operations_->salvage(storage_); }

  void reset() noexcept {
    if (operations_ == nullptr) return;
    const Operations* operations = std::exchange(operations_, nullptr);
    if (operations->destroy != nullptr) operations->destroy(storage_);
  }

  // Written as it is queued. One word, since a slot of the ring has no more to spare. Bit-fields
  // would be stored in two parts, and the copy into the slot would stall on them halfway through.
  class Label {
   public:
    static constexpr unsigned kTimeBits = 56;

    Label() = default;
    Label(std::uint64_t queued_at, int priority)
        : word_(queued_at << (64 - kTimeBits) | static_cast<std::uint8_t>(priority)) {}

    // Clock ticks, or 0 unless it is of the timed sample.
    std::uint64_t queued_at() const { return word_ >> (64 - kTimeBits); }
    int priority() const { return static_cast<std::int8_t>(word_); }

   private:
    std::uint64_t word_ = 0;
  };
  Label label{};

 private:
  struct Operations {
    Outcome (*run)(void*, Frame&);
    Outcome (*abandon)(void*, CancelReason);
    void (*salvage)(void*);
    void (*relocate)(void* from, void* to);  // Null: copy the bytes.
    void (*destroy)(void*);                  // Null: nothing to do.
  };

  template <class Body>
  struct Boxed {
    Outcome run(Frame& frame) { return body->run(frame); }
    Outcome abandon(CancelReason reason) { return body->abandon(reason); }
    void salvage() { body->salvage(); }
    std::unique_ptr<Body> body;
  };

  template <class Body>
  static constexpr bool kFitsInline = std::is_nothrow_move_constructible_v<Body> &&
                                      sizeof(Body) <= kInlineBytes&& std::alignment_of_v<Body> <=
                                          alignof(void*);

  template <class Body>
  static Body& as(void* storage) {
    return *std::launder(static_cast<Body*>(storage));
  }

  template <class Body>
  static void destroy(void* storage) {
    as<Body>(storage).~Body();
  }

  template <class Body>
  static void relocate(void* from, void* to) {
    ::new (to) Body(std::move(as<Body>(from)));
    destroy<Body>(from);
  }

  template <class Body>
  static constexpr Operations kOperations{
      [](void* body, Frame& frame) { return as<Body>(body).run(frame); },
      [](void* body, CancelReason reason) { return as<Body>(body).abandon(reason); },
      [](void* body) { as<Body>(body).salvage(); },
      std::is_trivially_copyable_v<Body> ? nullptr : &relocate<Body>,
      std::is_trivially_destructible_v<Body> ? nullptr : &destroy<Body>};

  void take_from(Job& other) noexcept {
    operations_ = std::exchange(other.operations_, nullptr);
    label = other.label;
    if (operations_ == nullptr) return;
    if (operations_->relocate != nullptr) {
      operations_->relocate(other.storage_, storage_);
    } else {
      std::memcpy(storage_, other.storage_, kInlineBytes);
    }
  }

  const Operations* operations_ = nullptr;
  alignas(void*) std::byte storage_[kInlineBytes]{};
};

// The body of a task with no future.
template <class F>
class Posted {
 public:
  template <class G>
  Posted(std::in_place_t /*tag*/, G&& task) : task_(std::forward<G>(task)) {}

  Outcome run(Frame& frame) {
    static_cast<void>(call_task(task_, &frame));
    return Outcome::completed;
  }
  Outcome abandon(CancelReason /*reason*/) { return Outcome::dropped; }
  void salvage() { static_cast<void>(call_task(task_, nullptr)); }

 private:
  F task_;
};

// The body of a task with no future that something other than the pool can stop.
class Stoppable {
 public:
  Stoppable(StopLink::Ptr link, Job job) : link_(std::move(link)), job_(std::move(job)) {}

  Outcome run(Frame& frame) {
    if (link_->stop_requested()) return Outcome::cancelled;
    frame.link = &link_;
    return job_.run(frame);
  }
  Outcome abandon(CancelReason /*reason*/) {
    const bool called_off =
        link_->stop_requested() && link_->reason() == CancelReason::stop_requested;
    return called_off ? Outcome::cancelled : Outcome::dropped;
  }
  void salvage() { job_.salvage(); }

 private:
  StopLink::Ptr link_;
  Job job_;
};

}  // namespace poolcheck::pool
