#include "strategies/pos.hpp"

namespace poolcheck::scheduler {
namespace {

class PlainPos final : public Pos {};
constinit PlainPos plain_pos;

}  // namespace

Strategy& pos_strategy() { return plain_pos; }

}  // namespace poolcheck::scheduler
