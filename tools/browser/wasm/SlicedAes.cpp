// Once transposed, vector 8r + b of a batch has bit b of row r: a lane for each column, and in that
// a bit for each block.
#include "tools/browser/wasm/SlicedAes.h"

#include "runtime/ring/Buffer.h"

#include <bit>
#include <cstring>

namespace lutc {
namespace {

using Vector = SlicedAes::Vector;
using Batch = SlicedAes::Batch;

/// The circuit of Boyar and Peralta, "A new combinational logic minimization technique with
/// applications to cryptology" (2010), with its names. A byte's bits lie lowest first.
template <class Bits>
[[gnu::always_inline]] inline void substitute(Bits *bits) {
  Bits x0 = bits[7], x1 = bits[6], x2 = bits[5], x3 = bits[4];
  Bits x4 = bits[3], x5 = bits[2], x6 = bits[1], x7 = bits[0];

  Bits y14 = x3 ^ x5, y13 = x0 ^ x6, y9 = x0 ^ x3, y8 = x0 ^ x5, t0 = x1 ^ x2, y1 = t0 ^ x7;
  Bits y4 = y1 ^ x3, y12 = y13 ^ y14, y2 = y1 ^ x0, y5 = y1 ^ x6, y3 = y5 ^ y8, t1 = x4 ^ y12;
  Bits y15 = t1 ^ x5, y20 = t1 ^ x1, y6 = y15 ^ x7, y10 = y15 ^ t0, y11 = y20 ^ y9, y7 = x7 ^ y11;
  Bits y17 = y10 ^ y11, y19 = y10 ^ y8, y16 = t0 ^ y11, y21 = y13 ^ y16, y18 = x0 ^ y16;

  Bits t2 = y12 & y15, t4 = (y3 & y6) ^ t2, t6 = (y4 & x7) ^ t2;
  Bits t7 = y13 & y16, t9 = (y5 & y1) ^ t7, t11 = (y2 & y7) ^ t7;
  Bits t12 = y9 & y11, t14 = (y14 & y17) ^ t12, t16 = (y8 & y10) ^ t12;
  Bits t21 = t4 ^ t14 ^ y20, t22 = t6 ^ t16 ^ y19, t23 = t9 ^ t14 ^ y21, t24 = t11 ^ t16 ^ y18;

  // The inverse in GF(16).
  Bits t25 = t21 ^ t22, t26 = t21 & t23, t27 = t24 ^ t26, t29 = (t25 & t27) ^ t22;
  Bits t33 = ((t22 ^ t26) & (t23 ^ t24)) ^ t24, t36 = t24 & (t27 ^ t33), t37 = t36 ^ t23 ^ t33;
  Bits t40 = t25 ^ (t29 & (t27 ^ t36));

  Bits t41 = t40 ^ t37, t42 = t29 ^ t33, t43 = t29 ^ t40, t44 = t33 ^ t37, t45 = t42 ^ t41;
  Bits z16 = t45 & y14, t46 = (t42 & y9) ^ z16, t55 = z16 ^ (t41 & y8);
  Bits z7 = t45 & y17, t52 = z7 ^ (t41 & y10), t54 = (t42 & y11) ^ z7;
  Bits z10 = t37 & y3, t49 = (t44 & y12) ^ z10, t47 = z10 ^ (t33 & y4);
  Bits z3 = t43 & y16, t53 = (t44 & y15) ^ z3, t59 = z3 ^ t54;
  Bits z4 = t40 & y1, t58 = z4 ^ t46, t62 = t52 ^ t58, t63 = t49 ^ t58, t64 = z4 ^ t59;
  Bits t66 = (t37 & y6) ^ t63;
  Bits z2 = t33 & x7, z12 = t43 & y13, t57 = z2 ^ z12 ^ t53;
  Bits z5 = t29 & y7, t48 = z5 ^ (t40 & y5), t65 = (t29 & y2) ^ t57 ^ t62;
  bits[7] = t59 ^ t63;
  bits[6] = ~(t64 ^ t53 ^ t66);
  bits[5] = ~(t55 ^ t64 ^ t65);
  bits[4] = t53 ^ t66;
  bits[3] = z2 ^ z5 ^ t66;
  bits[2] = t47 ^ t65;
  bits[1] = ~(z12 ^ t48 ^ t62);
  bits[0] = ~(t48 ^ t46 ^ t57);
}

uint32_t substituteWord(uint32_t word) {
  uint32_t bits[8], substituted = 0;
  for (int bit = 0; bit < 8; ++bit)
    bits[bit] = word >> bit;
  substitute(bits);
  for (int bit = 0; bit < 8; ++bit)
    substituted |= (bits[bit] & 0x01010101) << bit;
  return substituted;
}

/// Of the 32 by 32 bits in each lane.
[[gnu::noinline]] void transpose(Batch &batch) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    uint32_t lowHalves = UINT32_MAX / ((1U << step) + 1);
#pragma unroll
    for (int i = 0; i < 32; ++i)
      if (!(i & step)) {
        Vector change = (batch[i] >> step ^ batch[i + step]) & lowHalves;
        batch[i] ^= change << step;
        batch[i + step] ^= change;
      }
  }
}

