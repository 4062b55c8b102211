// The command line of a built program.

#include "runtime/app/Commands.h"
#include "runtime/app/Session.h"
#include "runtime/base/Parallel.h"

#include <CLI/CLI.hpp>

#include <filesystem>

namespace lutc {
namespace {

std::string describeEntries(const Interface &interface) {
  std::string text = "Computes on encrypted data:";
  for (const EntryInterface &entry : interface.entries) {
    std::string parameters;
    for (const Parameter &parameter : entry.signature.parameters)
      parameters += (parameters.empty() ? "" : ", ") + parameter.name + ": " +
                    (parameter.isPublic ? "public " : "") + formatShape(parameter.shape);
    text += "\n  " + entry.signature.name + "(" + parameters + ") -> " +
            formatShape(entry.signature.result);
  }
  return text + "\n";
}

class CommandLine {
public:
  explicit CommandLine(const lutc_program &program);

  int run(int argc, char **argv);

private:
  using Command = void (*)(const lutc_program &, const CommandOptions &);

  CLI::App &addCommand(const std::string &name, Command command, const std::string &help);
  void addCommon(CLI::App &command);
  CLI::Option *addRows(CLI::App &command, const std::string &help);
  void takeFilesFromValues();
  static CLI::Option *addPath(CLI::App &command, const std::string &name, std::string &path,
                              const std::string &help);

  const lutc_program &program;
  Interface interface;
  CLI::App app;
  CommandOptions options;
  std::string input, results;
  Command chosen = nullptr;
};

CLI::Option *CommandLine::addPath(CLI::App &command, const std::string &name, std::string &path,
                                  const std::string &help) {
  return command.add_option(name, path, help)
      ->type_name("FILE")
      ->check([](const std::string &text) { return text.empty() ? "the file name is empty" : ""; });
}

void CommandLine::addCommon(CLI::App &command) {
  command.add_option("--entry", options.entry, "The entry point (default: main)")
      ->type_name("NAME");
  command.add_option("--threads", options.threads, "How many threads to run (default: all)")
      ->check(CLI::Range(1, 1024));
}

CLI::App &CommandLine::addCommand(const std::string &name, Command command,
                                  const std::string &help) {
  CLI::App &added = *app.add_subcommand(name, help);
  added.callback([this, command] { chosen = command; });
  addCommon(added);
  return added;
}

CLI::Option *CommandLine::addRows(CLI::App &command, const std::string &help) {
  addPath(command, "--input", input, "Rows as JSON, JSON Lines or CSV; - for standard input");
  return command.add_option("values", options.rows.assignments, help)->type_name("NAME=VALUE");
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
    else if (word != "public" || (isFile && options.ciphertexts.empty()))
      options.ciphertexts.push_back(word);
  }
  if (options.ciphertexts.empty())
    throw UsageError("a file of ciphertexts is required");
}

CommandLine::CommandLine(const lutc_program &program)
    : program(program), interface(interfaceOf(program)), app(describeEntries(interface)) {
  app.require_subcommand(0, 1);
  addCommon(app);
  const std::string secretHelp = "The secret key, which stays with the data's owner";
  const std::string evalHelp = "The evaluation key, which the server gets";
  const std::string statsHelp = "Where to write times and counts, as JSON";

  CLI::App &keygen = addCommand("keygen", keygenCommand, "Make a secret key and an evaluation key");
  addPath(keygen, "--secret-key", options.secretKey, secretHelp)->required();
  addPath(keygen, "--eval-key", options.evalKey, evalHelp)->required();
  keygen.add_flag("--force", options.force, "Replace an existing secret key");

  CLI::App &encrypt =
      addCommand("encrypt", encryptCommand, "Encrypt rows of all or some parameters");
  addPath(encrypt, "--secret-key", options.secretKey, secretHelp)->required();
  addRows(encrypt, "Values that hold for every row");
  addPath(encrypt, "-o,--output", options.output, "Where to write the ciphertexts")->required();

  CLI::App &eval = addCommand("eval", evalCommand, "Compute on ciphertexts, with no secret key");
  addPath(eval, "--eval-key", options.evalKey, evalHelp)->required();
  addRows(eval, "Files of encrypted inputs, and public values that hold for every row")
      ->type_name("FILE... NAME=VALUE")
      ->required();
  addPath(eval, "-o,--output", options.output, "Where to write the encrypted results")->required();
  addPath(eval, "--stats", options.stats, statsHelp);

  CLI::App &decrypt = addCommand("decrypt", decryptCommand, "Print each row as a line of JSON");
  addPath(decrypt, "--secret-key", options.secretKey, secretHelp)->required();
  addPath(decrypt, "ciphertexts", results, "The encrypted results")->required();

  CLI::App &run = addCommand("run", runCommand, "Do all four in memory, with new keys");
  addRows(run, "Values that hold for every row");
  addPath(run, "--stats", options.stats, statsHelp);
}

int CommandLine::run(int argc, char **argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &help) {
    app.exit(help);
    flushResults(std::cout);
    return 0;
  } catch (const CLI::ParseError &error) {
    throw UsageError(error.what());
  }
  if (!chosen)
    throw UsageError("a command is needed: keygen, encrypt, eval, decrypt or run");
  if (!options.entry.empty())
    findEntry(interface, options.entry);
  if (!input.empty())
    options.rows.file = input;
  if (!results.empty())
    options.ciphertexts = {results};
  if (chosen == evalCommand)
    takeFilesFromValues();
  setThreadCount(options.threads);
  chosen(program, options);
  return 0;
}

} // namespace
} // namespace lutc

int lutc_main(const lutc_program *program, int argc, char **argv) {
  try {
    return lutc::CommandLine(*program).run(argc, argv);
  } catch (const lutc::UsageError &error) {
    std::cerr << "error: " << error.what() << "\nRun with --help for the commands and options.\n";
    return 2;
  } catch (const std::bad_alloc &) {
    std::cerr << "error: out of memory\n";
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << "\n";
  }
  return 1;
}
