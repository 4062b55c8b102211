//! The programs of examples/apps, on TFHE-rs's radix integers, each of the fewest blocks that hold
//! it and with the built-in routine for each job.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tfhe::integer::prelude::*;
use tfhe::integer::{
    gen_keys_radix, BooleanBlock, ClientKey, IntegerCiphertext, RadixCiphertext, ServerKey,
    SignedRadixCiphertext,
};
use tfhe::shortint::parameters::PARAM_MESSAGE_2_CARRY_2_KS_PBS;

use crate::{timed, Reply};

pub const NAMES: [&str; 13] = [
    "blocklist",
    "chacha",
    "edges",
    "forest",
    "histogram",
    "iris_codes",
    "key_value",
    "payroll",
    "public_layer",
    "second_price",
    "similarity",
    "substring",
    "swap",
];

type Number = RadixCiphertext;

struct Server(ServerKey);

impl Server {
    fn resize(&self, x: &Number, blocks: usize) -> Number {
        self.0.cast_to_unsigned(x.clone(), blocks)
    }

    fn sum<'a>(&self, terms: impl IntoIterator<Item = &'a Number>, blocks: usize) -> Number {
        let wide: Vec<_> = terms.into_iter().map(|x| self.resize(x, blocks)).collect();
        self.0.sum_ciphertexts_parallelized(&wide).unwrap()
    }

    fn number(&self, flag: BooleanBlock) -> Number {
        flag.into_radix(1, &self.0)
    }

    fn chacha(&self, mut s: Vec<Number>) -> Vec<Number> {
        for shift in [0, 1, 0, 1] {
            let place = |column: usize, row: usize| 4 * row + (column + shift * row) % 4;
            let quarter = |column| {
                let mut q: Vec<_> = (0..4).map(|row| s[place(column, row)].clone()).collect();
                for (x, y, z, turn) in [(0, 1, 3, 16), (2, 3, 1, 12), (0, 1, 3, 8), (2, 3, 1, 7)] {
                    q[x] = self.0.add_parallelized(&q[x], &q[y]);
                    let mixed = self.0.bitxor_parallelized(&q[z], &q[x]);
                    q[z] = self.0.scalar_rotate_left_parallelized(&mixed, turn as u64);
                }
                q
            };
            let quarters: Vec<_> = (0..4).into_par_iter().map(quarter).collect();
            for (column, words) in quarters.into_iter().enumerate() {
                for (row, word) in words.into_iter().enumerate() {
                    s[place(column, row)] = word;
                }
            }
        }
        s
    }

    /// Neighbouring pixels share the smoothed sums.
    fn edges(&self, p: &[Number]) -> Vec<Number> {
        const SIDE: usize = 12;
        let sizes = |along: usize, across: usize| -> Vec<Number> {
            let smooth = |i: usize| {
                let at = i / SIDE * along + i % SIDE * across;
                let sum = self.sum([0, 1, 1, 2].map(|step| &p[at + step * along]), 5);
                self.0.cast_to_signed(sum, 6)
            };
            let sums: Vec<_> = (0..SIDE * (SIDE - 2)).into_par_iter().map(smooth).collect();
            let size = |i: usize| {
                let at = i / (SIDE - 2) * SIDE + i % (SIDE - 2);
                let difference = self.0.sub_parallelized(&sums[at + 2], &sums[at]);
                Number::from(self.0.abs_parallelized(&difference).blocks().to_vec())
            };
            (0..(SIDE - 2).pow(2)).into_par_iter().map(size).collect()
        };
        let (across, down) = (sizes(SIDE, 1), sizes(1, SIDE));
        let is_edge = |i: usize| {
            let turned = i % (SIDE - 2) * (SIDE - 2) + i / (SIDE - 2);
            let total = self.0.add_parallelized(&across[i], &down[turned]);
            self.number(self.0.scalar_gt_parallelized(&total, 700_u64))
        };
        (0..across.len()).into_par_iter().map(is_edge).collect()
    }

    /// Leaves are raised by 32, and trees share equal tests.
    fn forest(&self, x: &[Number], constants: &[i128]) -> Number {
        let (nodes, leaves) = constants.split_at(constants.len() / 46 * 30);
        let distinct: BTreeMap<_, _> = nodes.chunks(2).map(|node| (node, ())).collect();
        let test = |node: &[i128]| {
            self.0
                .scalar_lt_parallelized(&x[node[0] as usize], node[1] as u64)
        };
        let tests: BTreeMap<_, _> = distinct
            .par_iter()
            .map(|(&node, _)| (node, test(node)))
            .collect();
        let tree = |(nodes, leaves): (&[i128], &[i128])| {
            let test = |i: usize| &tests[&nodes[2 * i..2 * i + 2]];
            let leaf = |i: usize| (leaves[i - 15] + 32) as u64;
            let mut values: BTreeMap<usize, Number> = BTreeMap::new();
            for i in (0..15).rev() {
                let (yes, no) = (2 * i + 1, 2 * i + 2);
                let value = match i < 7 {
                    true => self
                        .0
                        .if_then_else_parallelized(test(i), &values[&yes], &values[&no]),
                    false => {
                        self.0
                            .scalar_if_then_else_parallelized(test(i), leaf(yes), leaf(no), 3)
                    }
                };
                values.insert(i, value);
            }
            values.remove(&0).unwrap()
        };
        let trees: Vec<_> = nodes
            .par_chunks(30)
            .zip(leaves.par_chunks(16))
            .map(tree)
            .collect();
        let total = self.sum(&trees, 6);
        self.number(
            self.0
                .scalar_gt_parallelized(&total, 32 * trees.len() as u64),
        )
    }

    fn histogram(&self, votes: &[Number]) -> Vec<Number> {
        let count = |choice: u64| {
            let is_chosen = |vote| self.number(self.0.scalar_eq_parallelized(vote, choice));
            self.sum(&votes.par_iter().map(is_chosen).collect::<Vec<_>>(), 4)
        };
        (0..16).into_par_iter().map(count).collect()
    }

    fn iris_codes(&self, bytes: &[Number]) -> Number {
        let join = |code: &[Number]| {
            Number::from(Vec::from_iter(
                code.iter().flat_map(|byte| byte.blocks().to_vec()),
            ))
        };
        let codes: Vec<_> = bytes.chunks(32).map(join).collect();
        let is_near = |other| {
            let distance = self
                .0
                .count_ones_parallelized(&self.0.bitxor_parallelized(&codes[0], other));
            self.0.scalar_lt_parallelized(&distance, 64_u64)
        };
        let near = codes[1..].par_iter().map(is_near);
        self.number(
            near.reduce_with(|a, b| self.0.boolean_bitor(&a, &b))
                .unwrap(),
        )
    }

    fn key_value(&self, key: &Number, keys: &[Number], values: &[Number]) -> Number {
        let matches: Vec<_> = keys
            .par_iter()
            .map(|each| self.0.eq_parallelized(each, key))
            .collect();
        let none = self.0.create_trivial_zero_radix(16);
        let pairs = matches.iter().zip(values);
        pairs.fold(none, |found, (is_key, value)| {
            self.0.if_then_else_parallelized(is_key, value, &found)
        })
    }

    fn payroll(&self, teams: &[Number], ages: &[Number], pays: &[Number]) -> Vec<Number> {
        let is_old: Vec<_> = ages
            .par_iter()
            .map(|age| self.0.scalar_ge_parallelized(age, 40_u64))
            .collect();
        let total = |team: u64| {
            let counted = |i: usize| {
                let is_in = self
                    .0
                    .boolean_bitand(&self.0.scalar_eq_parallelized(&teams[i], team), &is_old[i]);
                self.0.if_then_else_parallelized(&is_in, &pays[i], 0_u64)
            };
            self.sum(
                &(0..pays.len())
                    .into_par_iter()
                    .map(counted)
                    .collect::<Vec<_>>(),
                11,
            )
        };
        (0..4).into_par_iter().map(total).collect()
    }

    /// The built-in dot product takes bits. Each sign has its own, so that none is extended.
    fn public_layer(&self, bits: &[Number], weights: &[i128]) -> Vec<Number> {
        let flag = |bit: &Number| BooleanBlock::new_unchecked(bit.blocks()[0].clone());
        let neuron = |weights: &[i128]| {
            let part = |sign: i128| -> SignedRadixCiphertext {
                let weighted = bits
                    .iter()
                    .enumerate()
                    .map(|(i, bit)| (flag(bit), (sign * weights[i / 4]) << (i % 4)));
                let (flags, sizes): (Vec<_>, Vec<_>) = weighted
                    .filter(|(_, weight)| *weight > 0)
                    .map(|(flag, weight)| (flag, weight as u64))
                    .unzip();
                let sum: Number = match flags.is_empty() {
                    true => self.0.create_trivial_zero_radix(9),
                    false => self
                        .0
                        .boolean_scalar_dot_prod_parallelized(&flags, &sizes, 9),
                };
                self.0.cast_to_signed(sum, 10)
            };
            let sum = self.0.sub_parallelized(&part(1), &part(-1));
            let scaled = self
                .0
                .cast_to_signed(self.0.scalar_right_shift_parallelized(&sum, 9_u64), 5);
            let clamped = self
                .0
                .scalar_min_parallelized(&self.0.scalar_max_parallelized(&scaled, 0_i64), 15_i64);
            self.0.cast_to_unsigned(clamped, 2)
        };
        weights.par_chunks(bits.len() / 4).map(neuron).collect()
    }

    fn second_price(&self, bids: &[Number]) -> Vec<Number> {
        let mut best = bids[0].clone();
        let mut second = self.0.create_trivial_zero_radix(8);
        let mut winner: Number = self.0.create_trivial_zero_radix(3);
        for (place, bid) in bids.iter().enumerate().skip(1) {
            let wins = self.0.gt_parallelized(bid, &best);
            let (higher, lower) = self.0.flip_parallelized(&wins, &best, bid);
            (best, second) = (higher, self.0.max_parallelized(&second, &lower));
            winner = self
                .0
                .if_then_else_parallelized(&wins, place as u64, &winner);
        }
        vec![winner, second]
    }

    /// Both sides are raised by 128, since unsigned blocks need no sign to be extended.
    fn similarity(&self, raised: &[Number]) -> Number {
        let (a, b) = raised.split_at(raised.len() / 2);
        let product = |(x, y)| {
            self.0
                .mul_parallelized(&self.resize(x, 8), &self.resize(y, 8))
        };
        let products = self.sum(&a.par_iter().zip(b).map(product).collect::<Vec<_>>(), 12);
        let excess = self
            .0
            .scalar_left_shift_parallelized(&self.resize(&self.sum(raised, 8), 12), 7_u64);
        let whole = self
            .0
            .scalar_add_parallelized(&products, 128 * 128 * a.len() as u64 - 100_000);
        self.number(self.0.gt_parallelized(&whole, &excess))
    }

    fn swap(&self, x: &[Number]) -> Number {
        let times = |value, factor: u64| {
            self.0
                .scalar_mul_parallelized(&self.resize(value, 22), factor)
        };
        let paid = times(&x[2], 997);
        let pool = self.resize(&self.0.add_parallelized(&times(&x[0], 1000), &paid), 37);
        let product = self
            .0
            .mul_parallelized(&self.resize(&paid, 37), &self.resize(&x[1], 37));
        self.resize(&self.0.div_parallelized(&product, &pool), 16)
    }
}

