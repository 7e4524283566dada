//! Makes the pattern of an `on_event` mean what it seems to.

use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, PatIdent, parse_quote_spanned};

/// `pattern` as it must be written to match a `&Event`.
pub fn for_borrowed_event(pattern: &Pat) -> Pat {
    let mut pattern = pattern.clone();
    borrow_values(&mut pattern);
    for_each_binding(&mut pattern, |binding| binding.mutability = None);
    for_owned_event(&pattern)
}

/// `pattern` as it must be written to match an `Event`.
pub fn for_owned_event(pattern: &Pat) -> Pat {
    let mut pattern = pattern.clone();
    NeverBindVariants.visit_pat_mut(&mut pattern);
    pattern
}

pub fn has_bindings(pattern: &Pat) -> bool {
    let mut has_bindings = false;
    for_each_binding(&mut pattern.clone(), |_| has_bindings = true);
    has_bindings
}

fn for_each_binding(pattern: &mut Pat, body: impl FnMut(&mut PatIdent)) {
    struct Bindings<F>(F);

    impl<F: FnMut(&mut PatIdent)> VisitMut for Bindings<F> {
        fn visit_pat_ident_mut(&mut self, name: &mut PatIdent) {
            visit_mut::visit_pat_ident_mut(self, name);
            if !is_capitalised(name) {
                self.0(name);
            }
        }
    }

    Bindings(body).visit_pat_mut(pattern);
}

/// Constants and string literals do not match through a reference by themselves, as variants do.
fn borrow_values(pattern: &mut Pat) {
    match pattern {
        Pat::Or(alternatives) => alternatives.cases.iter_mut().for_each(borrow_values),
        Pat::Ident(name) if !is_capitalised(name) => {}
        Pat::Ident(_) | Pat::Path(_) | Pat::Lit(_) => {
            *pattern = parse_quote_spanned!(pattern.span()=> &#pattern);
        }
        _ => {}
    }
}

/// Turns `Jump` into `Jump {}`. If it is misspelt or not imported, the first is a binding that takes
/// any event, while the second is an error that suggests the right name.
struct NeverBindVariants;

impl VisitMut for NeverBindVariants {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        if let Pat::Ident(name) = pattern
            && is_capitalised(name)
            && name.ident.to_string().contains(char::is_lowercase)
        {
            *pattern = parse_quote_spanned!(name.span()=> #name {});
        }
    }
}

pub fn is_capitalised(name: &PatIdent) -> bool {
    name.subpat.is_none() && name.ident.to_string().starts_with(char::is_uppercase)
}
