// The evaluators of a server that several threads may call.
#pragma once

#include "runtime/exec/Evaluator.h"

#include <condition_variable>
#include <list>
#include <mutex>

namespace lutc {

class EvaluatorPool {
  struct Made {
    size_t entry, expectedRows;
    std::unique_ptr<Evaluator> evaluator;
  };

public:
  /// Setting up an evaluator on a GPU can take longer than a row does, and then the pool should
  /// keep those that are idle. The program and the keys must outlive it.
  EvaluatorPool(const lutc_program &program, const LoadedKeys &keys, bool keepsIdle)
      : program(program), keys(keys), keepsIdle(keepsIdle) {}

  /// Lends `body` an evaluator for about so many rows. If the device has no room for another, it
  /// waits for one that is in use.
  void lend(size_t entry, size_t rows, const std::function<void(Evaluator &)> &body);

private:
  Made take(size_t entry, size_t rows);
  void giveBack(Made made);

  const lutc_program &program;
  const LoadedKeys &keys;
  bool keepsIdle;

  std::mutex mutex;
  std::condition_variable returned;
  std::list<Made> idle;
  size_t lent = 0;
};

} // namespace lutc
