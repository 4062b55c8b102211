//! The cases on TFHE-rs's integers, each in its narrowest types and with its built-in routines.

use rayon::prelude::*;
use tfhe::prelude::*;
use tfhe::{
    ClientKey, FheBool, FheInt12, FheInt24, FheInt8, FheUint12, FheUint16, FheUint2, FheUint32,
    FheUint4, FheUint6, FheUint64, FheUint8, KVStore, MatchValues,
};

use crate::{timed, Reply};

pub struct Client {
    key: ClientKey,
    is_trivial: bool,
}

/// The cells of one antidiagonal do not depend on each other.
fn edit_distance(a: &[FheUint2], b: &[FheUint2]) -> FheUint4 {
    let edge = |i: usize, j: usize| FheUint4::encrypt_trivial(i.max(j) as u8);
    let mut cells: Vec<Vec<_>> = (0..=a.len())
        .map(|i| (0..=b.len()).map(|j| edge(i, j)).collect())
        .collect();
    for diagonal in 0..a.len() + b.len() - 1 {
        let rows = (diagonal + 1).saturating_sub(b.len())..a.len().min(diagonal + 1);
        let cell = |i: usize| {
            let j = diagonal - i;
            let (changed, gap) = rayon::join(
                || &cells[i][j] + FheUint4::cast_from(a[i].ne(&b[j])),
                || cells[i][j + 1].min(&cells[i + 1][j]) + 1,
            );
            changed.min(&gap)
        };
        let found: Vec<_> = rows.clone().into_par_iter().map(cell).collect();
        for (i, value) in rows.zip(found) {
            cells[i + 1][diagonal - i + 1] = value;
        }
    }
    cells[a.len()][b.len()].clone()
}

/// All neurons share each input's multiples by 1 to 4, so a neuron is two built-in sums.
fn dense(inputs: &[FheUint4], weights: &[i128]) -> Vec<FheUint4> {
    let multiples = |input: &FheUint4| {
        let narrow = FheUint6::cast_from(input.clone());
        [1_u8, 2, 3, 4].map(|factor| FheInt12::cast_from(&narrow * factor))
    };
    let multiples: Vec<_> = inputs.par_iter().map(multiples).collect();
    let bias = FheInt12::encrypt_trivial(256_i16);
    let neuron = |weights: &[i128]| {
        let terms = |sign: i128| {
            let pairs = multiples.iter().zip(weights);
            pairs
                .filter(move |(_, weight)| weight.signum() == sign)
                .map(|(input, weight)| &input[weight.unsigned_abs() as usize - 1])
        };
        let sum = terms(1).chain([&bias]).sum::<FheInt12>() - terms(-1).sum::<FheInt12>();
        let scaled = FheInt8::cast_from(sum >> 5_u16);
        scaled.max(0_i8).min(15_i8).cast_into()
    };
    weights.par_chunks(inputs.len()).map(neuron).collect()
}

fn read(table: &[FheUint8], index: &FheUint6) -> FheUint8 {
    let mut store = KVStore::new();
    for (place, entry) in table.iter().enumerate() {
        store.insert_with_clear_key(place as u8, entry.clone());
    }
    store.get(index).0
}

fn sort(values: &[FheUint8]) -> Vec<FheUint8> {
    let mut values = values.to_vec();
    for pass in 0..values.len() {
        values[pass % 2..].par_chunks_exact_mut(2).for_each(|pair| {
            let (low, high) = pair[0].gt(&pair[1]).flip(&pair[0], &pair[1]);
            pair.clone_from_slice(&[low, high]);
        });
    }
    values
}

/// The constants are the rounds' and then the starting state.
fn sha256(block: &[FheUint32], constants: &[i128]) -> Vec<FheUint32> {
    let small =
        |x: &FheUint32, p: u32, q: u32, r: u32| x.rotate_right(p) ^ x.rotate_right(q) ^ (x >> r);
    let big = |x: &FheUint32, p: u32, q: u32, r: u32| {
        x.rotate_right(p) ^ x.rotate_right(q) ^ x.rotate_right(r)
    };
    let sum = |terms: &[&FheUint32]| terms.iter().copied().sum::<FheUint32>();
    let known: Vec<_> = constants
        .iter()
        .map(|&word| FheUint32::encrypt_trivial(word as u32))
        .collect();
    let (rounds, start) = known.split_at(64);
    let mut w = block.to_vec();
    for i in 16..64 {
        let (early, late) = rayon::join(
            || small(&w[i - 15], 7, 18, 3),
            || small(&w[i - 2], 17, 19, 10),
        );
        let next = sum(&[&w[i - 16], &early, &w[i - 7], &late]);
        w.push(next);
    }
    let mut s = start.to_vec();
    for (constant, word) in rounds.iter().zip(&w) {
        let choice = || &s[6] ^ (&s[4] & (&s[5] ^ &s[6]));
        let majority = || &s[1] ^ ((&s[0] ^ &s[1]) & (&s[1] ^ &s[2]));
        let (t, (turned, majority)) = rayon::join(
            || sum(&[&s[7], &big(&s[4], 6, 11, 25), &choice(), constant, word]),
            || (big(&s[0], 2, 13, 22), majority()),
        );
        (s[3], s[7]) = rayon::join(|| &s[3] + &t, || sum(&[&t, &turned, &majority]));
        s.rotate_right(1);
    }
    s.par_iter()
        .zip(start)
        .map(|(word, first)| word + first)
        .collect()
}

