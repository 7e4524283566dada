//! Emits the tree of slots that holds a machine's behaviors.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Index, Type};

use super::ast::{Chart, State};
use super::scope::Scope;

pub struct DataTree<'a> {
    scope: &'a Scope,
    /// The states that have a behavior or data, with their ids.
    owners: Vec<(u16, &'a State, &'a Type)>,
}

impl<'a> DataTree<'a> {
    pub fn new(chart: &'a Chart, scope: &'a Scope) -> Self {
        let states = (0..=u16::MAX).zip(&chart.states);
        Self {
            scope,
            owners: states
                .filter_map(|(id, state)| Some((id, state, state.get_data_type()?)))
                .collect(),
        }
    }

    /// The type of the data, and that of the cell in which a machine holds it.
    pub fn get_types(&self) -> (TokenStream, TokenStream) {
        if self.owners.is_empty() {
            return (quote!(()), quote!(()));
        }
        let arguments = self.scope.type_arguments();
        (quote!(__HfsmData #arguments), quote!(::core::option::Option<__HfsmData #arguments>))
    }

    /// Declares the data's type. The wrapper lets a public chart have private behaviors.
    pub fn expand_type(&self) -> TokenStream {
        if self.owners.is_empty() {
            return TokenStream::new();
        }
        let (core, generics, marker) =
            (&self.scope.core, self.scope.impl_generics(), self.scope.marker_type());
        let slots = Vec::from_iter(self.owners.iter().map(|(id, state, data)| {
            let slot = get_slot_name(state);
            quote!(#core::private::#slot<#data, #id>)
        }));
        let (tree, (data, _)) = (
            join_balanced(&slots, &|left, right| quote!(#core::private::Pair<#left, #right>)),
            self.get_types(),
        );
        quote! {
            #[allow(unreachable_pub, unnameable_types, missing_debug_implementations, missing_copy_implementations)]
            pub struct __HfsmData #generics (#tree, #marker);

            #[automatically_derived]
            impl #generics ::core::clone::Clone for #data {
                fn clone(&self) -> Self {
                    Self(::core::clone::Clone::clone(&self.0), self.1)
                }

                fn clone_from(&mut self, source: &Self) {
                    ::core::clone::Clone::clone_from(&mut self.0, &source.0);
                }
            }

            #[automatically_derived]
            impl #generics #core::private::Slots for #data {
                fn get(&self, state: #core::StateId) -> ::core::option::Option<&dyn ::core::any::Any> {
                    #core::private::Slots::get(&self.0, state)
                }

                fn get_mut(&mut self, state: #core::StateId) -> ::core::option::Option<&mut dyn ::core::any::Any> {
                    #core::private::Slots::get_mut(&mut self.0, state)
                }

                fn can_clone(&self, state: #core::StateId) -> ::core::primitive::bool {
                    #core::private::Slots::can_clone(&self.0, state)
                }
            }
        }
    }

    /// The data of a new machine.
    pub fn expand_value(&self) -> TokenStream {
        if self.owners.is_empty() {
            return TokenStream::new();
        }
        let core = &self.scope.core;
        let slots = Vec::from_iter(self.owners.iter().map(|(_, state, data)| {
            let (slot, value) = (get_slot_name(state), expand_initial_value(core, data, state));
            quote!(#core::private::#slot(#value))
        }));
        let tree =
            join_balanced(&slots, &|left, right| quote!(#core::private::Pair(#left, #right)));
        quote!(__HfsmData(#tree, ::core::marker::PhantomData))
    }

    /// The path to the behavior of `id` in `data`, and an expression that borrows all the others.
    pub fn split(&self, data: &Ident, id: u16) -> (TokenStream, TokenStream) {
        let core = &self.scope.core;
        let (mut owners, mut own, mut others) = (&self.owners[..], quote!(#data.0), quote!(()));
        while owners.len() > 1 {
            let (left, right) = owners.split_at(owners.len() / 2);
            let side = usize::from(id >= right[0].0);
            let (near, far) = (Index::from(side), Index::from(1 - side));
            others = quote!(#core::private::Pair(#others, &mut #own.#far));
            own = quote!(#own.#near);
            owners = [left, right][side];
        }
        (quote!(#own.0), others)
    }
}

/// Joins `items`, of which there is at least one, into a balanced binary tree.
pub fn join_balanced(
    items: &[TokenStream],
    join: &dyn Fn(TokenStream, TokenStream) -> TokenStream,
) -> TokenStream {
    match items {
        [item] => item.clone(),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            join(join_balanced(left, join), join_balanced(right, join))
        }
    }
}

fn get_slot_name(state: &State) -> TokenStream {
    if state.data.is_some() { quote!(OwnedSlot) } else { quote!(Slot) }
}

/// What the slot of `state` holds outside its visits.
pub fn expand_initial_value(core: &TokenStream, behavior: &Type, state: &State) -> TokenStream {
    match &state.init {
        _ if state.data.is_some() => {
            quote!(#core::private::Owned { value: ::core::option::Option::None, clone_value: <#core::private::CloneProbe<#behavior>>::NEW.get_clone() })
        }
        Some(init) => quote!(#init),
        None => {
            quote_spanned!(behavior.span()=> <#behavior as ::core::default::Default>::default())
        }
    }
}
