#include "symbols/source_text.hpp"

#include <fstream>

namespace poolcheck::stress {

std::string code_on_line(const std::string& file, std::size_t number) {
  std::ifstream stream(file);
  std::string line;
  for (; number > 0; --number) {
    if (!std::getline(stream, line)) return "";
  }
  line = line.substr(0, line.find("//"));
  std::erase_if(line, [](unsigned char c) { return c <= ' ' || c > '~'; });
  return line;
}

}  // namespace poolcheck::stress
