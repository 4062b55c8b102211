#include "runtime/exec/Backend.h"

#include "runtime/base/Error.h"

#include <exception>

struct lutc_context { // NOLINT(readability-identifier-naming): a C name
  const std::function<void(lutc::abi::Batch)> &body;
  const uint64_t *constants;
  /// No exception can pass through compiled code.
  std::exception_ptr failure;
};

void lutc_run_batch(lutc_context *context, const uint32_t *batch) {
  try {
    if (!context->failure)
      context->body({batch, context->constants});
  } catch (...) {
    context->failure = std::current_exception();
  }
}

namespace lutc {

CellWords::CellWords(const KeyParameters &keys) {
  for (const SecretParameters &secret : keys.secrets)
    if (secret.log2Modulus == 64) {
      slot = std::max(slot, lweWords(secret));
      table = std::max(table, glweWords(secret));
    } else {
      selector = std::max(selector, lweWords(secret));
    }
}

void forEachBatch(const lutc_entry &entry, const std::function<void(abi::Batch)> &body) {
  lutc_context context{body, entry.constants};
  entry.evaluate(&context);
  if (context.failure)
    std::rethrow_exception(context.failure);
}

void refuseUnknownStage() {
  throw Error("the program has a kind of batch that this runtime does not know");
}

} // namespace lutc
