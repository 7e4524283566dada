use hfsm_core::Lifecycle;

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Missing { #[life(enter)] Enter, #[life(update)] Update, Exit }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Unmarked { Enter, Update, Exit }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Misspelt { #[life(entre)] Enter, #[life(update)] Update, #[life(exit)] Exit }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Unknown { #[life(enter)] Enter, #[life(update)] Update, #[life(exit)] Exit, #[life(draw)] Draw }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Twice { #[life(enter)] Enter, #[life(update)] Update, #[life(update)] Fixed, #[life(exit)] Exit }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Shared { #[life(enter, update)] Run, #[life(exit)] Exit }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
enum Bare { #[life] Enter, #[life(update)] Update, #[life(exit)] Exit }

#[derive(Lifecycle, Clone, Copy, PartialEq, Eq, Debug)]
#[life(enter = Enter)]
enum Misplaced { Enter, #[life(update)] Update, #[life(exit)] Exit }

// Using them adds no error.
fn main() {
    let _ = (Missing::EXIT, Misspelt::ENTER, Shared::UPDATE);
}
