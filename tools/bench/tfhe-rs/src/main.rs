//! Times TFHE-rs with its default parameters, for `tools/dev bench`.
//!
//! Each line of standard input names a case. The reply is the seconds that one checked evaluation
//! took, so the caller can interleave these runs with lutc's. `RAYON_NUM_THREADS` sets the threads.

use std::io::BufRead;
use std::time::Instant;

use tfhe::boolean::server_key::BinaryBooleanGates;
use tfhe::prelude::*;
use tfhe::shortint::parameters::{
    PARAM_MESSAGE_2_CARRY_2_KS_PBS as FOUR_BITS,
    PARAM_MESSAGE_3_CARRY_3_KS_PBS_GAUSSIAN_2M128 as SIX_BITS,
};
use tfhe::{ClientKey, FheInt24, FheInt8, FheUint16, FheUint32, FheUint64, FheUint8};

/// Single bootstraps are short, so each reply for one is the mean of this many.
const REPEATS: u64 = 16;

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

fn nand(
    (client, server): &(
        tfhe::boolean::client_key::ClientKey,
        tfhe::boolean::server_key::ServerKey,
    ),
) -> f64 {
    let total: f64 = (0..REPEATS)
        .map(|i| {
            let (a, b) = (i & 1 == 1, i & 2 == 2);
            let (x, y) = (client.encrypt(a), client.encrypt(b));
            let (result, seconds) = timed(|| server.nand(&x, &y));
            assert_eq!(client.decrypt(&result), !(a && b));
            seconds
        })
        .sum();
    total / REPEATS as f64
}

/// One key switch and one bootstrap, on a block as wide as the table. For six bits that is far faster
/// than `match_value` on an integer.
fn table((client, server): &(tfhe::shortint::ClientKey, tfhe::shortint::ServerKey)) -> f64 {
    let size = server.message_modulus.0 * server.carry_modulus.0;
    let entry = |x: u64| (x * x * 3 + x + 7) % size;
    let table = server.generate_lookup_table(entry);
    let total: f64 = (0..REPEATS)
        .map(|i| {
            let x = i * 5 % size;
            let input = client.unchecked_encrypt(x);
            let (result, seconds) = timed(|| server.apply_lookup_table(&input, &table));
            assert_eq!(client.decrypt_message_and_carry(&result), entry(x));
            seconds
        })
        .sum();
    total / REPEATS as f64
}

fn integer_case(name: &str, key: &ClientKey) -> f64 {
    macro_rules! binary {
        ($type:ty, $a:expr, $b:expr, $operation:expr, $want:expr) => {{
            let (x, y) = (<$type>::encrypt($a, key), <$type>::encrypt($b, key));
            let operation: fn(&$type, &$type) -> _ = $operation;
            let (result, seconds) = timed(|| operation(&x, &y));
            let want = $want;
            let mut got = want;
            got.clone_from(&result.decrypt(key));
            assert_eq!(got, want);
            seconds
        }};
    }
    let (a, b) = (0x9e37_79b9_7f4a_7c15_u64, 0xc2b2_ae3d_27d4_eb4f_u64);
    let (a8, b8, a32, b32) = (a as u8, b as u8, a as u32, b as u32);
    match name {
        "add8" => binary!(FheUint8, a8, b8, |x, y| x + y, a8.wrapping_add(b8)),
        "add32" => binary!(FheUint32, a32, b32, |x, y| x + y, a32.wrapping_add(b32)),
        "add64" => binary!(FheUint64, a, b, |x, y| x + y, a.wrapping_add(b)),
        "mul8" => binary!(FheUint8, a8, b8, |x, y| x * y, a8.wrapping_mul(b8)),
        "mul32" => binary!(FheUint32, a32, b32, |x, y| x * y, a32.wrapping_mul(b32)),
        "div16" => binary!(FheUint16, 54321_u16, 123_u16, |x, y| x / y, 54321_u16 / 123),
        "greater32" => binary!(FheUint32, a32, b32, |x, y| x.gt(y), a32 > b32),
        "negative21" => binary!(FheInt24, -77_777_i32, 0_i32, |x, _| x.lt(0_i32), true),
        "max8" => binary!(FheInt8, -77_i8, 31_i8, |x, y| x.max(y), 31_i8),
        "relu8" => binary!(FheInt8, -77_i8, 0_i8, |x, _| x.max(0_i8), 0_i8),
        _ => panic!("unknown case {name}"),
    }
}

fn main() {
    let (mut boolean, mut four, mut six, mut integer) = (None, None, None, None);
    for line in std::io::stdin().lock().lines() {
        let seconds = match line.unwrap().trim() {
            "nand" => nand(boolean.get_or_insert_with(tfhe::boolean::gen_keys)),
            "table4" => table(four.get_or_insert_with(|| tfhe::shortint::gen_keys(FOUR_BITS))),
            "table6" => table(six.get_or_insert_with(|| tfhe::shortint::gen_keys(SIX_BITS))),
            name => integer_case(
                name,
                integer.get_or_insert_with(|| {
                    let (client, server) = tfhe::generate_keys(tfhe::ConfigBuilder::default());
                    tfhe::set_server_key(server);
                    client
                }),
            ),
        };
        println!("{seconds}");
    }
}