/// AddRoundKey, SubBytes and ShiftRows, for one row.
template <int Row>
[[gnu::noinline]] void substituteRow(Batch &state, const Batch &key) {
  Vector bits[8];
#pragma unroll
  for (int bit = 0; bit < 8; ++bit)
    bits[bit] = state[8 * Row + bit] ^ key[8 * Row + bit];
  substitute(bits);
#pragma unroll
  for (int bit = 0; bit < 8; ++bit)
    state[8 * Row + bit] = __builtin_shufflevector(bits[bit], bits[bit], Row, (Row + 1) % 4,
                                                   (Row + 2) % 4, (Row + 3) % 4);
}

/// Row r becomes 2 (a[r] + a[r + 1]) + a[r + 1] + (a[r + 2] + a[r + 3]), in GF(256).
[[gnu::noinline]] void mixColumns(Batch &state) {
  constexpr int reduction = 0x1B;
  std::array<Vector, 4> top, below{}, own, sums;
#pragma unroll
  for (int row = 0; row < 4; ++row)
    top[row] = state[8 * row + 7] ^ state[8 * ((row + 1) % 4) + 7];
#pragma unroll
  for (int bit = 0; bit < 8; ++bit) {
    own = {state[bit], state[8 + bit], state[16 + bit], state[24 + bit]};
    sums = {own[0] ^ own[1], own[1] ^ own[2], own[2] ^ own[3], own[3] ^ own[0]};
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      Vector doubled = reduction >> bit & 1 ? below[row] ^ top[row] : below[row];
      state[8 * row + bit] = doubled ^ own[(row + 1) % 4] ^ sums[(row + 2) % 4];
    }
    below = sums;
  }
}

} // namespace

void SlicedAes::setKey(const uint8_t *key) {
  constexpr int keyWords = 8;
  std::array<uint32_t, 4 * (rounds + 1)> words;
  std::memcpy(words.data(), key, keyWords * sizeof(uint32_t));
  for (size_t i = keyWords; i < words.size(); ++i) {
    uint32_t word = i % 4 == 0 ? substituteWord(words[i - 1]) : words[i - 1];
    if (i % keyWords == 0)
      word = std::rotr(word, 8) ^ 1U << (i / keyWords - 1);
    words[i] = words[i - keyWords] ^ word;
  }
  for (int round = 0; round <= rounds; ++round) {
    const uint32_t *own = &words[4 * round];
    for (int bit = 0; bit < 32; ++bit)
      roundKeys[round][bit] = -(Vector{own[0], own[1], own[2], own[3]} >> bit & 1);
  }
  wipe(words.data(), sizeof words);
}

void SlicedAes::encrypt(Batch &blocks) const {
  transpose(blocks);
  for (int round = 0; round < rounds; ++round) {
    substituteRow<0>(blocks, roundKeys[round]);
    substituteRow<1>(blocks, roundKeys[round]);
    substituteRow<2>(blocks, roundKeys[round]);
    substituteRow<3>(blocks, roundKeys[round]);
    if (round + 1 < rounds)
      mixColumns(blocks);
  }
  for (size_t i = 0; i < blocks.size(); ++i)
    blocks[i] ^= roundKeys[rounds][i];
  transpose(blocks);
}

} // namespace lutc
