//! `#[derive(Named)]`, which `#[derive(Chart)]` includes.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Ident};

use crate::input::{Errors, Variants, parse_core_path, text};

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let core =
        parse_core_path(input, "named", "`#[named(..)]` takes only `crate = path`", &mut errors);
    let impls = Variants::of(input, "Named", "it only names a state", &mut errors).map(|all| {
        let states = Vec::from_iter(all.names().into_iter().zip((1..=u16::MAX).cycle()));
        expand(&core, &input.ident, &states, 0, &all.refused_arms)
    });
    errors.beside(impls)
}

/// Each variant of `states` comes with a guess at the id of its state, or zero.
/// In the chart with a `chart_key` other than zero, that is exact.
pub fn expand(
    core: &TokenStream,
    name: &Ident,
    states: &[(&Ident, u16)],
    chart_key: u32,
    refused_arms: &TokenStream,
) -> TokenStream {
    let (variants, hints): (Vec<_>, Vec<_>) = states.iter().copied().unzip();
    let texts: Vec<_> = variants.iter().map(|variant| text(variant)).collect();
    quote! {
        #[automatically_derived]
        impl #core::Named for #name {
            #[inline]
            fn name(&self) -> &::core::primitive::str {
                match *self { #(Self::#variants => #texts,)* #refused_arms }
            }

            #[inline]
            fn hint(&self) -> #core::private::Hint {
                let index = match *self { #(Self::#variants => #hints,)* #refused_arms };
                #core::private::Hint { chart_key: #chart_key, index, is_variant: true, is_full_name: false }
            }
        }

        #[automatically_derived]
        impl #core::NameEnum for #name {
            fn from_name(name: &::core::primitive::str) -> ::core::option::Option<Self> {
                match name {
                    #(#texts => ::core::option::Option::Some(Self::#variants),)*
                    _ => ::core::option::Option::None,
                }
            }
        }

        #[automatically_derived]
        impl ::core::convert::From<#name> for #core::Name {
            #[inline]
            fn from(state: #name) -> Self {
                let text = match state { #(#name::#variants => #texts,)* #refused_arms };
                Self::literal(text, #chart_key, #core::Named::hint(&state).index)
            }
        }
    }
}
