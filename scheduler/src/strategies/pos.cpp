#include "strategies/pos.hpp"

#include "strategies/routine_turn.hpp"

namespace poolcheck::scheduler {

Strategy& pos_strategy() { return WithRoutineTurn<Pos>::instance; }

}  // namespace poolcheck::scheduler
