//! The names and types that all parts of the output share.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics};

use super::ast::Chart;
use crate::input::get_core_path;

pub struct Scope {
    /// The path of `hfsm-core`.
    pub core: TokenStream,
    /// The type that implements `Chart`: the enum, or the generic chart with its parameters.
    pub chart: TokenStream,
    pub context: TokenStream,
    /// Empty unless the chart is generic.
    pub generics: Generics,
    /// Identifies the enum and the ids of its variants. It is never zero.
    pub key: u32,
}

impl Scope {
    pub fn new(chart: &Chart) -> Self {
        let mut hasher = DefaultHasher::new();
        chart.states.iter().for_each(|state| state.full_name.hash(&mut hasher));
        let (core, key) =
            (get_core_path(chart.core_path.as_ref()), (hasher.finish() as u32).max(1));
        let Some(generic) = &chart.generic else {
            let (chart, context) = (chart.name.to_token_stream(), quote!(__HfsmContext));
            return Self { core, chart, context, generics: Generics::default(), key };
        };
        let (name, (_, arguments, _)) = (&generic.name, generic.generics.split_for_impl());
        let context = chart
            .context
            .as_ref()
            .map_or_else(|| quote!(#core::Own<()>), ToTokens::to_token_stream);
        Self {
            chart: quote!(#name #arguments),
            core,
            context,
            generics: generic.generics.clone(),
            key,
        }
    }

    /// `<B: Bound>`, as it follows `impl`.
    pub fn impl_generics(&self) -> TokenStream {
        self.generics.split_for_impl().0.to_token_stream()
    }

    /// `<B>`, as it follows a type's name.
    pub fn type_arguments(&self) -> TokenStream {
        self.generics.split_for_impl().1.to_token_stream()
    }

    /// A `Send + Sync` type without a size that uses every type parameter.
    pub fn marker_type(&self) -> TokenStream {
        let parameters = self.generics.type_params().map(|parameter| &parameter.ident);
        quote!(::core::marker::PhantomData<fn(#(&#parameters),*)>)
    }

    pub fn mentions_parameter(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => self.mentions_parameter(group.stream()),
            TokenTree::Ident(ident) => {
                self.generics.params.iter().any(|parameter| match parameter {
                    GenericParam::Type(parameter) => parameter.ident == ident,
                    GenericParam::Const(parameter) => parameter.ident == ident,
                    GenericParam::Lifetime(_) => false,
                })
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => false,
        })
    }
}