impl Client {
    pub fn new(is_trivial: bool) -> Self {
        let (key, server) = tfhe::generate_keys(tfhe::ConfigBuilder::default());
        rayon::broadcast(|_| tfhe::set_server_key(server.clone()));
        tfhe::set_server_key(server);
        Self { key, is_trivial }
    }

    pub fn run(&self, name: &str, row: &[i128], constants: &[i128]) -> Reply {
        macro_rules! encrypt {
            ($type:ty, $clear:ty, $values:expr) => {
                Vec::from_iter($values.iter().map(|&value| match self.is_trivial {
                    true => <$type>::encrypt_trivial(value as $clear),
                    false => <$type>::encrypt(value as $clear, &self.key),
                }))
            };
        }
        // Encrypts the row as `$x`, times the work, and decrypts the list that it gives.
        macro_rules! case {
            ($type:ty, $clear:ty, $out:ty, |$x:ident| $work:expr) => {{
                let $x = encrypt!($type, $clear, row);
                let (results, seconds) = timed(|| $work);
                let decrypted = results
                    .iter()
                    .map(|each| FheDecrypt::<$out>::decrypt(each, &self.key));
                (seconds, decrypted.map(i128::from).collect())
            }};
        }
        macro_rules! table {
            ($type:ty, $clear:ty) => {{
                let pairs = constants
                    .iter()
                    .enumerate()
                    .map(|(i, &entry)| (i as $clear, entry as $clear));
                let table = MatchValues::new(pairs.collect()).unwrap();
                case!($type, $clear, $clear, |x| {
                    let (entry, _): ($type, FheBool) = x[0].match_value(&table).unwrap();
                    [entry]
                })
            }};
        }
        match name {
            "add8" => case!(FheUint8, u8, u8, |x| [&x[0] + &x[1]]),
            "add32" => case!(FheUint32, u32, u32, |x| [&x[0] + &x[1]]),
            "add64" => case!(FheUint64, u64, u64, |x| [&x[0] + &x[1]]),
            "mul8" => case!(FheUint8, u8, u8, |x| [&x[0] * &x[1]]),
            "mul32" => case!(FheUint32, u32, u32, |x| [&x[0] * &x[1]]),
            "div16" => case!(FheUint16, u16, u16, |x| [&x[0] / &x[1]]),
            "greater32" => case!(FheUint32, u32, bool, |x| [x[0].gt(&x[1])]),
            "negative21" => case!(FheInt24, i32, bool, |x| [x[0].lt(0_i32)]),
            "max8" => case!(FheInt8, i8, i8, |x| [x[0].max(&x[1])]),
            "relu8" => case!(FheInt8, i8, i8, |x| [x[0].max(0_i8)]),
            "sbox" | "sigmoid8" => table!(FheUint8, u8),
            "table12" => table!(FheUint12, u16),
            "tanh16" => table!(FheUint16, u16),
            "sort" => case!(FheUint8, u8, u8, |x| sort(&x)),
            "sha256" => case!(FheUint32, u32, u32, |x| sha256(&x, constants)),
            "edit_distance" => case!(FheUint2, u8, u8, |x| {
                let (a, b) = x.split_at(x.len() / 2);
                [edit_distance(a, b)]
            }),
            "dense" => case!(FheUint4, u8, u8, |x| dense(&x, constants)),
            "private_read" => {
                let index = encrypt!(FheUint6, u8, row[row.len() - 1..]);
                case!(FheUint8, u8, u8, |x| [read(&x[..x.len() - 1], &index[0])])
            }
            "transfer" => case!(FheUint64, u64, u64, |x| {
                let moved = x[2].le(&x[0]).if_then_zero(&x[2]);
                let (sender, receiver) = rayon::join(|| &x[0] - &moved, || &x[1] + &moved);
                [sender, receiver]
            }),
            _ => panic!("unknown case {name}"),
        }
    }
}
