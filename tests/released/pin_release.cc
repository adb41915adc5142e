// Saves a file for each recipe, and its answers, from the library that it is linked with.
// usage: pin_release FOLDER
#include <exception>
#include <fstream>
#include <iostream>

#include "released/recipes.h"

int main(int count, char** arguments) try {
  using namespace sketchline;
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  std::ofstream answers(folder / "answers.txt");
  for (const test::Recipe& recipe : test::recipes()) {
    const std::filesystem::path path = folder / (recipe.name + ".sketch");
    cook(recipe)->save(path);
    answers << recipe.name << ": " << test::interview(AnySketch::load(path)) << '\n';
  }
  return answers.flush() ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
