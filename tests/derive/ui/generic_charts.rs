use hfsm_core::{Chart, Machine, Own, Statechart};

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<T>, rule = Statechart)]
enum GenericEnum<T> { A(T) }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = Plain, context = Own<()>, rule = Statechart)]
enum NoParameters { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = <T>, context = Own<T>, rule = Statechart)]
enum NoName { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = Borrowing<'a>, context = Own<&'a u8>, rule = Statechart)]
enum Lifetime { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = SameName<T>, context = Own<T>, rule = Statechart)]
enum SameName { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = Bounded<T> where T: Copy, context = Own<T>, rule = Statechart)]
enum WhereClause { A }

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(generic = Driver<T>, context = Own<T>, rule = Statechart)]
enum UnknownTarget { #[state(always(B))] A }

// Using it adds no error.
fn main() {
    let _ = Machine::<Driver<u8>>::new(UnknownTarget::chart()).start(&mut 0);
}
