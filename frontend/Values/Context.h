// Where evaluation is, how it got there, and how much work it has done.
#pragma once

#include "frontend/Diagnostics.h"
#include "frontend/Limits.h"
#include "runtime/base/BigInt.h"

#include <llvm/Support/SaveAndRestore.h>

#include <atomic>

namespace lutc::frontend {

/// Abandons an expression whose error has been reported. What depends on it fails in silence.
struct Failure {};

/// A call or a loop iteration that is under way.
struct Activity {
  enum class Kind { Call, Iteration, Element };

  Kind kind;
  Span span;
  /// The function, or the loop's variable.
  std::string_view name;
  /// The loop variable's value, or the index of the element that it holds.
  const BigInt *counter = nullptr;
};

class Context {
public:
  Context(const Sources &sources, Diagnostics &diagnostics, const SourceLimits &limits)
      : sources(sources), diagnostics(diagnostics), limits(limits) {}

  /// Each reports an error, with the calls and iterations that led to it.
  void report(Span span, const std::string &message, Notes notes = {});
  [[noreturn]] void fail(Span span, const std::string &message, Notes notes = {});
  [[noreturn]] void stop(Span span, const std::string &message, Notes notes = {});

  /// Runs `work`, and says whether it ended without a `Failure`.
  template <class Work>
  bool attempt(Work &&work) {
    try {
      work();
      return true;
    } catch (const Failure &) {
      countFailure();
      return false;
    }
  }

  uint64_t failureCount() const { return failures; }

  /// Counts work, and stops at the limits on steps and on memory.
  void spend(uint64_t count = 1);

  void stopIfCancelled() const {
    if (isCancelled && isCancelled->load(std::memory_order_relaxed))
      throw Stop();
  }

  /// Counts one level of the evaluator's recursion for as long as the result lives.
  [[nodiscard]] llvm::SaveAndRestore<uint64_t> descend(Span span) {
    if (depth >= limits.expressionDepth)
      stop(span, pastLimit("this code", limits.expressionDepth, "levels of nesting across calls"));
    return {depth, depth + 1};
  }

  /// The span itself, or for one in the library, the program's call that led there.
  Span visible(Span span) const { return span.begin >= libraryStart ? libraryCall : span; }

  std::string textOf(Span span) const { return std::string(sources.textOf(span)); }
  /// The source text, in quotes.
  std::string quote(Span span) const { return inQuotes(sources.excerpt(span)); }

  const Sources &sources;
  Diagnostics &diagnostics;
  const SourceLimits &limits;
  /// The expression being evaluated, which new operations and errors at a limit belong to.
  Span site;
  std::vector<Activity> trace;
  /// The library's text comes after all of the program's.
  uint32_t libraryStart = UINT32_MAX;
  Span libraryCall;
  /// Another thread may set it, to make the work stop.
  const std::atomic<bool> *isCancelled = nullptr;

private:
  void countFailure();

  uint64_t steps = 0, failures = 0, depth = 0;
};

/// Keeps an activity on the trace for as long as it lives.
class Traced {
public:
  Traced(Context &context, const Activity &activity) : context(context) {
    context.trace.push_back(activity);
  }
  Traced(const Traced &) = delete;
  ~Traced() { context.trace.pop_back(); }

private:
  Context &context;
};

} // namespace lutc::frontend
