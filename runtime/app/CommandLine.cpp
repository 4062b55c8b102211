#include "runtime/app/CommandLine.h"

#include "runtime/app/Misuse.h"
#include "runtime/app/Session.h"
#include "runtime/base/CoreDumps.h"
#include "runtime/base/Parallel.h"
#include "runtime/model/Chance.h"
#include "runtime/model/Sharing.h"

#include <CLI/CLI.hpp>

namespace lutc {
namespace {

const std::string secretHelp = "The secret key, which stays with the data's owner";
const std::string evalHelp = "The evaluation key, which the server gets";
const std::string publicHelp = "The public key, with which anyone can encrypt";

class CommandLine {
public:
  explicit CommandLine(const Tool &tool);

  void run(int argc, char **argv);

private:
  /// Null if the tool lacks the command.
  CLI::App *addCommand(const std::string &name, const Tool::Command &command,
                       const std::string &help);
  void addCommon(CLI::App &command);
  void addForce(CLI::App &command);
  void addFailure(CLI::App &command);
  void addEvaluation(CLI::App &command);
  void addInterface(CLI::App &command, bool isRequired);
  CLI::Option *addRows(CLI::App &command, const std::string &help);
  void addCkksCommands();
  void takeFilesFromValues();

  const Tool &tool;
  CLI::App app;
  CommandOptions options;
  std::string input, results;
  const Tool::Command *chosen = nullptr;
};

void CommandLine::addCommon(CLI::App &command) {
  command.add_option("--entry", options.entry, "The entry point (default: main)")
      ->type_name("NAME");
  command
      .add_option("--threads", options.threads,
                  "How many threads to run (default: all that it may)")
      ->check(CLI::Range(1, maxThreads));
}

CLI::App *CommandLine::addCommand(const std::string &name, const Tool::Command &command,
                                  const std::string &help) {
  if (!command)
    return nullptr;
  CLI::App *added = app.add_subcommand(name, help);
  added->callback([this, &command] { chosen = &command; });
  addCommon(*added);
  return added;
}

void CommandLine::addForce(CLI::App &command) {
  command.add_flag("--force", options.force, "Let an output replace a key");
}

void CommandLine::addFailure(CLI::App &command) {
  command
      .add_option_function<std::string>(
          "--failure", [&](const std::string &text) { options.log2Failure = parseChance(text); },
          "Accept a program whose rows are wrong this often (default: 2^-128)")
      ->type_name("P");
}

void CommandLine::addEvaluation(CLI::App &command) {
  command
      .add_option_function<std::string>(
          "--device", [&](const std::string &name) { options.device = deviceNamed(name); },
          "What computes (default: what it was built for)")
      ->type_name("cpu|cuda");
  addPath(command, "--stats", options.stats, "Where to write times and counts, as JSON");
}

void CommandLine::addInterface(CLI::App &command, bool isRequired) {
  if (tool.readsInterface)
    addPath(command, "--interface", options.interface, "What the program's 'interface' printed")
        ->required(isRequired);
}

CLI::Option *CommandLine::addRows(CLI::App &command, const std::string &help) {
  addPath(command, "--input", input, "Rows as JSON, JSON Lines or CSV; - for standard input");
  return command.add_option("values", options.rows.assignments, help)->type_name("NAME=VALUE");
}

void CommandLine::addCkksCommands() {
  auto addFiles = [&](CLI::App &command) {
    addInterface(command, /*isRequired=*/true);
    addPath(command, "-o,--output", options.output, "Where to write it")->required();
    addForce(command);
  };
  auto addSwitching = [&](CLI::App &command, const std::string &help) {
    addPath(command, "--switch-key", options.switchKey, "What 'switchkey' wrote")->required();
    addPath(command, "ciphertexts", results, help)->required();
    addFiles(command);
  };
  if (auto *command = addCommand("switchkey", tool.switchkey, "Make the keys to and from CKKS")) {
    addPath(*command, "--secret-key", options.secretKey, secretHelp)->required();
    addPath(*command, "--ckks-secret", options.ckksSecret,
            "The CKKS secret, as JSON; - for standard input")
        ->required();
    addFiles(*command);
  }
  if (auto *command =
          addCommand("from-ckks", tool.fromCkks, "Turn CKKS ciphertexts into inputs for 'eval'")) {
    addSwitching(*command, "One for each row, as JSON; - for standard input");
    command->add_option("--parameter", options.parameter, "Which they hold, if there are several")
        ->type_name("NAME");
  }
  if (auto *command = addCommand("to-ckks", tool.toCkks, "Turn results into CKKS ciphertexts"))
    addSwitching(*command, "The encrypted results");
}

void CommandLine::takeFilesFromValues() {
  for (const std::string &word : std::exchange(options.rows.assignments, {})) {
    std::error_code ignored;
    bool isFile = std::filesystem::is_regular_file(word, ignored);
    if (word.empty())
      throw UsageError("the file name is empty");
    if (!isFile && word.find('=') != word.npos)
      options.rows.assignments.push_back(word);
    // The synopsis reads `[public NAME=VALUE ...]`, and some will type the word.
    else if (word != "public" || (isFile && options.files.empty()))
      options.files.push_back(word);
  }
}

CommandLine::CommandLine(const Tool &tool) : tool(tool), app(tool.description) {
  app.require_subcommand(0, 1);
  addCommon(app);
  if (auto *command = addCommand("interface", tool.interface, "Print what lutc-client needs")) {
    addPath(*command, "-o,--output", options.output, "Where to write it instead");
    addForce(*command);
  }
  if (auto *command = addCommand("keygen", tool.keygen, "Make a secret and an evaluation key")) {
    addInterface(*command, /*isRequired=*/true);
    addPath(*command, "--secret-key", options.secretKey, secretHelp)->required();
    addPath(*command, "--eval-key", options.evalKey, evalHelp)->required();
    addPath(*command, "--public-key", options.publicKey, publicHelp);
    auto addCount = [&](const std::string &name, int &count, const std::string &help) {
      return command->add_option(name, count, help)->check(CLI::Range(2, maxHolders));
    };
    CLI::Option *holders = addCount("--holders", options.holders,
                                    "Of a shared key: how many shares to write, as FILE.1 and on");
    holders->needs(addCount("--needed", options.needed, "How many of them it takes to decrypt")
                       ->needs(holders));
    command->add_flag("--force", options.force, "Replace existing keys");
    addFailure(*command);
  }
  if (auto *command =
          addCommand("evalkey", tool.evalkey, "Make an evaluation key for a secret key")) {
    addInterface(*command, /*isRequired=*/true);
    addPath(*command, "--secret-key", options.secretKey, secretHelp)->required();
    addPath(*command, "-o,--output", options.output, "Where to write it")->required();
    addForce(*command);
    addFailure(*command);
  }
  if (auto *command = addCommand("encrypt", tool.encrypt, "Encrypt all or some parameters")) {
    addInterface(*command, /*isRequired=*/true);
    CLI::Option *secret = addPath(*command, "--secret-key", options.secretKey, secretHelp);
    addPath(*command, "--public-key", options.publicKey, publicHelp)->excludes(secret);
    addRows(*command, "Values that hold for every row");
    addPath(*command, "-o,--output", options.output, "Where to write the ciphertexts")->required();
    addForce(*command);
  }
  if (auto *command = addCommand("eval", tool.eval, "Compute on ciphertexts, with no secret key")) {
    addPath(*command, "--eval-key", options.evalKey, evalHelp)->required();
    addRows(*command, "Files of ciphertexts; public values that hold for every row; and "
                      "NAME=@FILE or NAME=@FILE:0 for an earlier result or its first member")
        ->type_name("FILE... NAME=VALUE");
    addPath(*command, "-o,--output", options.output, "Where to write the results")->required();
    addEvaluation(*command);
    command->add_flag("--resume", options.resume, "Go on with a job that was stopped, if any");
    addForce(*command);
  }
  if (auto *command = addCommand("decrypt", tool.decrypt, "Print each row as a line of JSON")) {
    addInterface(*command, /*isRequired=*/false);
    addPath(*command, "--secret-key", options.secretKey, secretHelp)->required();
    addPath(*command, "ciphertexts", results, "The encrypted results")->required();
    addPath(*command, "-o,--output", options.output,
            "With a share of a key: where to write its part");
  }
  if (auto *command =
          addCommand("combine", tool.combine, "Print the rows that holders' parts give")) {
    addPath(*command, "ciphertexts", results, "The encrypted results")->required();
    command->add_option("parts", options.files, "What each holder's 'decrypt' wrote")
        ->type_name("PART")
        ->required();
  }
  addCkksCommands();
  if (auto *command = addCommand("run", tool.run, "Do all of that in memory, with new keys")) {
    addRows(*command, "Values that hold for every row");
    addEvaluation(*command);
    addForce(*command);
  }
  if (auto *command = addCommand("inspect", tool.inspect, "Check files, and say what they hold"))
    command->add_option("files", options.files, "Interfaces, keys or ciphertexts")
        ->type_name("FILE")
        ->required();
}

void CommandLine::run(int argc, char **argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &help) {
    app.exit(help);
    return flushResults(std::cout);
  } catch (const CLI::ParseError &error) {
    if (std::vector<std::string> unknown = app.remaining();
        !unknown.empty() && app.get_subcommands().empty())
      throw UsageError(
          describeMissingCommand(app) +
          (unknown.front() == "eval" ? "\nnote: only the built program evaluates" : ""));
    throw UsageError(error.what());
  }
  if (!chosen)
    throw UsageError(describeMissingCommand(app));
  if (chosen == &tool.encrypt && options.secretKey.empty() && options.publicKey.empty())
    throw UsageError("--secret-key is required, or else --public-key");
  if (options.interface == "-" && (input == "-" || results == "-" || options.ckksSecret == "-"))
    throw UsageError("the interface and the " + std::string(input == "-" ? "rows" : "other file") +
                     " cannot both come from standard input");
  if (!input.empty())
    options.rows.file = input;
  if (!results.empty())
    options.files.insert(options.files.begin(), results);
  if (chosen == &tool.eval)
    takeFilesFromValues();
  // Only these two never hold a secret key or a private value.
  if (chosen != &tool.eval && chosen != &tool.interface)
    forbidCoreDumps();
  setThreadCount(options.threads);
  cleanUpOnSignals();
  (*chosen)(options);
}

} // namespace

int runCommandLine(const std::function<Tool()> &makeTool, int argc, char **argv) {
  try {
    Tool tool = makeTool();
    CommandLine(tool).run(argc, argv);
    return 0;
  } catch (const UsageError &error) {
    std::cerr << "error: " << error.what() << "\nRun with --help for the commands and options.\n";
    return 2;
  } catch (const FileInTheWay &error) {
    std::cerr << "error: " << error.what() << adviceToForce << "\n";
  } catch (const std::bad_alloc &) {
    std::cerr << "error: out of memory\n";
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << "\n";
  }
  return 1;
}

} // namespace lutc
