#pragma once

#include <memory>
#include <stop_token>
#include <utility>

#include "poolcheck/pool/errors.hpp"

namespace poolcheck::pool {

// A task's own stop source, fed by the submitter's token, its parent's link and the pool.
class StopLink {
 public:
  using Ptr = std::shared_ptr<StopLink>;

  StopLink(std::stop_token pool, const std::stop_token& own, const Ptr& parent)
      : pool_(std::move(pool)),
        ancestor_(parent && parent->depth_ == kMaxDepth ? parent->ancestor_ : parent),
        depth_(ancestor_ ? ancestor_->depth_ + 1 : 0),
        from_own_(own, Relay{source_}),
        from_above_(ancestor_ ? ancestor_->token() : pool_, Relay{source_}),
        from_parent_(parent != ancestor_ ? parent->token() : std::stop_token(), Relay{source_}) {}

  std::stop_token token() const { return source_.get_token(); }
  bool stop_requested() const { return source_.stop_requested(); }
  void request_stop() const { Relay{source_}(); }

  CancelReason reason() const {
    return pool_.stop_requested() ? CancelReason::pool_cancelled : CancelReason::stop_requested;
  }

 private:
  // A link keeps its ancestors alive, so that a stop passes through those that have finished. A
  // task that resubmits itself would grow that chain for ever, so it is cut at this length.
  static constexpr unsigned kMaxDepth = 64;

  struct Relay {
    // Works on a copy, since a callback that the stop sets off may destroy this link.
    void operator()() const { std::stop_source(target).request_stop(); }
    std::stop_source target;
  };

  std::stop_source source_;
  std::stop_token pool_;
  Ptr ancestor_;
  unsigned depth_;
  std::stop_callback<Relay> from_own_;
  std::stop_callback<Relay> from_above_;
  std::stop_callback<Relay> from_parent_;
};

}  // namespace poolcheck::pool
