//! Stand-ins for memory-mapped registers. The optimiser cannot predict a read or remove a write.

use core::hint::black_box;

/// Reads the input register.
pub fn read_input() -> u8 {
    black_box(0)
}

/// Writes the output register.
pub fn write_output(value: u8) {
    black_box(value);
}

/// Defines the entry symbol, which calls `$main`, and a panic handler that halts.
#[macro_export]
macro_rules! define_entry {
    ($main:path) => {
        #[expect(unsafe_code, reason = "the linker finds the entry point by its name")]
        #[unsafe(no_mangle)]
        extern "C" fn _start() -> ! {
            $main()
        }

        #[panic_handler]
        fn halt(_: &core::panic::PanicInfo) -> ! {
            loop {}
        }
    };
}
