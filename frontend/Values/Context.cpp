#include "frontend/Values/Context.h"

#include "frontend/Values/Value.h"

namespace lutc::frontend {

namespace {

std::string describe(const Activity &activity) {
  std::string name(activity.name);
  if (activity.kind == Activity::Kind::Call)
    return "in this call to " + inQuotes(name);
  if (activity.kind == Activity::Kind::Iteration)
    return "in the iteration with " + name + " = " + activity.counter->get_str();
  return "in the iteration for element " + activity.counter->get_str();
}

} // namespace

void Context::report(Span span, const std::string &message, Notes notes) {
  constexpr size_t innermost = 6, outermost = 2;
  size_t shown = std::ranges::count_if(
      trace, [&](const Activity &activity) { return activity.span.begin < libraryStart; });
  for (size_t i = shown; i-- > 0;) {
    if (i < outermost || i + innermost >= shown)
      notes.emplace_back(describe(trace[i]), trace[i].span);
    else if (i == outermost)
      notes.emplace_back("... and " + std::to_string(shown - innermost - outermost) +
                         " more calls and loops");
  }
  diagnostics.error(visible(span), message, notes);
}

void Context::fail(Span span, const std::string &message, Notes notes) {
  report(span, message, std::move(notes));
  throw Failure();
}

void Context::stop(Span span, const std::string &message, Notes notes) {
  report(span, message, std::move(notes));
  throw Stop();
}

void Context::countFailure() {
  // Unwinding is slow, and by now the failures only repeat errors that have been printed.
  constexpr uint64_t mostFailures = 20'000;
  if (++failures > mostFailures)
    throw Stop();
}

void Context::spend(uint64_t count) {
  stopIfCancelled();
  steps += count;
  if (steps > limits.steps)
    stop(site, pastLimit("the unrolled program", limits.steps, "evaluation steps"));
  if (bytesInValues() > limits.valueBytes)
    stop(site, pastLimit("the unrolled program", limits.valueBytes, "bytes of live values"));
}

} // namespace lutc::frontend
