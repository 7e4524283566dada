//! A document gives the same chart however an editor saves it.

use hfsm_core::{ChartFile, FileError};

use crate::harness::get_errors;

const PLAYER: &str = include_str!("../../examples/charts/player.scxml");
const CHECKOUT: &str = include_str!("../../examples/charts/checkout.json");

fn assert_same_chart(
    import: fn(String) -> Result<ChartFile, FileError>,
    clean: &str,
    variants: &[String],
) {
    let convert = |text: &str| import(text.into()).unwrap().to_toml().unwrap();
    let common = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', ""),
        clean.replace("  ", "\t"),
    ];
    for variant in common.iter().chain(variants) {
        assert_ne!(variant, clean);
        assert_eq!(convert(variant), convert(clean), "{variant}");
    }
}

#[test]
fn scxml_reads_alike_with_any_namespace_or_layout() {
    let prefixed = (PLAYER.replace('<', "<s:").replace("<s:/", "</s:").replace("<s:?", "<?"))
        .replace("xmlns=", "xmlns:s=");
    let variants = [
        prefixed,
        PLAYER.replace(r#"xmlns="http://www.w3.org/2005/07/scxml""#, ""),
        PLAYER.replace("2005/07", "2008/07"),
        PLAYER.replace(" &gt; ", "\n   > "),
        PLAYER.replace("startMotor()", "\n  <![CDATA[startMotor()]]>\n"),
        PLAYER.replace(r#"target="off""#, r#"target=" off " cond="" type="external""#),
    ];
    assert_same_chart(|text| ChartFile::from_scxml("t", text), PLAYER, &variants);
}

#[test]
fn machine_reads_alike_with_the_syntax_of_javascript() {
    let variants = [
        format!("// exported\n{CHECKOUT}"),
        CHECKOUT.replace('"', "'"),
        CHECKOUT.replace(
            r#""2000": "charging""#,
            r#"2000: [{ target: "charging", actions: [], meta: {}, },]"#,
        ),
    ];
    assert_same_chart(|text| ChartFile::from_json("t", text), CHECKOUT, &variants);
}

#[test]
fn utf16_is_refused_with_its_remedy() {
    let bytes =
        Vec::from_iter(format!("\u{feff}{PLAYER}").encode_utf16().flat_map(u16::to_le_bytes));
    assert!(get_errors(ChartFile::from_scxml("t", bytes)).ends_with("save the file as UTF-8"));
}
