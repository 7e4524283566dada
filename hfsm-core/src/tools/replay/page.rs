//! Assembles the files in `page` into one HTML document.

use alloc::string::String;

/// The view, which a last script starts.
const VIEWER_SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/run.js"),
    include_str!("page/layout.js"),
    include_str!("page/routes.js"),
    include_str!("page/viewport.js"),
    include_str!("page/chart.js"),
    include_str!("page/search.js"),
    include_str!("page/timeline.js"),
    include_str!("page/log.js"),
    include_str!("page/player.js"),
);

/// The page that shows a recording, for tools that deliver the recording themselves, as `hfsm-inspect`
/// does. Other programs need only [`Recorder::html`](crate::Recorder::html).
#[derive(Clone, Debug)]
pub struct ReplayPage(String);

impl ReplayPage {
    /// The offline page for `json`, which comes from [`Recorder::json`](crate::Recorder::json).
    pub fn from_json(json: &str) -> Self {
        // Without a `<`, no text can end the script element or open a comment in it.
        let json = json.replace('<', "\\u003c");
        let markup = alloc::format!(r#"<script id="data" type="application/json">{json}</script>"#);
        Self::assemble(&markup, include_str!("page/replay.js"), "'none'")
    }

    /// The page without a recording. `markup` ends its body, and `script` runs in the scope of the page's
    /// own script and may fetch from the page's origin. Neither is escaped.
    ///
    /// The page's elements and classes may change in any release.
    pub fn with_script(markup: &str, script: &str) -> Self {
        Self::assemble(markup, script, "'self'")
    }

    /// The document.
    pub fn into_html(self) -> String {
        self.0
    }

    fn assemble(markup: &str, script: &str, connect_source: &str) -> Self {
        // `markup` goes in last, so that a marker in the user's text is not replaced.
        Self(
            include_str!("page/index.html")
                .replacen("/*CONNECT*/", connect_source, 1)
                .replacen("/*STYLE*/", include_str!("page/style.css"), 1)
                .replacen("/*SCRIPT*/", &[VIEWER_SCRIPT, script].concat(), 1)
                .replacen("<!--MARKUP-->", markup, 1),
        )
    }
}
