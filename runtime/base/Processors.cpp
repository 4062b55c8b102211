#include "runtime/base/Processors.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace lutc {
namespace {

namespace fs = std::filesystem;

bool lists(const std::string &list, const std::string &item) {
  return ("," + list + ",").find("," + item + ",") != std::string::npos;
}

/// The process's group in the hierarchy of version 2, or in version 1's for CPU time.
fs::path ownGroup(const fs::path &root, bool isVersion2) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);)
    if (isVersion2 ? controllers.empty() : lists(controllers, "cpu"))
      return group;
  return {};
}

/// Infinite for a group without one, which version 2 writes as `max` and version 1 as -1.
double quotaOf(const fs::path &group) {
  double time = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? time / period : HUGE_VAL;
}

} // namespace

int processorCount() {
  std::array<cpu_set_t, 16> allowed{};
  return sched_getaffinity(0, sizeof allowed, allowed.data()) == 0
             ? CPU_COUNT_S(sizeof allowed, allowed.data())
             : 1;
}

std::optional<int> threadsFromEnvironment() {
  const char *text = std::getenv("OMP_NUM_THREADS");
  std::istringstream list(text ? text : "");
  int count = 0;
  char next = ',';
  list >> count >> next;
  return count > 0 && next == ',' ? std::optional(count) : std::nullopt;
}

std::optional<int> processorQuota(const fs::path &root) {
  double least = HUGE_VAL;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // The fields are those of proc_pid_mountinfo(5).
    std::istringstream fields(line);
    std::string skipped, top, mountPoint, type, options;
    fields >> skipped >> skipped >> skipped >> top >> mountPoint;
    while (fields >> skipped && skipped != "-") {
    }
    fields >> type >> skipped >> options;
    if (type != "cgroup2" && (type != "cgroup" || !lists(options, "cpu")))
      continue;
    // A container often sees only the part of the hierarchy from its own group down.
    fs::path group = root / fs::path(mountPoint).relative_path();
    least = std::min(least, quotaOf(group));
    for (const fs::path &step : ownGroup(root, type == "cgroup2").lexically_relative(top))
      least = std::min(least, quotaOf(group /= step));
  }
  return least < INT_MAX ? std::optional(int(std::ceil(least))) : std::nullopt;
}

} // namespace lutc
