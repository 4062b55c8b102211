#include "runtime/app/Codec.h"

#include "runtime/io/Format.h"

namespace lutc {

static void appendPhases(SecretVector<Torus> &phases, const Parameter &parameter,
                         const Encoding &encoding, const Leaves &leaves) {
  auto misfit = [&] {
    return Error("the value of '" + parameter.name + "' does not fit " +
                 formatShape(parameter.shape));
  };
  if (leaves.size() != parameter.shape.leafCount())
    throw misfit();
  auto value = leaves.begin();
  parameter.shape.forEachLeaf([&](const Shape &leaf) {
    if (!leaf.range.contains(*value))
      throw misfit();
    DigitLayout layout = digitLayout(leaf.range, encoding.digitBits);
    BigInt rest = *value++ - layout.offset;
    for (unsigned i = 0; i < layout.count; ++i, rest >>= encoding.digitBits) {
      Torus digit = rest.get_ui() & ((Torus(1) << encoding.digitBits) - 1);
      phases.push_back(digit << (64 - encoding.phaseBits));
    }
  });
}

SeededRows encryptRows(const EntryInterface &entry, std::span<const Row> rows,
                       const SecretKeys &keys, Entropy &entropy) {
  SeededRows encrypted{rows.size()};
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    if (entry.signature.parameters[i].isPublic)
      continue;
    SecretVector<Torus> phases;
    for (const Row &row : rows)
      appendPhases(phases, entry.signature.parameters[i], entry.parameters[i], row.at(i));
    encrypted.columns.push_back(encrypt(phases, keys.secrets[entry.parameters[i].secret], entropy));
  }
  return encrypted;
}

Leaves decryptValue(const Column &column, std::span<const Torus> ciphertexts,
                    const SecretKeys &keys) {
  const Encoding &encoding = column.encoding;
  const SecretKey &key = keys.secrets.at(encoding.secret);
  size_t words = lweWords(key.parameters);
  if (ciphertexts.size() != digitCount(column.shape, encoding) * words)
    throw Error("the number of ciphertexts does not fit " + formatShape(column.shape));
  Torus halfStep = Torus(1) << (63 - encoding.phaseBits);
  Leaves leaves;
  column.shape.forEachLeaf([&](const Shape &leaf) {
    DigitLayout layout = digitLayout(leaf.range, encoding.digitBits);
    BigInt value = layout.offset;
    Torus excess = 0;
    for (unsigned i = 0; i < layout.count; ++i, ciphertexts = ciphertexts.subspan(words)) {
      Torus digit = (phase(ciphertexts.first(words), key) + halfStep) >> (64 - encoding.phaseBits);
      excess |= digit >> encoding.digitBits;
      value += BigInt(digit) << (i * encoding.digitBits);
    }
    // The wrong value stays out of the message, because it says something about the key.
    if (excess != 0 || !leaf.range.contains(value))
      throw Error("decryption gave no value of type " + formatShape(leaf) +
                  ", so the ciphertext was altered or a bootstrap failed; do not tell whoever "
                  "evaluated it which row this was");
    leaves.push_back(std::move(value));
  });
  return leaves;
}

} // namespace lutc
