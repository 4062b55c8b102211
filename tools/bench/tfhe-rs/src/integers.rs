//! The cases on TFHE-rs's integers, each in its narrowest types and with its built-in routines.

use rayon::prelude::*;
use tfhe::prelude::*;
use tfhe::{
    ClientKey, FheBool, FheInt12, FheInt24, FheInt8, FheUint12, FheUint16, FheUint2, FheUint32,
    FheUint4, FheUint6, FheUint64, FheUint8, MatchValues,
};

use crate::{timed, Reply};

pub struct Client {
    key: ClientKey,
    is_trivial: bool,
}

fn edit_distance(a: &[FheUint2], b: &[FheUint2]) -> FheUint4 {
    let constant = |value: usize| FheUint4::encrypt_trivial(value as u8);
    let mut row: Vec<_> = (0..=b.len()).map(constant).collect();
    for (i, left) in a.iter().enumerate() {
        let above = row.clone();
        row[0] = constant(i + 1);
        for (j, right) in b.iter().enumerate() {
            let changed = &above[j] + FheUint4::cast_from(left.ne(right));
            row[j + 1] = changed.min(&(above[j + 1].min(&row[j]) + 1));
        }
    }
    row.pop().unwrap()
}

/// Equal weights share one multiplication.
fn neuron(inputs: &[FheInt12], weights: &[i128]) -> FheUint4 {
    let group = |weight: i128| {
        let terms = inputs.iter().zip(weights).filter(|(_, &own)| own == weight);
        terms.map(|(input, _)| input).sum::<FheInt12>() * weight as i16
    };
    let sum: FheInt12 = [-4, -3, -2, -1, 1, 2, 3].map(group).into_iter().sum();
    ((sum + 256_i16) >> 5_u16)
        .max(0_i16)
        .min(15_i16)
        .cast_into()
}

fn read(table: &[FheUint8], index: &FheUint6) -> FheUint8 {
    let zero = FheUint8::encrypt_trivial(0_u8);
    let chosen = |(i, entry)| index.eq(i as u8).select(entry, &zero);
    table
        .par_iter()
        .enumerate()
        .map(chosen)
        .collect::<Vec<_>>()
        .into_iter()
        .sum()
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
        let next = sum(&[
            &w[i - 16],
            &small(&w[i - 15], 7, 18, 3),
            &w[i - 7],
            &small(&w[i - 2], 17, 19, 10),
        ]);
        w.push(next);
    }
    let mut s = start.to_vec();
    for (constant, word) in rounds.iter().zip(&w) {
        let choice = &s[6] ^ (&s[4] & (&s[5] ^ &s[6]));
        let majority = (&s[0] & &s[1]) ^ (&s[2] & (&s[0] ^ &s[1]));
        let t = sum(&[&s[7], &big(&s[4], 6, 11, 25), &choice, constant, word]);
        s[3] += &t;
        s[7] = sum(&[&t, &big(&s[0], 2, 13, 22), &majority]);
        s.rotate_right(1);
    }
    s.iter()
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
            "dense" => case!(FheUint4, u8, u8, |x| {
                let inputs: Vec<FheInt12> = x.iter().map(|each| each.clone().cast_into()).collect();
                let neurons = constants
                    .par_chunks(inputs.len())
                    .map(|weights| neuron(&inputs, weights));
                neurons.collect::<Vec<_>>()
            }),
            "private_read" => {
                let index = encrypt!(FheUint6, u8, row[row.len() - 1..]);
                case!(FheUint8, u8, u8, |x| [read(&x[..x.len() - 1], &index[0])])
            }
            "transfer" => case!(FheUint64, u64, u64, |x| {
                let moved = x[2]
                    .le(&x[0])
                    .select(&x[2], &FheUint64::encrypt_trivial(0_u64));
                let (sender, receiver) = rayon::join(|| &x[0] - &moved, || &x[1] + &moved);
                [sender, receiver]
            }),
            _ => panic!("unknown case {name}"),
        }
    }
}
