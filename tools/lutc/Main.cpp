// The command line. Exit status: 0 done, 1 a bad program or data, 2 bad usage.
#include "compiler/Calibration/CostsFile.h"
#include "compiler/Keys/ExistingInterface.h"
#include "compiler/Keys/Quantities.h"
#include "runtime/app/Misuse.h"
#include "runtime/base/Error.h"
#include "runtime/base/Parallel.h"
#include "runtime/io/files/CkksFiles.h"
#include "runtime/io/files/InterfaceFile.h"
#include "tools/lutc/Commands.h"

#include <CLI/CLI.hpp>

#include <iostream>

using namespace lutc;

namespace {

constexpr int maxSamples = 100'000'000;

Technique parseTechnique(const std::string &name) {
  if (std::optional<Technique> technique = techniqueNamed(name))
    return *technique;
  std::string known;
  for (const TechniqueInfo &info : allTechniques())
    known += (known.empty() ? "" : ", ") + std::string(info.name);
  throw UsageError("there is no technique '" + name + "'\nnote: the techniques are " + known);
}

void addTechniques(CLI::App &command, const std::string &flag, TechniqueSet &set,
                   const std::string &help) {
  command
      .add_option_function<std::vector<std::string>>(
          flag,
          [&set](const std::vector<std::string> &names) {
            for (const std::string &name : names)
              set.insert(parseTechnique(name));
          },
          help)
      ->type_name("TECHNIQUE")
      ->allow_extra_args(false)
      ->delimiter(',');
}

void addPlanOptions(CLI::App &command, Request &request) {
  PlanOptions &options = request.options;
  command
      .add_option_function<std::string>(
          "--failure", [&](const std::string &text) { options.log2Failure = parseChance(text); },
          "Chance that one row's result is wrong [2^-128]")
      ->type_name("P");
  command
      .add_option_function<std::string>(
          "--max-key-size", [&](const std::string &text) { options.maxKeyBytes = parseSize(text); },
          "Largest evaluation key file [1G]")
      ->type_name("SIZE");
  command
      .add_option_function<int>(
          "--threads", [&](int count) { options.threads = request.threads = count; },
          "Threads to plan for and to run on [all; but only run plans for them]")
      ->check(CLI::Range(1, maxThreads));
  command
      .add_option_function<int>(
          "--rows", [&](int count) { options.rows = request.plannedRows = count; },
          "Rows at a time to plan for [1, or those that run is given]")
      ->check(CLI::Range(1, 1 << 20));
  command
      .add_option_function<std::string>(
          "--device", [&](const std::string &name) { options.costs.device = deviceNamed(name); },
          "What to plan for and to run on [cpu]")
      ->type_name("cpu|cuda");
  command.add_flag("--composable", options.composable, "Make every parameter and result lasting");
  command.add_flag("--compact-state", options.compactState,
                   "Store lasting results packed and shortened");
  command.add_flag("--public-key", options.publicKey,
                   "Allow for inputs that anyone encrypts under a public key");
  command.add_flag_callback(
      "--shared-key", [&] { options.sharedKey = options.publicKey = true; },
      "Split the secret key among holders, who decrypt final results together");
  addPath(command, "--ckks", request.ckksFile,
          "Take parameters from CKKS ciphertexts and return results to them, as the file says");
  CLI::Option *interface =
      addPath(command, "--interface", request.interfaceFile,
              "Compile for the keys and ciphertexts of an earlier program's interface");
  command.add_flag("--extend", options.extends, "Add the evaluation keys that the interface lacks")
      ->needs(interface);
  command.add_flag("--deterministic", options.deterministic,
                   "Use exact arithmetic, so that every machine gives the same result bytes");
  addTechniques(command, "--use", options.use, "Force a technique wherever it applies");
  addTechniques(command, "--avoid", options.avoid, "Forbid a technique");
  command
      .add_option_function<int>(
          "--digit-bits", [&](int bits) { options.digitBits = bits; },
          "Force the digit width [searched]")
      ->check(CLI::Range(1, maxSelectorBits));
  addPath(command, "--costs", request.costsFile,
          "Plan with the times that 'lutc calibrate' measured [built in]");
}

void loadCosts(Request &request) {
  if (request.costsFile.empty())
    return;
  if (request.options.device() != Device::Cpu)
    throw UsageError("--costs has a processor's times, so it cannot go with --device cuda");
  request.options.costs = readCosts(request.costsFile);
}

void loadCkks(Request &request) {
  if (!request.ckksFile.empty())
    request.options.ckks = readCkksDescription(request.ckksFile);
}

/// After all other options, since the interface must agree with them.
void loadInterface(Request &request) {
  if (request.interfaceFile == "-" && request.rows.file == "-")
    throw UsageError("the interface and the rows cannot both come from standard input");
  if (!request.interfaceFile.empty())
    adoptInterface(request.options, readSecureInterfaceFile(request.interfaceFile));
}

void addChoice(CLI::App &command, const std::string &flag, std::string &value,
               const std::vector<std::string> &choices, const std::string &help) {
  command.add_option(flag, value, help + " [" + value + "]")->check(CLI::IsMember(choices));
}

void addForce(CLI::App &command, Request &request) {
  command.add_flag("--force", request.writing.force, "Let an output replace a key");
}

void addOutput(CLI::App &command, Request &request) {
  command.add_option("-o,--output", request.output, "The file to write")->type_name("FILE");
  addForce(command, request);
}

void addCommands(CLI::App &app, Request &request) {
  auto add = [&](const std::string &name, void (*action)(const Request &),
                 const std::string &help) {
    return app.add_subcommand(name, help)->callback([&request, action] {
      loadCosts(request);
      loadCkks(request);
      loadInterface(request);
      action(request);
    });
  };
  auto addCompiling = [&](const std::string &name, void (*action)(const Request &),
                          const std::string &help) {
    CLI::App *command = add(name, action, help);
    command->add_option("program", request.program, "A .lut file")->required();
    if (name != "check")
      addPlanOptions(*command, request);
    if (name != "check" && name != "build")
      command
          ->add_option("--entry", request.entry,
                       name == "run" ? "The entry point, or with --mode clear any function [main]"
                                     : "The entry point [main]")
          ->type_name("NAME");
    return command;
  };

  addCompiling("check", checkCommand, "Report a program's errors and warnings");

  CLI::App *fmt = add("fmt", fmtCommand, "Format programs in place");
  fmt->add_option("files", request.files, ".lut files; - for standard input")->required();
  fmt->add_flag("--check", request.onlyChecks, "Change nothing, and fail if a file would change");

  CLI::App *lsp = add("lsp", lspCommand, "Serve an editor, by the language server protocol");
  // An empty group is left out of the help. Some editors pass the first, and the server itself the
  // second.
  lsp->add_flag("--stdio")->group("");
  lsp->add_option("--times", request.program)->group("");

  CLI::App *run = addCompiling("run", runCommand, "Compile a program and run it on some inputs");
  run->add_option("values", request.rows.assignments, "Inputs, as NAME=VALUE");
  run->add_option_function<std::string>(
         "--input", [&](const std::string &path) { request.rows.file = path; },
         "Rows as JSON, JSON Lines or CSV; - for standard input")
      ->type_name("FILE");
  addChoice(*run, "--mode", request.mode, {"encrypted", "simulate", "clear"}, "How to run");
  run->add_option("--stats", request.stats, "Write times and counts as JSON")->type_name("FILE");
  addForce(*run, request);

  CLI::App *build = addCompiling("build", buildCommand, "Compile a program to an executable");
  addOutput(*build, request);
  addChoice(*build, "--emit", request.emit, {"exe", "shared", "lut", "digit", "tfhe", "llvm"},
            "What to write");

  CLI::App *report =
      addCompiling("report", reportCommand, "Show the plan, its cost and why it won");
  report
      ->add_option("--format", request.reportFormat,
                   "The report's form [by the file's ending, or text]")
      ->check(CLI::IsMember({"text", "json", "html"}));
  addOutput(*report, request);

  addOutput(*add("calibrate", calibrateCommand, "Time this machine, for --costs"), request);

  CLI::App *noise = addCompiling("noise", noiseCommand, "Measure the plan's noise under real keys");
  noise->add_option("--samples", request.samples, "Samples of each kind of noise [4000]")
      ->check(CLI::Range(1, maxSamples));
  addChoice(*noise, "--format", request.format, {"text", "json"}, "The table's form");

  CLI::App *techniques =
      add("techniques", techniquesCommand, "List what --use and --avoid can name");
  addChoice(*techniques, "--format", request.format, {"text", "json"}, "The list's form");
}

int fail(int status, const std::string &message) {
  std::cerr << "error: " << message << "\n";
  return status;
}

} // namespace

int main(int argc, char **argv) {
  CLI::App app("Compiles integer and fixed-point programs to run on encrypted data.", "lutc");
  app.set_version_flag("--version", "lutc " LUTC_VERSION);
  app.require_subcommand(1);
  Request request;
  addCommands(app, request);
  cleanUpOnSignals();
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::Success &done) {
    return app.exit(done);
  } catch (const CLI::ParseError &error) {
    std::string fault = app.get_subcommands().empty() ? describeMissingCommand(app) : error.what();
    return fail(2, fault + "\nnote: see 'lutc --help'");
  } catch (const UsageError &error) {
    return fail(2, error.what());
  } catch (const FileInTheWay &error) {
    return fail(1, error.what() + adviceToForce);
  } catch (const Error &error) {
    return fail(1, error.what());
  } catch (const Reported &) {
    return 1;
  } catch (const std::bad_alloc &) {
    return fail(1, "out of memory");
  } catch (const std::exception &error) {
    return fail(1, std::string("internal error: ") + error.what());
  }
}
