#include "runtime/exec/Evaluator.h"

#include "runtime/base/Error.h"
#include "runtime/model/Columns.h"
#include "runtime/model/Digits.h"
#include "runtime/model/Json.h"

namespace lutc {
namespace {

const lutc_entry &entryOf(const lutc_program &program, size_t entry) {
  if (entry >= program.entry_count)
    throw Error("the program has no entry point number " + std::to_string(entry));
  return program.entries[entry];
}

void storeLeaf(std::span<uint64_t> words, const BigInt &leaf) {
  BigInt unsignedLeaf = floorMod(leaf, powerOfTwo(64 * words.size()));
  mpz_export(words.data(), nullptr, -1, sizeof(uint64_t), 0, 0, unsignedLeaf.get_mpz_t());
}

void checkInputs(const EncryptedRow &row, const EntryInterface &interface,
                 const KeyParameters &keys) {
  const std::vector<Parameter> &parameters = interface.signature.parameters;
  if (row.parameters.size() != parameters.size())
    throw Error("a row has " + std::to_string(row.parameters.size()) + " parameters, but '" +
                interface.signature.name + "' takes " + std::to_string(parameters.size()));
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].isPublic)
      continue;
    const Encoding &encoding = interface.parameters[i];
    const SecretParameters &secret = keys.secrets[encoding.secret];
    const EncryptedValue &value = row.parameters[i];
    size_t words = value.hasOnlyBodies() ? bodyWords(encoding, secret) : lweWords(secret);
    size_t count = ciphertextCount(parameters[i].shape, encoding, secret);
    if (value.words.size() != count * words)
      throw Error("'" + parameters[i].name + "' needs " + std::to_string(count) +
                  " ciphertexts of " + std::to_string(words) + " words, but a row has " +
                  std::to_string(value.words.size()) + " words in all");
    if (count > 0 && (!value.encoding.hasDigitsOf(encoding) ||
                      (!value.hasOnlyBodies() && encoding.form != Form::Lwe)))
      throw Error("'" + parameters[i].name + "' is not encoded as the program reads it");
  }
}

} // namespace

Interface interfaceOf(const lutc_program &program) {
  if (program.abi_version != LUTC_ABI_VERSION)
    throw Error("the program was compiled for version " + std::to_string(program.abi_version) +
                " of the runtime, but this is version " + std::to_string(LUTC_ABI_VERSION) +
                "; build it again");
  return interfaceFromJson(program.interface_json);
}

std::vector<int32_t> computePublicSlots(const lutc_entry &entry, const Signature &signature,
                                        const Row &row) {
  if (entry.public_slot_count == 0)
    return {};
  std::vector<uint64_t> work(entry.public_work_words);
  uint64_t *next = work.data();
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter &parameter = signature.parameters[i];
    if (!parameter.isPublic)
      continue;
    if (i >= row.size() || row[i].size() != parameter.shape.leafCount())
      throw Error("the public parameter '" + parameter.name + "' has no value");
    const BigInt *leaf = row[i].data();
    // Compiled code indexes tables by these values, and relies on their ranges.
    parameter.shape.forEachLeaf([&](const Shape &shape) {
      if (!shape.range.contains(*leaf))
        throw Error("the public parameter '" + parameter.name + "' holds " + leaf->get_str() +
                    ", which is outside " + shape.range.str());
      storeLeaf({next, entry.public_leaf_words}, *leaf++);
      next += entry.public_leaf_words;
    });
  }
  std::vector<int32_t> slots(entry.public_slot_count);
  entry.compute_public(work.data(), slots.data());
  return slots;
}

Evaluator::Evaluator(const lutc_program &program, size_t index, const LoadedKeys &keys,
                     size_t expectedRows)
    : entry(entryOf(program, index)), parameters(keys.parameters) {
  Interface whole = interfaceOf(program);
  if (whole.keys != keys.parameters)
    throw Error("the evaluation key was made for other parameters than this program's");
  interface = std::move(whole.entries.at(index));
  backend = keys.makeBackend(entry, resultColumns(interface), expectedRows);
  // OpenSSL takes a millisecond to start AES, which expands the inputs' masks.
  RandomStream(Seed{}, 0);
}

std::vector<Ciphertexts> Evaluator::evaluate(std::span<const EncryptedRow> rows) {
  std::vector<Ciphertexts> results(rows.size());
  std::vector<RowInputs> inputs;
  for (size_t first = 0; first < rows.size(); first += rowsAtOnce()) {
    inputs.clear();
    for (size_t i = first; i < std::min(rows.size(), first + rowsAtOnce()); ++i) {
      checkInputs(rows[i], interface, parameters);
      inputs.push_back(
          {.parameters = rows[i].parameters,
           .publicSlots = computePublicSlots(entry, interface.signature, rows[i].publicValues)});
    }
    backend->begin(std::span(results).subspan(first, inputs.size()), inputs);
    forEachBatch(entry, [&](abi::Batch batch) {
      backend->runBatch(batch);
      batch.forEachStage([&](const abi::Stage &stage) {
        if (stage.kind() == LUTC_STAGE_ROTATE)
          rotationsDone += stage.jobCount() * inputs.size();
      });
      if (progress)
        progress(rotationsDone);
    });
    backend->finish();
  }
  return results;
}

} // namespace lutc
