//! Times TFHE-rs with its default parameters, for `tools/dev bench`.
//!
//! Each line of standard input is a case's name, the numbers of one row, a `|`, and the case's
//! constants. The reply is a line `started N` as N evaluations start, and then a line with the
//! seconds that one took and the decrypted results. So the caller can check these runs, limit their
//! time, and interleave them with lutc's.
//!
//! `RAYON_NUM_THREADS` sets the threads. With `--trivial`, integers and AES's key are not really
//! encrypted, which checks the slow cases in seconds.

mod applications;
mod blocks;
mod integers;
mod rotation;

use std::io::BufRead;
use std::time::Instant;

use tfhe::shortint::gen_keys;
use tfhe::shortint::parameters::{
    PARAM_MESSAGE_2_CARRY_2_KS_PBS as FOUR_BITS,
    PARAM_MESSAGE_3_CARRY_3_KS_PBS_GAUSSIAN_2M128 as SIX_BITS,
};

/// The seconds, and the results.
type Reply = (f64, Vec<i128>);

/// The time of one evaluation, where the work is `count` of them.
fn timed_mean<T>(count: u32, work: impl FnOnce() -> T) -> (T, f64) {
    println!("started {count}");
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() / f64::from(count))
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    timed_mean(1, work)
}

fn numbers(text: &str) -> Vec<i128> {
    text.split_whitespace()
        .map(|word| word.parse().expect("an integer"))
        .collect()
}

fn main() {
    let is_trivial = std::env::args().any(|argument| argument == "--trivial");
    let (mut boolean, mut four, mut six, mut integer) = (None, None, None, None);
    let (mut rotation, mut radix) = (None, None);
    for line in std::io::stdin().lock().lines() {
        let line = line.unwrap();
        let (name, rest) = line.split_once(' ').expect("a row after the case");
        let (row, constants) = rest.split_once('|').expect("a | after the row");
        let (row, constants) = (numbers(row), numbers(constants));
        let (seconds, results) = match name {
            "nand" => blocks::nand(boolean.get_or_insert_with(tfhe::boolean::gen_keys), &row),
            "table4" => blocks::table(
                four.get_or_insert_with(|| gen_keys(FOUR_BITS)),
                &row,
                &constants,
            ),
            "table6" => blocks::table(
                six.get_or_insert_with(|| gen_keys(SIX_BITS)),
                &row,
                &constants,
            ),
            "aes128" => blocks::aes(
                four.get_or_insert_with(|| gen_keys(FOUR_BITS)),
                &row,
                is_trivial,
            ),
            "rotation" => rotation
                .get_or_insert_with(rotation::Keys::new)
                .rotate(&row, &constants),
            _ if applications::NAMES.contains(&name) => radix
                .get_or_insert_with(|| applications::Client::new(is_trivial))
                .run(name, &row, &constants),
            _ => integer
                .get_or_insert_with(|| integers::Client::new(is_trivial))
                .run(name, &row, &constants),
        };
        let results: Vec<String> = results.iter().map(i128::to_string).collect();
        println!("{seconds} {}", results.join(" "));
    }
}
