// The commands that a built program offers.

#include "runtime/app/CkksCommands.h"
#include "runtime/app/Client.h"
#include "runtime/app/FailureBudget.h"
#include "runtime/app/Server.h"
#include "runtime/app/Session.h"
#include "runtime/io/files/InterfaceFile.h"

#include <unistd.h>

namespace lutc {

static void interfaceCommand(const Interface &interface, const CommandOptions &options) {
  std::string text = formatInterfaceFile(interface);
  if (options.output.empty()) {
    // Only a terminal gets a last line break, so that no shorter file is whole.
    std::cout << text << (isatty(STDOUT_FILENO) ? "\n" : "");
    return flushResults(std::cout);
  }
  OutputFile file(options.output, options.writing());
  file.write(text);
  file.commit();
}

/// Whoever runs the program itself has chosen it, budget and all, unless `--failure` says
/// otherwise.
template <auto MakeKeys>
static void withOwnBudget(const Interface &interface, CommandOptions options) {
  if (!options.log2Failure && !acceptsBudget(interface, std::nullopt)) {
    std::cerr << "warning: " << describeWeakBudget(interface) << "\n";
    options.log2Failure = interface.log2Failure;
  }
  MakeKeys(interface, options);
}

static Tool toolOf(const lutc_program &program) {
  auto interface = std::make_shared<const Interface>(interfaceOf(program));
  std::string description = "Computes on encrypted data:\n";
  for (const EntryInterface &entry : interface->entries)
    description += "  " + formatSignature(entry.signature) + "\n";
  auto withInterface = [&](auto *command) {
    return [=](const CommandOptions &options) {
      if (!options.entry.empty())
        findEntry(*interface, options.entry);
      command(*interface, options);
    };
  };
  return {.description = description,
          .interface = withInterface(interfaceCommand),
          .keygen = withInterface(withOwnBudget<keygenCommand>),
          .evalkey = withInterface(withOwnBudget<evalkeyCommand>),
          .encrypt = withInterface(encryptCommand),
          .eval = std::bind_front(evalCommand, std::cref(program)),
          .decrypt = withInterface(decryptCommand),
          .combine = combineCommand,
          .run = std::bind_front(runCommand, std::cref(program)),
          .switchkey = withInterface(switchkeyCommand),
          .fromCkks = withInterface(fromCkksCommand),
          .toCkks = withInterface(toCkksCommand)};
}

} // namespace lutc

int lutc_main(const lutc_program *program, int argc, char **argv) {
  return lutc::runCommandLine([&] { return lutc::toolOf(*program); }, argc, argv);
}
