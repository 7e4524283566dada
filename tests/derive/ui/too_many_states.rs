seq_macro::seq!(N in 1..=65536 {
    #[derive(hfsm_core::Chart)]
    #[chart(context = hfsm_core::Own<()>, rule = hfsm_core::Statechart)]
    enum Vast { #(S~N,)* }
});

fn main() {}
