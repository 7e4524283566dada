//! `#[derive(Lifecycle)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, Ident, Variant};

use crate::input::{Errors, Variants, parse_core_path, text, unknown_keyword};

/// The first three are required.
const ROLES: [&str; 5] = ["enter", "update", "exit", "suspend", "resume"];

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let variants = Variants::of(input, "Lifecycle", "a phase is only a name", &mut errors);
    let core = parse_core_path(input, "life", "`#[life(..)]` belongs on a variant", &mut errors);
    // The impl is emitted even after an error, so that it is the only one.
    let impls = variants.map(|variants| {
        expand(&core, &input.ident, &variants, roles(input, &variants.units, &mut errors))
    });
    errors.beside(impls)
}

fn roles<'a>(
    input: &DeriveInput,
    variants: &[&'a Variant],
    errors: &mut Errors,
) -> [Option<&'a Ident>; 5] {
    let mut roles = [None; 5];
    for variant in variants {
        for attribute in variant.attrs.iter().filter(|attribute| attribute.path().is_ident("life"))
        {
            let parsed = attribute.parse_nested_meta(|meta| {
                let word = meta.path.require_ident()?;
                let role = ROLES
                    .iter()
                    .position(|role| word == role)
                    .ok_or_else(|| unknown_keyword(word, "a role", &ROLES))?;
                if let Some(first) = roles[role] {
                    return Err(meta
                        .error(format!("`{first}` is the `{word}` phase already; mark only one")));
                }
                if roles.contains(&Some(&variant.ident)) {
                    return Err(meta.error(format!(
                        "`{}` has a role already; give each its own variant",
                        variant.ident
                    )));
                }
                roles[role] = Some(&variant.ident);
                Ok(())
            });
            errors.keep(parsed);
        }
    }
    // Any other mistake may be the reason why a role is missing.
    let understood = errors.count() == 0;
    for (role, _) in
        ROLES.iter().zip(roles).take(3).filter(|(_, variant)| understood && variant.is_none())
    {
        let message = format!("no variant is the {role} phase; mark one with `#[life({role})]`");
        errors.push(Error::new_spanned(&input.ident, message));
    }
    roles
}

fn expand(
    core: &TokenStream,
    name: &Ident,
    variants: &Variants,
    [enter, update, exit, suspend, resume]: [Option<&Ident>; 5],
) -> TokenStream {
    let (phases, refused_arms) = (variants.names(), &variants.refused_arms);
    let (texts, indices) = (phases.iter().map(|phase| text(phase)), 0..phases.len());
    let [enter, update, exit] = [enter, update, exit].map(|phase| phase.unwrap_or(phases[0]));
    let (suspend, resume) = (suspend.into_iter(), resume.into_iter());
    quote! {
        #[automatically_derived]
        impl #core::Lifecycle for #name {
            const ENTER: Self = Self::#enter;
            const UPDATE: Self = Self::#update;
            const EXIT: Self = Self::#exit;
            #(const SUSPEND: ::core::option::Option<Self> = ::core::option::Option::Some(Self::#suspend);)*
            #(const RESUME: ::core::option::Option<Self> = ::core::option::Option::Some(Self::#resume);)*
            const ALL: &'static [Self] = &[#(Self::#phases),*];

            #[inline]
            fn index(self) -> ::core::primitive::usize {
                match self { #(Self::#phases => #indices,)* #refused_arms }
            }

            fn name(self) -> &'static ::core::primitive::str {
                match self { #(Self::#phases => #texts,)* #refused_arms }
            }
        }
    }
}
