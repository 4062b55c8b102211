// What the C API's handles hold.
#pragma once

#include "runtime/abi/lutc.h"
#include "runtime/capi/runtime.h"
#include "runtime/exec/EvaluatorPool.h"
#include "runtime/io/files/KeyFiles.h"
#include "runtime/model/Interface.h"

// NOLINTBEGIN(readability-identifier-naming): C names

struct lutc_interface {
  lutc::Interface interface;
  std::string json;
  /// Whether it came from a file, and so from someone else, rather than from a program in hand.
  bool isReceived;
};

struct lutc_secret_key {
  lutc::Interface interface;
  lutc::KeyFile<lutc::SecretKeys> file;
};

struct lutc_public_key {
  lutc::Interface interface;
  lutc::KeyFile<lutc::PublicKey> file;
};

struct lutc_eval_key {
  lutc::KeyFile<lutc::SeededKeys> file;
};

struct lutc_server {
  lutc::Interface interface;
  lutc::KeySetId id;
  std::unique_ptr<lutc::LoadedKeys> keys;
  mutable lutc::EvaluatorPool evaluators;
  int threads;
};

// NOLINTEND(readability-identifier-naming)
