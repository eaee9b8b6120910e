//! What is masked before two runs' texts are compared.

use tracesite::model::mask::mask;

const MASKED: &[(&str, &str)] = &[
    ("/private/var/folders/zz/a_b+c/T/run.1", "…"),
    ("/tmp/pytest-of-dev/pytest-12", "…"),
    ("/tmp/build/out.txt", "…/out.txt"),
    ("/tmp/tmpab_cd", "…"),
    (r"C:\Temp\\scratch", "C:…"),
    ("http://localhost:8123/a", "http://…/a"),
    ("[::1]:80", "…"),
    ("0b9f6c1e-AAAA-4bcd-8e2f-ffffffffffff", "…"),
    ("2026-11-05 09:41:07.25+01:00", "…"),
    ("09:41:07", "…"),
    ("1793871667000", "…"),
    ("17938716670001", "17938716670001"),
    ("/tmp/notes.md", "/tmp/notes.md"),
    ("main.py:41", "main.py:41"),
];

#[test]
fn a_text_is_masked_the_same_wherever_it_stands() {
    for filler in [" ", "\n", "é ", "a line\n", r#""a","#] {
        for (text, masked) in MASKED {
            for count in 0..70 {
                let before = filler.repeat(count);
                for after in ["", "\n", &" ".repeat(70), &"\nmore".repeat(20)] {
                    assert_eq!(
                        mask(&format!("{before}{text} {before}{text}{after}")),
                        format!("{before}{masked} {before}{masked}{after}")
                    );
                }
            }
        }
    }
}
