//! The cases that TFHE-rs does best below its integer types.

use tfhe::boolean::prelude as boolean;
use tfhe::boolean::server_key::BinaryBooleanGates;
use tfhe::shortint::{ClientKey, ServerKey};
use tfhe::transciphering::{AesFheRoundKeys, AesFheState, AesPlainKey, Transcipherer};

use crate::{timed, timed_mean, Reply};

/// Single bootstraps are short, so each time for one is the mean of this many.
const REPEATS: u32 = 16;

fn repeated<T>(work: impl Fn() -> T) -> (T, f64) {
    timed_mean(REPEATS, || {
        (1..REPEATS).fold(work(), |_, _| std::hint::black_box(work()))
    })
}

pub fn nand((client, server): &(boolean::ClientKey, boolean::ServerKey), row: &[i128]) -> Reply {
    let (a, b) = (client.encrypt(row[0] == 1), client.encrypt(row[1] == 1));
    let (result, seconds) = repeated(|| server.nand(&a, &b));
    (seconds, vec![client.decrypt(&result).into()])
}

/// One key switch and one bootstrap, on a block as wide as the table. For six bits that is far faster
/// than `match_value` on an integer.
pub fn table((client, server): &(ClientKey, ServerKey), row: &[i128], entries: &[i128]) -> Reply {
    let table = server.generate_lookup_table(|x| entries[x as usize] as u64);
    let input = client.unchecked_encrypt(row[0] as u64);
    let (result, seconds) = repeated(|| server.apply_lookup_table(&input, &table));
    (
        seconds,
        vec![client.decrypt_message_and_carry(&result).into()],
    )
}

/// The built-in routine, whose block is a counter in the clear. The row has round keys, so making them
/// again from the first is not timed.
pub fn aes((client, server): &(ClientKey, ServerKey), row: &[i128], is_trivial: bool) -> Reply {
    let block = |start: usize| {
        row[start..start + 16]
            .iter()
            .fold(0, |sum, &byte| sum << 8 | byte as u128)
    };
    let plain = AesPlainKey::from(block(16));
    let key = match is_trivial {
        true => {
            // Deserializing is the only way to make a key from given ciphertexts.
            let bits = plain.expand().map(|bit| server.create_trivial(bit.into()));
            bincode::deserialize(&bincode::serialize(&bits[..]).unwrap()).unwrap()
        }
        false => plain.encrypt(client),
    };
    let keys = AesFheRoundKeys::new(server, &key);
    let mut cipher = AesFheState::new(keys, block(0));
    let (bits, seconds) = timed(|| {
        cipher
            .next_keystream_bits(server, 128)
            .unwrap()
            .into_raw_parts()
    });
    let byte = |bits: &[_]| {
        bits.iter()
            .rev()
            .fold(0, |sum, bit| 2 * sum + i128::from(client.decrypt(bit)))
    };
    (seconds, bits.chunks(8).map(byte).collect())
}
