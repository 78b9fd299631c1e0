use std::fs;

use super::*;

/// Loads the first of these files from a folder that holds them all.
fn load(files: &[(&str, &str)]) -> Result<Chip, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let prefix = format!("{}/", folder.path().display());
    Chip::load(folder.path().join(files[0].0)).map_err(|e| e.to_string().replace(&prefix, ""))
}

fn basis(chip: &Chip, name: &str) -> Basis {
    chip.bases[name]
}

#[test]
fn the_default_chip_sets_every_constant_and_peaks_at_432_tflops() {
    let chip = Chip::default();
    assert_eq!(chip.bases.len(), CONSTANTS.len());
    let tflops = 2.0 * chip.cube_cores as f64 * chip.fp16_macs_per_cycle * chip.clock_ghz / 1e3;
    assert!((tflops - 432.5).abs() < 0.1);
}

#[test]
fn built_in_chips_load_under_their_names_and_the_vendors() {
    for name in Chip::built_in_names() {
        assert_eq!(Chip::load(name).unwrap().name, name);
    }
    let chip = Chip::load("Ascend950PR_957c").unwrap();
    assert_eq!((chip.name.as_str(), chip.cube_cores, chip.gm_tbps), ("950pr_957c", 28, 1.4));
}

#[test]
fn every_950_that_the_vendor_names_has_its_cores_l2_and_gm_rate() {
    let parts = [
        ("DT_950x", 8, 32, 19.0),
        ("DT_950y", 8, 32, 14.0),
        ("DT_9571 DT_9572", 28, 128, 80.0),
        ("DT_9573 DT_9574", 28, 112, 70.0),
        ("DT_9575 DT_9576", 28, 128, 61.0),
        ("DT_9577 DT_9578", 28, 112, 54.0),
        ("DT_9581 DT_9581x DT_9582 DT_9582x", 32, 128, 80.0),
        ("DT_9583 DT_9584", 32, 112, 70.0),
        ("DT_9585 DT_9586", 32, 128, 61.0),
        ("DT_9587 DT_9588", 32, 112, 54.0),
        ("DT_9591 DT_9592 DT_95A1 DT_95A2", 36, 128, 80.0),
        ("DT_9595 DT_9596", 36, 128, 61.0),
        ("PR_950z", 4, 16, 4.0),
        ("PR_9579", 28, 128, 31.0),
        ("PR_957b PR_957bx PR_957c", 28, 112, 27.0),
        ("PR_957d", 28, 96, 23.0),
        ("PR_9589 PR_958a", 32, 128, 31.0),
        ("PR_958b", 32, 112, 27.0),
        ("PR_9599", 36, 128, 31.0),
    ];
    for (names, cores, l2_mib, gm_rate) in parts {
        for name in names.split(' ') {
            let chip = Chip::load(format!("Ascend950{name}")).unwrap();
            let figures =
                (chip.cube_cores, chip.l2_bytes >> 20, chip.vendor_gm_bytes_per_cycle as f64);
            assert_eq!(figures, (cores, l2_mib, gm_rate), "{name}");
        }
    }
}

#[test]
fn a_file_extends_another_and_keeps_each_basis() {
    let chip = load(&[
        ("mine.toml", "extends = 'lab.toml'\nclock_ghz = 1.5\n[measured]\nissue_cycles = 3"),
        ("lab.toml", "extends = '950dt'\n[documented]\ncube_cores = 24\nclock_ghz = 1.7"),
    ])
    .unwrap();
    assert_eq!(chip.name, "mine");
    assert_eq!((chip.clock_ghz, chip.cube_cores, chip.gm_tbps), (1.5, 24, 4.0));
    assert_eq!(basis(&chip, "clock_ghz"), Basis::Assumed);
    assert_eq!(basis(&chip, "issue_cycles"), Basis::Measured);
    assert_eq!(basis(&chip, "cube_cores"), Basis::Documented);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let chip = load(&[("c.toml", "\u{feff}# mine\r\ncube_cores = 28\r\nl2_bytes = 1e8\r\n")]);
    assert_eq!(chip.unwrap_err(), "c.toml:3: `l2_bytes` must be a multiple of 1024, not 100000000");
    let chip =
        load(&[("c.toml", "\u{feff}cube_cores = 28.0\r\nl2_bytes = 0x400_0000\r\n")]).unwrap();
    assert_eq!((chip.cube_cores, chip.l2_bytes), (28, 64 << 20));
}

