// The number of workers changes.
#include "specimen.hpp"

namespace resizing {

using namespace specimens;

enum class Bug { none, shrinking_detaches_workers, resize_replaces_queue };

// A worker whose index is not below the size leaves after its task.
class ResizingPool : MutexPool<Bug> {
 public:
  ResizingPool(const Setup& setup, Bug bug) : MutexPool(bug), size_(setup.workers) {
    crew_.start(
        size_, [this](std::size_t index) { work(index); }, [this] { request_stop(); });
  }
  ~ResizingPool() { stop_and_join(); }

  bool submit(Task task) { return push(std::move(task)); }

  void resize(std::size_t workers) {
    {
      const Lock lock(mutex_);
      size_ = workers;
      if (has(Bug::resize_replaces_queue)) queue_ = {};
      work_ready_.notify_all();
    }
    std::vector<std::thread>& threads = crew_.threads();
    for (; threads.size() > workers; threads.pop_back()) {
      has(Bug::shrinking_detaches_workers) ? threads.back().detach() : threads.back().join();
    }
    while (threads.size() < workers) {
      threads.emplace_back([this, index = threads.size()] { work(index); });
    }
  }

 private:
  void work(std::size_t index) {
    Lock lock(mutex_);
    while (true) {
      work_ready_.wait(lock, [&] { return index >= size_ || stopping_ || !queue_.empty(); });
      if (index >= size_ || queue_.empty()) return;
      run_next(lock);
    }
  }

  std::size_t size_;
};

TWIN(ResizingPool);
SPECIMEN(ResizingPool, shrinking_detaches_workers, "workers-joined");
SPECIMEN(ResizingPool, resize_replaces_queue, "accepted-runs");

}  // namespace resizing
