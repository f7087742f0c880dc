//! Regions from Rust: rustc -O regions.rs $(pkg-config --libs-only-L tare)
use std::ffi::{c_void, CString};
use std::os::raw::c_char;

#[link(name = "tare")]
extern "C" {
    fn tare_region_get(name: *const c_char) -> *mut c_void;
    fn tare_region_begin(region: *mut c_void);
    fn tare_region_end(region: *mut c_void);
}

struct Region(*mut c_void);

/// Ends its call when dropped. It cannot be sent to another thread, as a region must not be.
struct Call<'a>(&'a Region);

impl Region {
    fn named(name: &str) -> Region {
        let name = CString::new(name).expect("a region's name has no NUL");
        Region(unsafe { tare_region_get(name.as_ptr()) })
    }

    fn begin(&self) -> Call<'_> {
        unsafe { tare_region_begin(self.0) };
        Call(self)
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        unsafe { tare_region_end((self.0).0) }
    }
}

fn main() {
    let (fill, sort) = (Region::named("fill"), Region::named("sort"));
    let mut numbers: Vec<u32> = {
        let _call = fill.begin();
        (0..1 << 18)
            .map(|i: u32| i.wrapping_mul(2654435761))
            .collect()
    };
    for part in numbers.chunks_mut(1 << 14) {
        let _call = sort.begin();
        part.sort_unstable();
    }
    println!("{}", numbers[1]);
}
