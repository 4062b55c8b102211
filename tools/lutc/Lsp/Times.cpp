#include "tools/lutc/Lsp/Times.h"

#include "compiler/Keys/Quantities.h"
#include "compiler/Report/Report.h"
#include "dialect/Lut/SourceRange.h"
#include "frontend/Frontend.h"
#include "frontend/Syntax/Reader.h"
#include "runtime/base/Descriptor.h"
#include "runtime/base/Error.h"
#include "tools/lutc/Lsp/Protocol.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

namespace lutc::lsp {

void printTimes(const std::string &path) {
  constexpr int lowPriority = 19;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpriority(PRIO_PROCESS, 0, lowPriority);
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  std::vector<SourceText> sources;
  mlir::OwningOpRef<mlir::ModuleOp> module =
      compileText(context, frontend::readSource("/dev/stdin", SourceLimits().sourceBytes), path,
                  llvm::nulls(), {}, &sources);
  if (!module)
    return;
  optimizeLut(*module);
  CheckedPlan checked = planAndCheck(*module, {});

  std::map<std::pair<std::string, unsigned>, std::string> hints;
  auto add = [&](const std::string &file, unsigned line, const std::string &text) {
    std::string &hint = hints[{frontend::identityOf(file), line}];
    hint += (hint.empty() ? "" : "; ") + text;
  };
  for (auto [index, function] : llvm::enumerate(module->getOps<mlir::func::FuncOp>())) {
    Report report = makeReport(checked, {}, index, sources);
    std::string whose = checked.analysis.entries.size() > 1 ? " of " + report.entry : "";
    for (const LineReport &line : report.lines)
      if (line.cost.seconds > 0)
        add(line.file, line.line,
            llvm::formatv("{0} ({1:f0}%{2})", formatSeconds(line.cost.seconds),
                          100 * line.cost.timeShare, whose));
    lut::SourceRange name = lut::sourceRangeOf(function.getLoc());
    add(name.file.str(), name.line, formatSeconds(report.seconds) + " in all");
  }
  for (const auto &[place, hint] : hints)
    llvm::outs() << Json{asUtf8(place.first), place.second, hint} << '\n';
}

Planning::Planning(std::string path, std::string text, std::function<void(Times)> done)
    : thread([this, path = std::move(path), text = std::move(text), done = std::move(done)] {
        Times times;
        try {
          times = plan(path, text);
        } catch (const Error &error) {
          times.fault = error.what();
        }
        if (std::lock_guard lock(mutex); !isStopped)
          done(std::move(times));
      }) {}

Planning::~Planning() {
  {
    std::lock_guard lock(mutex);
    isStopped = true;
    if (process)
      kill(process, SIGKILL);
  }
  thread.join();
}

Times Planning::plan(const std::string &path, const std::string &text) {
  // Files in memory, so that no source is left on a disk and no pipe fills.
  Descriptor input(memfd_create("source", MFD_CLOEXEC)), output(memfd_create("times", MFD_CLOEXEC));
  auto pathOf = [](const Descriptor &file) {
    return "/proc/self/fd/" + std::to_string(file.get());
  };
  std::string inputPath = pathOf(input), outputPath = pathOf(output), fault;
  if (!(std::ofstream(inputPath, std::ios::binary) << text << std::flush))
    throw Error("cannot hand the program to the planner");
  llvm::sys::ProcessInfo child;
  {
    std::lock_guard lock(mutex);
    if (isStopped)
      return {};
    child = llvm::sys::ExecuteNoWait("/proc/self/exe", {"lutc", "lsp", "--times", path},
                                     std::nullopt, {inputPath, outputPath, outputPath}, 0, &fault);
    process = child.Pid;
  }
  if (!child.Pid)
    throw Error(fault);
  // Its id stays taken until it is reaped, so no signal can reach another process.
  siginfo_t ending;
  while (waitid(P_PID, child.Pid, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  {
    std::lock_guard lock(mutex);
    process = 0;
  }
  int status = llvm::sys::Wait(child, std::nullopt, &fault).ReturnCode;
  std::string printed = frontend::readSource(outputPath, UINT32_MAX);
  if (status != 0)
    throw Error(printed + fault);

  Times times;
  for (llvm::StringRef line : llvm::split(printed, '\n')) {
    std::optional<Json> json = llvm::expectedToOptional(llvm::json::parse(line));
    if (const llvm::json::Array *hint = json ? json->getAsArray() : nullptr)
      times.hints[(*hint)[0].getAsString()->str()][*(*hint)[1].getAsInteger()] =
          *(*hint)[2].getAsString();
  }
  return times;
}

} // namespace lutc::lsp
