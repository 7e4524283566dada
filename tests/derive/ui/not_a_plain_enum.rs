use hfsm_core::{Chart, Lifecycle, Machine, Name, Named};

#[derive(Chart)]
struct ChartStruct;

#[derive(Lifecycle)]
struct LifeStruct;

#[derive(Named)]
struct NamedStruct;

#[derive(Chart)]
enum Empty {}

#[derive(Named)]
enum Generic<T> {
    Only(T),
}

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum LifeFields {
    #[life(enter)]
    Enter,
    #[life(update)]
    Update(u32),
    #[life(exit)]
    Exit,
}

#[derive(Named)]
enum NamedFields {
    Idle,
    Walk { speed: f32 },
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = hfsm_core::Own<()>, rule = hfsm_core::Statechart)]
enum ChartFields {
    #[state(after_ticks(1, Walk))]
    Idle,
    Walk(f32),
    Run(f32),
}

// Using them adds no error.
fn main() {
    let _ = LifeFields::ENTER;
    let _ = Name::from(NamedFields::Idle);
    let _ = Machine::new(ChartFields::chart()).is_in(ChartFields::Idle);
}