pub struct Client {
    key: ClientKey,
    server: Server,
    is_trivial: bool,
}

impl Client {
    pub fn new(is_trivial: bool) -> Self {
        let (key, server) = gen_keys_radix(PARAM_MESSAGE_2_CARRY_2_KS_PBS, 1);
        Self {
            key: key.as_ref().clone(),
            server: Server(server),
            is_trivial,
        }
    }

    fn encrypt(&self, values: &[i128], blocks: usize) -> Vec<Number> {
        let encrypt = |&value: &i128| match self.is_trivial {
            true => self.server.0.create_trivial_radix(value as u64, blocks),
            false => self.key.encrypt_radix(value as u64, blocks),
        };
        values.iter().map(encrypt).collect()
    }

    pub fn run(&self, name: &str, row: &[i128], constants: &[i128]) -> Reply {
        let s = &self.server;
        // Encrypts the row's first values, and times the work on them.
        let case = |values: &[i128], blocks, work: &dyn Fn(&[Number]) -> Vec<Number>| {
            let x = self.encrypt(values, blocks);
            let (results, seconds) = timed(|| work(&x));
            let decrypt = |each| i128::from(self.key.decrypt_radix::<u64>(each));
            (seconds, results.iter().map(decrypt).collect())
        };
        match name {
            "blocklist" => {
                let list: Vec<_> = row[1..].iter().map(|&entry| entry as u32).collect();
                case(&row[..1], 16, &|x| {
                    vec![s.number(s.0.is_in_clears_parallelized(&x[0], &list))]
                })
            }
            "chacha" => case(row, 16, &|x| s.chacha(x.to_vec())),
            "edges" => case(row, 4, &|x| s.edges(x)),
            "forest" => case(row, 4, &|x| vec![s.forest(x, constants)]),
            "histogram" => case(row, 2, &|x| s.histogram(x)),
            "iris_codes" => case(row, 4, &|x| vec![s.iris_codes(x)]),
            "key_value" => {
                let (keys, values) = row.split_at(row.len() / 2 + 1);
                let values = self.encrypt(values, 16);
                case(keys, 8, &|x| vec![s.key_value(&x[0], &x[1..], &values)])
            }
            "payroll" => {
                let columns: Vec<_> = row.chunks(row.len() / 3).collect();
                let (teams, ages) = (self.encrypt(columns[0], 1), self.encrypt(columns[1], 4));
                case(columns[2], 8, &|pays| s.payroll(&teams, &ages, pays))
            }
            "public_layer" => {
                let (inputs, weights) = row.split_at(128);
                let bits: Vec<_> = inputs
                    .iter()
                    .flat_map(|x| [0, 1, 2, 3].map(|bit| x >> bit & 1))
                    .collect();
                case(&bits, 1, &|x| s.public_layer(x, weights))
            }
            "second_price" => case(row, 8, &|x| s.second_price(x)),
            "similarity" => {
                let raised: Vec<_> = row.iter().map(|value| value + 128).collect();
                case(&raised, 4, &|x| vec![s.similarity(x)])
            }
            "substring" => case(row, 4, &|x| {
                let (text, word) = x.split_at(x.len() - 8);
                vec![s.number(s.0.contains_sub_slice_parallelized(text, word))]
            }),
            "swap" => case(row, 16, &|x| vec![s.swap(x)]),
            _ => panic!("unknown case {name}"),
        }
    }
}
