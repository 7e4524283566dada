//! What all derives need from their input and their surroundings.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::token::Comma;
use syn::{Data, DeriveInput, Error, Fields, Ident, Path, Result, Variant};

pub const CORE_PATH_FORM: &str = "write this as `crate = path`, without quotes";

/// The path of `hfsm-core`: the one given with `crate = ..`, or else its own name.
pub fn get_core_path(given: Option<&Path>) -> TokenStream {
    given.map_or_else(|| quote!(::hfsm_core), ToTokens::to_token_stream)
}

/// [`get_core_path`] for a derive whose `attribute` takes nothing else on the enum. Anything else is
/// reported as `misuse`.
pub fn parse_core_path(
    input: &DeriveInput,
    attribute: &str,
    misuse: &str,
    errors: &mut Errors,
) -> TokenStream {
    let mut given = None;
    for attribute in input.attrs.iter().filter(|other| other.path().is_ident(attribute)) {
        errors.keep(attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(Error::new_spanned(attribute, misuse));
            }
            let path = meta.value().and_then(|value| value.parse());
            given = Some(path.map_err(|_| Error::new_spanned(&meta.path, CORE_PATH_FORM))?);
            Ok(())
        }));
    }
    get_core_path(given.as_ref())
}

/// The variants of an enum that should have only plain names.
pub struct Variants<'a> {
    /// At least one.
    pub units: Vec<&'a Variant>,
    /// A `match` arm for each variant with fields. They are errors, but with these arms the impls can
    /// still be emitted, so that code which uses the enum adds no errors of its own.
    pub refused_arms: TokenStream,
}

impl<'a> Variants<'a> {
    /// `None` if there is nothing to emit impls for.
    pub fn of(
        input: &'a DeriveInput,
        derive: &str,
        fields_hint: &str,
        errors: &mut Errors,
    ) -> Option<Self> {
        let (units, refused): (Vec<_>, Vec<_>) = (errors.keep(plain_enum(input, derive))?.iter())
            .partition(|variant| matches!(variant.fields, Fields::Unit));
        for variant in &refused {
            let message = format!("a variant cannot have fields; {fields_hint}");
            errors.push(Error::new_spanned(&variant.fields, message));
        }
        let (name, refused) = (&input.ident, refused.iter().map(|variant| &variant.ident));
        let refused_arms = quote!(#(#name::#refused { .. } => ::core::unreachable!(),)*);
        (!units.is_empty()).then_some(Self { units, refused_arms })
    }

    pub fn names(&self) -> Vec<&'a Ident> {
        self.units.iter().map(|variant| &variant.ident).collect()
    }
}

fn plain_enum<'a>(input: &'a DeriveInput, derive: &str) -> Result<&'a Punctuated<Variant, Comma>> {
    let Data::Enum(data) = &input.data else {
        return Err(Error::new_spanned(
            &input.ident,
            format!("`{derive}` can only be derived for an enum"),
        ));
    };
    if !input.generics.params.is_empty() {
        let help = if derive == "Chart" {
            "; move the parameters to `#[chart(generic = MyChart<T>)]`"
        } else {
            ""
        };
        return Err(Error::new_spanned(
            &input.generics,
            format!("`{derive}` cannot be derived for a generic enum{help}"),
        ));
    }
    if data.variants.is_empty() {
        return Err(Error::new_spanned(
            &input.ident,
            format!("`{derive}` needs at least one variant"),
        ));
    }
    Ok(&data.variants)
}

pub fn text(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// An error under `word`, which is none of `known`, with the closest of them or else `otherwise`.
pub fn unknown<'a>(
    word: &Ident,
    what: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> Error {
    let typed = text(word);
    let closest = (known.into_iter())
        .map(|name| (strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase()), name))
        .min()
        .filter(|&(distance, _)| distance <= typed.len().div_ceil(3));
    let cure = closest.map_or(otherwise.to_owned(), |(_, name)| format!("did you mean `{name}`?"));
    Error::new_spanned(word, format!("`{typed}` is not {what}; {cure}"))
}

/// [`unknown`] for a short list of keywords, which is shown if none is close.
pub fn unknown_keyword(word: &Ident, what: &str, known: &[&str]) -> Error {
    unknown(word, what, known.iter().copied(), &format!("expected one of `{}`", known.join("`, `")))
}

/// Collects errors, so that one compilation shows them all.
#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The derive's output: `impls`, and the errors.
    pub fn beside(self, impls: Option<TokenStream>) -> TokenStream {
        impls.into_iter().chain(self.0.into_iter().map(Error::into_compile_error)).collect()
    }
}
