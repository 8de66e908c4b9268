#include "core/racy_places.hpp"

#include <bitset>

#include "core/announcements.hpp"
#include "core/random.hpp"

namespace poolcheck::scheduler {
namespace {

struct PlaceFilter {
  static constexpr std::size_t kBits = 4096;
  static std::size_t bit_of(std::uintptr_t address) {
    return mix(steady_part_of(address) / 8, 0) % kBits;
  }

  std::bitset<kBits> bits;
  bool any = false;
};
constinit PlaceFilter known_places;
constinit PlaceFilter new_places;

}  // namespace

bool begin_racy_places(bool forget) {
  if (forget && known_places.any) known_places = {};
  if (new_places.any) new_places = {};
  return known_places.any;
}

void note_racy_place(std::uintptr_t address) {
  new_places.bits[PlaceFilter::bit_of(address)] = new_places.any = true;
}

void commit_racy_places() {
  if (!new_places.any) return;
  known_places.bits |= new_places.bits;
  known_places.any = true;
}

bool is_racy_place(std::uintptr_t address) {
  return known_places.bits[PlaceFilter::bit_of(address)];
}

}  // namespace poolcheck::scheduler
