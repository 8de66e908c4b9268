// The last line that a schedule printed, which is often all that tells one failing exit from
// another.
#pragma once

#include <string_view>

namespace poolcheck::scheduler {

void forget_last_words();
void note_printed(bool is_error, std::string_view text);

// From standard error if anything went there, else from standard output. Each number is a '#', and
// a path loses its folders.
const char* last_words();
bool has_spoken_in_this_step();

}  // namespace poolcheck::scheduler
