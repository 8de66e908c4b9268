// The rules of order and of room: priorities with ageing, tenants' turns, quotas and bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <map>

#include "poolcheck/pool/detail/job.hpp"
#include "poolcheck/pool/detail/ring.hpp"
#include "poolcheck/pool/options.hpp"

namespace poolcheck::pool {

// A lane for each tenant with tasks queued, and in it a list for each priority. Not thread-safe.
// Entries come and go by splicing, so no task is moved or destroyed under the caller's lock.
class Lanes {
 public:
  struct Entry {
    Job job;
    int priority = 0;
    std::uint64_t tenant = 0;
    std::size_t bytes = 0;
    std::int64_t arrival = 0;
  };
  using Entries = std::list<Entry>;

  explicit Lanes(const PoolOptions& options)
      : options_(options), ageing_(options.order == QueueOrder::priority ? options.ageing : 0) {}

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return bytes_; }

  // The tenant's limit is named first, as only dropping that tenant's tasks can lift it.
  Push room_for(const TaskOptions& task) const {
    const auto lane = by_tenant_.find(task.tenant);
    if (options_.tenant_quota != 0 && lane != by_tenant_.end() &&
        lane->second->size >= options_.tenant_quota) {
      return Push::tenant_full;
    }
    if (size_ >= options_.capacity) return Push::queue_full;
    if (bytes_ > options_.max_bytes || cost_of(task) > options_.max_bytes - bytes_) {
      return Push::bytes_full;
    }
    return Push::accepted;
  }

  // Takes the only entry of `from`, whether or not there is room. If it throws, nothing changed.
  void add(Entries& from, const TaskOptions& task) {
    Entry& entry = from.front();
    entry.priority = task.priority;
    entry.tenant = options_.tenant_quota != 0 ? task.tenant : 0;
    entry.bytes = cost_of(task);
    entry.arrival = arrivals_;

    auto known = by_tenant_.find(entry.tenant);
    if (known == by_tenant_.end()) {
      std::list<Lane> fresh(1);
      fresh.front().levels.try_emplace(entry.priority);
      known = by_tenant_.emplace(entry.tenant, fresh.begin()).first;
      turns_.splice(turns_.end(), fresh);
    }
    Entries& level = known->second->levels[entry.priority];
    level.splice(level.end(), from);
    ++known->second->size;
    ++arrivals_;
    ++size_;
    bytes_ += entry.bytes;
  }

  // The next task to run. Requires size() > 0.
  void take_next(Entries& into) {
    const Entry* best = nullptr;
    Entries* from = nullptr;
    for (auto& [priority, level] : turns_.front().levels) {
      if (best == nullptr || due(level.front()) < due(*best)) {
        best = &level.front();
        from = &level;
      }
    }
    turns_.splice(turns_.end(), turns_, turns_.begin());
    remove(*from, from->begin(), into);
  }

  // Removes one task to make room for `task`. False if `task` is itself the one to drop.
  bool take_victim(Overflow policy, const TaskOptions& task, Entries& into) {
    const Push lack = room_for(task);
    const bool oldest = policy == Overflow::drop_oldest;
    Entries* from = nullptr;
    Entries::iterator victim;
    for (Lane& lane : turns_) {
      for (auto& [priority, level] : lane.levels) {
        if (lack == Push::tenant_full && level.front().tenant != task.tenant) break;
        if (!oldest && priority >= task.priority) break;
        const auto entry = oldest ? level.begin() : std::prev(level.end());
        if (from == nullptr ||
            (oldest ? entry->arrival < victim->arrival : lower(*entry, *victim))) {
          from = &level;
          victim = entry;
        }
      }
    }
    if (from != nullptr) remove(*from, victim, into);
    return from != nullptr;
  }

 private:
  struct Lane {
    std::map<int, Entries> levels;  // None is empty.
    std::size_t size = 0;
  };

  std::size_t cost_of(const TaskOptions& task) const {
    return options_.max_bytes == kUnbounded ? 0 : task.bytes;
  }

  // Priority is a head start in arrivals. The rank never changes, yet every task ages.
  std::int64_t due(const Entry& entry) const { return entry.arrival - entry.priority * ageing_; }

  static bool lower(const Entry& a, const Entry& b) {
    return a.priority != b.priority ? a.priority < b.priority : a.arrival > b.arrival;
  }

  void remove(Entries& level, Entries::iterator entry, Entries& into) {
    into.splice(into.end(), level, entry);
    --size_;
    bytes_ -= entry->bytes;
    const auto known = by_tenant_.find(entry->tenant);
    if (level.empty()) known->second->levels.erase(entry->priority);
    if (--known->second->size == 0) {
      turns_.erase(known->second);
      by_tenant_.erase(known);
    }
  }

  const PoolOptions& options_;
  const std::int64_t ageing_;
  std::list<Lane> turns_;  // The first is served next. None is empty.
  std::map<std::uint64_t, std::list<Lane>::iterator> by_tenant_;
  std::int64_t arrivals_ = 0;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace poolcheck::pool
