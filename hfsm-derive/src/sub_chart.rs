//! `#[derive(SubChart)]`, and how a chart gets the declaration of one.
//!
//! A derive sees only its own item. So this one emits a macro with the enum's name, which appends the
//! enum's tokens to its input and passes both on. A chart calls that macro for each sub-chart that it
//! lacks, and [`resume_chart`](crate::resume_chart) continues with the result.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{DeriveInput, Path, Result, Token};

use crate::input::{Errors, Variants};
use crate::{chart, named};

pub const FIELDS_HINT: &str = "keep a state's data in its `behavior`";

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let impls = Variants::of(input, "SubChart", FIELDS_HINT, &mut errors).map(|variants| {
        let core = chart::check_sub_chart(input, &variants.units, &mut errors);
        let states = Vec::from_iter(variants.names().into_iter().map(|variant| (variant, 0)));
        let names = named::expand(&core, &input.ident, &states, 0, &variants.refused_arms);
        let (name, carrier) = (&input.ident, format_ident!("__hfsm_sub_chart_{}", input.ident));
        quote! {
            #names

            #[allow(unused_macros)]
            macro_rules! #carrier {
                ($($chart:tt)*) => { #core::private::resume_chart! { $($chart)* #input } };
            }
            #[allow(unused_imports)]
            pub(crate) use #carrier as #name;
        }
    });
    errors.beside(impls)
}

/// A chart, with the sub-charts that it has received so far.
pub struct Sources {
    pub chart: DeriveInput,
    /// Each with the path by which it is nested.
    sub_charts: Vec<(Path, DeriveInput)>,
}

impl Sources {
    pub fn new(chart: DeriveInput) -> Self {
        Self { chart, sub_charts: Vec::new() }
    }

    pub fn find_sub_chart(&self, path: &Path) -> Option<&DeriveInput> {
        let get_text = |path: &Path| path.to_token_stream().to_string();
        let found = self.sub_charts.iter().find(|(known, _)| get_text(known) == get_text(path));
        found.map(|(_, input)| input)
    }

    /// The call that comes back with the sub-chart at `path`.
    pub fn request_sub_chart(&self, path: &Path) -> TokenStream {
        let chart = &self.chart;
        let received = self.sub_charts.iter().map(|(path, input)| quote!(#path = #input));
        quote!(#path! { #chart #(#received)* #path = })
    }
}

impl Parse for Sources {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut sources = Self::new(input.parse()?);
        while !input.is_empty() {
            let path = Path::parse_mod_style(input)?;
            input.parse::<Token![=]>()?;
            sources.sub_charts.push((path, input.parse()?));
        }
        Ok(sources)
    }
}
