// What a plan costs and why it was chosen, as plain data and in each format.
#pragma once

#include "compiler/Pipeline/Pipeline.h"
#include "frontend/SourceText.h"

namespace lutc {

/// What one part of a program takes of a row's work.
struct Spending {
  /// From 0 to 1, and the same share of the predicted time.
  double timeShare = 0, seconds = 0;
  size_t rotations = 0;

  Spending &operator+=(const Spending &other) {
    timeShare += other.timeShare;
    seconds += other.seconds;
    rotations += other.rotations;
    return *this;
  }
};

/// Summed over all the loops and calls that reach it, and without its operands.
struct ExpressionReport {
  std::string text, file, function;
  unsigned line = 0, column = 0;
  PlaceChoice choice;
  TechniqueCounts techniques;
  Spending cost;
};

struct LineReport {
  std::string file;
  unsigned line = 0;
  TechniqueCounts techniques;
  Spending cost;
  /// The least margin of its rotations, in standard deviations of their noise; 0 if it has none.
  double marginDeviations = 0;
};

/// The expressions that are written in it, and so not those of the functions that it calls.
struct FunctionReport {
  std::string name, file;
  Spending cost;
};

/// One role that a key has in a zone.
struct KeyUse {
  enum Kind { KeySwitch, Rotation };

  std::string_view role;
  Kind kind;
  /// A position among the keys of its kind.
  int key;

  bool operator==(const KeyUse &) const = default;
};

struct ZoneReport {
  int digitBits = 0, selectorBits = 0, secret = 0;
  std::vector<KeyUse> keys;
  Spending cost;
};

/// A parameter that comes from CKKS, or with no name the result that goes there.
struct CkksReport {
  std::string parameter;
  CkksValue value;
  /// The most by which the program's number differs from the one that is meant in CKKS.
  double error = 0;
};

/// For one row of one entry point.
struct Report {
  std::string entry;
  PlanOptions options;
  Mapping mapping;
  std::vector<ZoneKeys> zoneKeys;
  Interface interface;
  std::vector<CkksReport> ckks;

  double log2Failure = 0;
  double seconds = 0;
  size_t rotations = 0, keySwitches = 0, refreshes = 0;
  /// The batches that hold rotations, which must run one after another.
  size_t depth = 0;
  TechniqueCounts techniques;

  uint64_t evalKeyBytes = 0;
  /// Of the keys to and from CKKS, without their file's header.
  uint64_t switchKeyBytes = 0;
  /// Prepared keys and live ciphertexts, while evaluating.
  uint64_t memoryBytes = 0;
  /// What a server takes once, before its first row.
  double loadSeconds = 0;
  /// Without the files' headers.
  uint64_t inputBytes = 0, resultBytes = 0;
  /// The lasting part of the result, and the time that a later call takes to read it all as digits.
  uint64_t stateBytes = 0;
  double unpackSeconds = 0;

  std::vector<ZoneReport> zones;
  /// Those with a cost or a rule, and the functions that hold them, the dearest first.
  std::vector<ExpressionReport> expressions;
  std::vector<FunctionReport> functions;
  /// Those with rotations or CMUXes, in order.
  std::vector<LineReport> lines;
  std::vector<Alternative> alternatives;

  /// A wrong decryption that others can see may leak the key.
  bool hasWeakBudget() const { return options.log2Failure > PlanOptions().log2Failure; }
};

/// An expression has its text only if its file is among `sources`.
Report makeReport(const CheckedPlan &checked, const PlanOptions &options, size_t entry,
                  llvm::ArrayRef<SourceText> sources);

std::string formatText(const Report &report);
std::string formatJson(const Report &report);

std::string formatTechniquesText();
std::string formatTechniquesJson();

} // namespace lutc
