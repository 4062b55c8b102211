// The words for a command line that is refused.
#pragma once

#include <CLI/CLI.hpp>

namespace lutc {

/// Ends the message of a `FileInTheWay`.
inline const std::string adviceToForce = ", or pass --force to replace it";

/// An option that names a file, and refuses an empty name.
inline CLI::Option *addPath(CLI::App &command, const std::string &name, std::string &path,
                            const std::string &help) {
  return command.add_option(name, path, help)
      ->type_name("FILE")
      ->check([](const std::string &text) { return text.empty() ? "the file name is empty" : ""; });
}

/// For when no command was recognised. CLI11's own message does not say which there are.
inline std::string describeMissingCommand(const CLI::App &app) {
  std::string names;
  for (const CLI::App *command : app.get_subcommands(nullptr))
    names += (names.empty() ? "" : ", ") + command->get_name();
  if (app.remaining().empty())
    return "a command is needed, one of: " + names;
  return "'" + app.remaining().front() + "' is not one of the commands: " + names;
}

} // namespace lutc
