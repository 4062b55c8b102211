//! A blind rotation alone, under the default parameters and with no key switch before it.

use tfhe::core_crypto::prelude::*;
use tfhe::shortint::parameters::PARAM_MESSAGE_2_CARRY_2_KS_PBS as DEFAULT;

use crate::{timed, Reply};

const MESSAGES: usize = 16;
/// The top bit is padding.
const STEP: u64 = (1 << 63) / MESSAGES as u64;

pub struct Keys {
    small: LweSecretKeyOwned<u64>,
    ring: GlweSecretKeyOwned<u64>,
    rotation: FourierLweBootstrapKeyOwned,
    noise: EncryptionRandomGenerator<DefaultRandomGenerator>,
    scratch: ComputationBuffers,
}

impl Keys {
    pub fn new() -> Self {
        let mut seeder = new_seeder();
        let mut bits = SecretRandomGenerator::<DefaultRandomGenerator>::new(seeder.seed());
        let mut noise = EncryptionRandomGenerator::new(seeder.seed(), seeder.as_mut());
        let (rank, degree) = (DEFAULT.glwe_dimension, DEFAULT.polynomial_size);
        let small = LweSecretKey::generate_new_binary(DEFAULT.lwe_dimension, &mut bits);
        let ring = GlweSecretKey::generate_new_binary(rank, degree, &mut bits);
        let standard = par_allocate_and_generate_new_lwe_bootstrap_key(
            &small,
            &ring,
            DEFAULT.pbs_base_log,
            DEFAULT.pbs_level,
            DEFAULT.glwe_noise_distribution,
            DEFAULT.ciphertext_modulus,
            &mut noise,
        );
        let mut rotation = FourierLweBootstrapKey::new(
            DEFAULT.lwe_dimension,
            rank.to_glwe_size(),
            degree,
            DEFAULT.pbs_base_log,
            DEFAULT.pbs_level,
        );
        convert_standard_lwe_bootstrap_key_to_fourier(&standard, &mut rotation);
        Self {
            small,
            ring,
            rotation,
            noise,
            scratch: ComputationBuffers::new(),
        }
    }

    /// Reads the entry of a table of 16, with the scratch space already made.
    pub fn rotate(&mut self, row: &[i128], entries: &[i128]) -> Reply {
        let (size, degree) = (self.rotation.glwe_size(), DEFAULT.polynomial_size);
        let modulus = DEFAULT.ciphertext_modulus;
        let entry = |x: u64| entries[x as usize] as u64;
        let table =
            generate_programmable_bootstrap_glwe_lut(degree, size, MESSAGES, modulus, STEP, entry);
        let input = allocate_and_encrypt_new_lwe_ciphertext(
            &self.small,
            Plaintext(row[0] as u64 * STEP),
            DEFAULT.lwe_noise_distribution,
            modulus,
            &mut self.noise,
        );
        let large = self.ring.as_lwe_secret_key();
        let mut result = LweCiphertext::new(0, large.lwe_dimension().to_lwe_size(), modulus);
        let plan = Fft::new(degree);
        let fft = plan.as_view();
        let room = programmable_bootstrap_lwe_ciphertext_mem_optimized_requirement::<u64>(
            size, degree, fft,
        );
        self.scratch.resize(room.unaligned_bytes_required());
        let ((), seconds) = timed(|| {
            programmable_bootstrap_lwe_ciphertext_mem_optimized(
                &input,
                &mut result,
                &table,
                &self.rotation,
                fft,
                self.scratch.stack(),
            )
        });
        let phase = decrypt_lwe_ciphertext(&large, &result).0;
        (seconds, vec![(phase.wrapping_add(STEP / 2) / STEP).into()])
    }
}
