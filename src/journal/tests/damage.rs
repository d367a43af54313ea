//! Files that are cut off, damaged, or another build's.

use std::fs;

use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;

use super::super::blocks::BlockEncoder;
use super::super::records::{Provenance, append};
use super::*;

fn write_blocks(file: &Path, blocks: &[Vec<u8>]) {
    let mut encoder = BlockEncoder::new().unwrap();
    let encoded =
        (0..).zip(blocks).flat_map(|(index, block)| encoder.encode(block, index).unwrap());
    fs::write(file, encoded.collect::<Vec<_>>()).unwrap();
}

#[test]
fn a_recording_cut_off_anywhere_replays_as_far_as_it_goes() {
    let (_folder, file) = record(&Extensions::default(), Layer::fight);
    let (whole, mut furthest) = (fs::read(&file).unwrap(), 0);
    for length in (0..20).chain((20..whole.len()).step_by(97)).chain([whole.len() - 1]) {
        fs::write(&file, &whole[..length]).unwrap();
        let (stop, ticks) = replay(&file);
        assert!(stop == Stop::CutOff && ticks >= furthest, "{length} bytes: {stop:?} at {ticks}");
        furthest = ticks;
    }
    assert!(furthest > 180, "{furthest}");
}

#[test]
fn zeros_after_a_loss_of_power_are_a_cut_and_not_damage() {
    let (_folder, file) = record(&Extensions::default(), Layer::fight);
    write_blocks(&file, &blocks_of(&file)[..4]);
    fs::write(&file, [fs::read(&file).unwrap(), vec![0; 4096]].concat()).unwrap();
    assert_eq!(replay(&file), (Stop::CutOff, 52));
}

#[test]
fn a_flipped_bit_or_a_missing_block_is_named_as_damage() {
    let (_folder, file) = record(&Extensions::default(), Layer::fight);
    let (whole, blocks, mut rng) =
        (fs::read(&file).unwrap(), blocks_of(&file), Rng::seed_from_u64(1));
    for _ in 0..40 {
        let (mut bytes, at) = (whole.clone(), rng.random_range(0..whole.len()));
        bytes[at] ^= 1 << rng.random_range(0..8);
        fs::write(&file, bytes).unwrap();
        let (stop, _) = replay(&file);
        // Zstandard has a few bits that mean nothing.
        let is_harmless = || stop == Stop::Closed && blocks_of(&file) == blocks;
        assert!(matches!(stop, Stop::Damaged { .. }) || is_harmless(), "byte {at}: {stop:?}");
    }
    let end_of = |count| {
        write_blocks(&file, &blocks[..count]);
        fs::metadata(&file).unwrap().len() as usize
    };
    let without_the_third = [&whole[..end_of(2)], &whole[end_of(3)..]].concat();
    fs::write(&file, without_the_third).unwrap();
    assert!(matches!(replay(&file), (Stop::Damaged { .. }, 26)));
}

#[test]
fn a_world_that_is_damaged_or_gone_is_named() {
    let (_folder, file) = record(&Extensions::default(), Layer::fight);
    let world = file.with_file_name("1.zoneworld");
    let cause = || match replay(&file).0 {
        Stop::Damaged { cause } => cause,
        other => panic!("{other:?}"),
    };
    fs::write(&world, &fs::read(&world).unwrap()[..100]).unwrap();
    assert_eq!(cause(), "its world 1.zoneworld is damaged");
    fs::remove_file(&world).unwrap();
    assert!(cause().starts_with("its world 1.zoneworld cannot be read"));
}

#[test]
fn another_builds_recording_is_named_and_replayed_if_it_can_be_read() {
    let stock = Extensions::default();
    let (_folder, file) = record(&stock, Layer::fight);
    let mut blocks = blocks_of(&file);
    let (ours, rest): (Provenance, _) = postcard::take_from_bytes(&blocks[0]).unwrap();
    let (mut theirs, rest) = (Vec::new(), rest.to_vec());
    append(&mut theirs, &Provenance { simulation: "elsewhere".into(), ..ours });

    blocks[0] = [&theirs[..], &rest].concat();
    write_blocks(&file, &blocks);
    let report = replay_under(&stock, &file);
    assert_eq!(report.stop, Stop::Closed);
    assert!(report.other_build.unwrap().contains("a build whose simulation differs"));

    write_blocks(&file, &[[&theirs[..], &[0xff; 40]].concat()]);
    assert!(matches!(replay(&file).0, Stop::OtherBuild { .. }));
}

/// The checksums are right, as in a file that someone has made up.
#[test]
fn records_that_make_no_sense_end_a_replay_with_a_report() {
    let (_folder, file) = record(&Extensions::default(), Layer::fight);
    let (blocks, mut rng) = (blocks_of(&file), Rng::seed_from_u64(2));
    let mut noticed = 0;
    for _ in 0..100 {
        let mut blocks = blocks.clone();
        let block = &mut blocks[rng.random_range(0..6)];
        let at = rng.random_range(0..block.len());
        block[at] = rng.random();
        write_blocks(&file, &blocks);
        noticed += usize::from(replay(&file).0 != Stop::Closed);
    }
    assert!(noticed > 80, "{noticed}");
}
