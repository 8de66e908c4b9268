// What a header's author says, in comments or by the choice of names, about things that no
// experiment can settle.
#pragma once

#include <cstdint>
#include <string>

#include "infer/candidates.hpp"

namespace poolcheck::cli {

enum class BacklogIntent : std::uint8_t { unstated, runs, dropped };

// What `comment`, in lower case, says becomes of queued tasks. Unless it is the destructor's own,
// only its sentences about destruction count.
BacklogIntent backlog_intent(const std::string& comment, bool is_the_destructors);

// From the comments on the destructor, the class and the file.
BacklogIntent backlog_intent(const Header& header, const Class& pool);

// Whether `comment`, in lower case, says that only one thread may make the call.
bool limits_to_one_thread(const std::string& comment);

// Whether a name in the header, or a comment on the pool or its submit, speaks of dropping tasks.
bool speaks_of_dropping(const Header& header, const Class& pool, const Place& submit);

// Whether the pool plainly has one queue and nothing else for each worker but a thread.
bool has_one_queue(const Class& pool);

// Whether the pool seems to keep a queue for each worker.
bool has_worker_queues(const Header& header, const Class& pool);

}  // namespace poolcheck::cli
