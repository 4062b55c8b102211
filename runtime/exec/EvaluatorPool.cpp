#include "runtime/exec/EvaluatorPool.h"

#include "runtime/base/Error.h"

namespace lutc {

EvaluatorPool::Made EvaluatorPool::take(size_t entry, size_t rows) {
  auto isOwn = [&](const Made &made) { return made.entry == entry; };
  auto suits = [&](const Made &made) {
    size_t most = made.evaluator->rowsAtOnce();
    return isOwn(made) && (rows <= most || most < made.expectedRows);
  };
  // They are made one at a time, since each takes its share of the memory that is free.
  std::unique_lock lock(mutex);
  while (true) {
    if (auto found = std::ranges::find_if(idle, suits); found != idle.end()) {
      Made made = std::move(*found);
      idle.erase(found);
      ++lent;
      return made;
    }
    idle.remove_if(isOwn);
    try {
      Made made{entry, rows, std::make_unique<Evaluator>(program, entry, keys, rows)};
      ++lent;
      return made;
    } catch (const DeviceFull &) {
      if (!idle.empty())
        idle.clear();
      else if (lent > 0)
        returned.wait(lock);
      else
        throw;
    }
  }
}

void EvaluatorPool::giveBack(Made made) {
  std::scoped_lock lock(mutex);
  if (made.evaluator)
    idle.push_back(std::move(made));
  --lent;
  returned.notify_all();
}

void EvaluatorPool::lend(size_t entry, size_t rows, const std::function<void(Evaluator &)> &body) {
  if (!keepsIdle) {
    Evaluator evaluator(program, entry, keys, rows);
    return body(evaluator);
  }
  Made made = take(entry, rows);
  try {
    body(*made.evaluator);
  } catch (...) {
    made.evaluator = nullptr;
    giveBack(std::move(made));
    throw;
  }
  giveBack(std::move(made));
}

} // namespace lutc
