// Compiles and runs programs for the front end's tests.
#pragma once

#include "dialect/Lut/Lut.h"
#include "frontend/Frontend.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace lutc::test {

/// Fails the test if the result is a module that does not verify.
struct Compiled {
  explicit Compiled(const std::string &source, const SourceLimits &limits = {},
                    const std::string &name = "test.lut");

  mlir::func::FuncOp entry(const std::string &name = "main") const;
  /// `arguments` is `NAME=VALUE` words. Gives the result's JSON, or else the diagnostics.
  std::string run(const std::string &arguments, const std::string &name = "main") const;
  size_t errorCount() const;

  template <class Op>
  size_t count() const {
    size_t found = 0;
    module.get().walk([&](Op) { ++found; });
    return found;
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string diagnostics;
};

/// A new folder that is removed at the end.
class Folder {
public:
  Folder();
  Folder(const Folder &) = delete;
  ~Folder();

  std::string pathOf(const std::string &name) const { return (path / name).string(); }
  void write(const std::string &name, const std::string &contents) const;

private:
  std::filesystem::path path;
};

std::string repeated(const std::string &text, size_t count);

} // namespace lutc::test
