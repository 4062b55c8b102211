#include "runtime/app/Progress.h"

#include <unistd.h>

#include <cmath>
#include <iostream>
#include <utility>

namespace lutc {

static std::string describeDuration(double seconds) {
  auto whole = uint64_t(std::ceil(seconds));
  if (whole < 100)
    return std::to_string(whole) + " s";
  uint64_t minutes = (whole + 30) / 60;
  return (minutes < 60 ? "" : std::to_string(minutes / 60) + " h ") + std::to_string(minutes % 60) +
         " min";
}

std::string describeProgress(const Task &task, double done, double seconds) {
  double reached = std::min(double(task.doneBefore) + done, double(task.rows));
  std::string text = task.activity + ": ";
  if (task.rows > 1)
    text += std::to_string(size_t(reached)) + " of " + std::to_string(task.rows) + " rows, ";
  return text + std::to_string(int(100 * reached / double(task.rows))) + "%, about " +
         describeDuration(seconds * (double(task.rows) - reached) / done) + " left";
}

Progress::Progress(Task given)
    : task(std::move(given)), isWanted(isatty(STDERR_FILENO)),
      sharesTerminal(task.prints && isatty(STDOUT_FILENO)) {}

void Progress::show(double done) {
  if (!isWanted || done <= 0 || watch.seconds() < nextUpdate)
    return;
  nextUpdate = watch.seconds() + 0.25;
  std::cerr << "\r" + describeProgress(task, done, watch.seconds()) + "\x1B[K" << std::flush;
  isShown = true;
}

void Progress::makeRoom() {
  if (sharesTerminal)
    clear();
}

void Progress::clear() {
  if (std::exchange(isShown, false))
    std::cerr << "\r\x1B[K" << std::flush;
}

} // namespace lutc
