#include "runtime/app/Codec.h"

#include "runtime/io/Format.h"

namespace lutc {

SeededRows encryptRows(const EntryInterface &entry, std::span<const Row> rows,
                       const SecretKeys &keys, Entropy &entropy) {
  SeededRows encrypted{rows.size()};
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    if (entry.signature.parameters[i].isPublic)
      continue;
    const Parameter &parameter = entry.signature.parameters[i];
    size_t digits = digitCount(parameter.shape, entry.parameters[i]);
    SecretVector<Torus> phases(rows.size() * digits);
    for (size_t row = 0; row < rows.size(); ++row)
      encodePhases(std::span(phases).subspan(row * digits, digits), parameter, entry.parameters[i],
                   rows[row].at(i));
    encrypted.columns.push_back(encrypt(phases, keys.secrets[entry.parameters[i].secret], entropy));
  }
  return encrypted;
}

Leaves decryptValue(const Column &column, std::span<const Torus> ciphertexts,
                    const SecretKeys &keys) {
  const Encoding &encoding = column.encoding;
  const SecretKey &key = keys.secrets.at(encoding.secret);
  size_t words = lweWords(key.parameters);
  SecretVector<Torus> phases(digitCount(column.shape, encoding));
  if (ciphertexts.size() != phases.size() * words)
    throw Error("the number of ciphertexts does not fit " + formatShape(column.shape));
  for (size_t i = 0; i < phases.size(); ++i)
    phases[i] = phase(ciphertexts.subspan(i * words, words), key);
  DecodedValue decoded = decodePhases(column.shape, encoding, phases);
  // The wrong value stays out of the message, because it says something about the key.
  if (!decoded.inRange)
    throw Error("decryption gave no value of type " + formatShape(column.shape) +
                ", so the ciphertext was altered or a bootstrap failed; do not tell whoever "
                "evaluated it which row this was");
  return std::move(decoded.leaves);
}

} // namespace lutc