#[test]
fn nonsense_is_refused_by_name_and_line() {
    for (text, message) in [
        ("\ncube_cores = 0", "c.toml:2: `cube_cores` must be between 1 and 256, not 0"),
        ("cube_cores = 2.5", "c.toml:1: `cube_cores` must be a whole number, not 2.5"),
        ("gm_tbps = 1600", "c.toml:1: `gm_tbps` must be between 0.01 and 100, not 1600"),
        ("clock_ghz = nan", "c.toml:1: `clock_ghz` must be between 0.1 and 10, not NaN"),
        ("l1_bytes = '512 KiB'", "c.toml:1: `l1_bytes` must be a number without quotes or a unit"),
        ("launch_us =\u{a0}1", "c.toml:1: TOML takes only plain spaces"),
        ("launch_us = 1\rclock_ghz = 0", "c.toml:2: `clock_ghz` must be between"),
        ("cores = 28", "c.toml:1: unknown key `cores`; the nearest is `cube_cores`"),
        ("[mesured]\nlaunch_us = 1", "c.toml:1: unknown key `mesured`; the nearest is `measured`"),
        ("launch_us = 1\n[measured]\nlaunch_us = 2", "c.toml:3: `launch_us` is set twice"),
        ("extends = 950", "c.toml:1: `extends` must be a string"),
        ("extends = 'c.toml'", "c.toml:1: `c.toml` extends itself"),
        ("extends = '910b'", "c.toml:1: `910b` is neither a chip file nor a built-in chip (950dt"),
        ("[assumed]\nname = 'x'", "c.toml:2: `name` is out of place"),
        ("# nothing", "c.toml: the file is empty"),
    ] {
        let error = load(&[("c.toml", text)]).unwrap_err();
        assert!(error.starts_with(message), "{text}: {error}");
    }
    let error = load(&[("c.toml", "\nclock_ghz = 1,65")]).unwrap_err();
    assert!(error.starts_with("c.toml:2: ") && error.ends_with("`clock_ghz = 1,65`"), "{error}");
}

#[test]
fn a_chip_survives_toml_and_json() {
    let mut chip = Chip::load("950pr_9599").unwrap();
    chip.set("flag_cycles", 12.25, Basis::Measured).unwrap();
    assert_eq!(load(&[("c.toml", &chip.to_toml())]).unwrap(), chip);
    let json = serde_json::to_string(&chip).unwrap();
    assert_eq!(serde_json::from_str::<Chip>(&json).unwrap(), chip);
    let edited = json.replace("\"cube_cores\":36", "\"cube_cores\":0");
    assert!(serde_json::from_str::<Chip>(&edited).unwrap_err().to_string().contains("cube_cores"));
}

#[test]
fn scaling_moves_the_assumed_constants_and_no_others() {
    let chip = Chip::default();
    let scaled = chip.with_assumed_scaled(1.3);
    for (before, after) in chip.timing_constants().iter().zip(scaled.timing_constants()) {
        let factor = if before.basis == Basis::Assumed { 1.3 } else { 1.0 };
        assert_eq!(after.value, before.value * factor, "{}", before.name);
    }
    assert_ne!(scaled, chip);
}

#[test]
fn every_assumed_constant_is_doubted_and_no_documented_one() {
    let chip = Chip::default();
    let doubts = chip.doubts();
    for constant in chip.timing_constants() {
        match (constant.basis, doubts.iter().find(|doubt| doubt.name == constant.name)) {
            (Basis::Documented, doubt) => assert_eq!(doubt, None),
            (Basis::Measured, None) => {}
            (_, doubt) => {
                let [low, high] = doubt.expect(constant.name).limits;
                assert!(low < high && (low..=high).contains(&constant.value), "{doubt:?}");
            }
        }
    }
}

#[test]
fn the_docs_name_every_constant_and_built_in_chip() {
    let docs =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/chips.md")).unwrap();
    for name in CONSTANTS.iter().map(|constant| constant.name).chain(Chip::built_in_names()) {
        assert!(docs.contains(&format!("`{name}`")), "docs/chips.md lacks `{name}`");
    }
}
