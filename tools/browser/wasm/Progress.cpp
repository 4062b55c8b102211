// Tells the module's JavaScript what share of a call's work is done.
#include "runtime/base/Work.h"

#include <emscripten/em_js.h>

// NOLINTNEXTLINE(readability-identifier-naming)
EM_JS(void, reportShare, (double share), { Module["onProgress"](share); });

namespace lutc {

static uint64_t total, done, nextReport;

[[gnu::constructor]] static void observeWork() {
  workObserver.expect = [](uint64_t amount) {
    total = amount;
    done = nextReport = 0;
  };
  workObserver.add = [](uint64_t amount) {
    done += amount;
    if (total == 0 || done < nextReport)
      return;
    nextReport = done + total / 200;
    reportShare(double(done) / double(total));
  };
}

} // namespace lutc
