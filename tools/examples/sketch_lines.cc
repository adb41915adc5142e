// Saves a sketch of any kind of the lines on standard input.
// usage: sketch_lines KIND FILE text|integers [NAME=NUMBER]...
#include <sketchline/sketchline.h>

#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::cerr << "usage: sketch_lines KIND FILE text|integers [NAME=NUMBER]...\n";
    return 2;
  }
  sketchline::Arguments arguments;
  for (const std::string option : std::span(argv, argc).subspan(4)) {
    const std::size_t equals = option.find('=');
    arguments[option.substr(0, equals)] = std::stod(option.substr(equals + 1));
  }
  sketchline::AnySketch sketch(argv[1], arguments);
  const bool is_text = std::string_view(argv[3]) == "text";
  for (std::string line; std::getline(std::cin, line);)
    sketch.add(is_text ? sketchline::Key(line) : sketchline::Key(std::stoll(line)));
  sketch->save(argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "sketch_lines: " << error.what() << '\n';
  return 1;
}
