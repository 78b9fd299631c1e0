//! A Rust crate over the bundle's C API.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use strum::VariantArray;

use crate::emit::abi::{Layout, Status};
use crate::emit::error::EmitError;
use crate::emit::files::Files;
use crate::emit::rules;

pub(super) fn emit(files: &mut Files) -> Result<(), EmitError> {
    // Cargo would leave a folder that holds a `Cargo.toml` out of cubesmith's own package.
    let manifest = include_str!("../../../templates/project/bindings/rust/Cargo.toml.in");
    files.add(
        "bindings/rust/Cargo.toml",
        "templates/project/bindings/rust/Cargo.toml.in",
        manifest,
    );
    for (path, tokens) in [
        ("build.rs", build_script()),
        ("src/lib.rs", library()),
        ("src/error.rs", error()),
        ("src/ffi.rs", foreign_functions()),
        ("src/tiling.rs", tiling()?),
    ] {
        files.add(
            &format!("bindings/rust/{path}"),
            "generator/emit/project/rust.rs",
            &formatted(tokens)?,
        );
    }
    Ok(())
}

/// prettyplease leaves no blank lines, so they are put in between definitions.
fn formatted(tokens: TokenStream) -> syn::Result<String> {
    let dense = prettyplease::unparse(&syn::parse2(tokens)?);
    let mut text = String::new();
    let mut previous = "";
    for line in dense.lines() {
        let opens = ["///", "#[", "impl", "extern", "pub fn", "fn", "const _"];
        let opens = opens.iter().any(|start| line.trim_start().starts_with(start));
        if opens && (previous.ends_with(['}', ';']) || previous.starts_with("//!")) {
            text.push('\n');
        }
        text.extend([line, "\n"]);
        previous = line;
    }
    Ok(text)
}

fn build_script() -> TokenStream {
    quote! {
        fn main() {
            println!("cargo:rerun-if-env-changed=CUBESMITH_LIB_DIR");
            if let Ok(folder) = std::env::var("CUBESMITH_LIB_DIR") {
                println!("cargo:rustc-link-search=native={folder}");
            }
        }
    }
}

fn foreign_functions() -> TokenStream {
    quote! {
        //! The functions of `include/cubesmith.h` that this crate calls.
        use std::ffi::{c_char, c_int, c_void};
        use crate::{Plan, Problem, Tiling};

        #[link(name = "cubesmith")]
        unsafe extern "C" {
            pub fn cubesmith_launch(
                problem: *const Problem, a: *const c_void, b: *const c_void, bias: *const c_void,
                c: *mut c_void, workspace: *mut c_void, stream: *mut c_void,
            ) -> c_int;
            pub fn cubesmith_get_plan(
                problem: *const Problem, plan: *mut Plan, tiling: *mut Tiling, tiling_bytes: usize,
            ) -> c_int;
            pub fn cubesmith_case_launch(
                index: u32, a: *const c_void, b: *const c_void, bias: *const c_void,
                c: *mut c_void, workspace: *mut c_void, stream: *mut c_void,
            ) -> c_int;
            pub fn cubesmith_case_get_plan(
                index: u32, plan: *mut Plan, tiling: *mut Tiling, tiling_bytes: usize,
            ) -> c_int;
            pub fn cubesmith_case_problem(index: u32, problem: *mut Problem) -> c_int;
            pub safe fn cubesmith_case_name(index: u32) -> *const c_char;
            pub safe fn cubesmith_case_count() -> u32;
            pub safe fn cubesmith_cube_cores() -> u32;
            pub safe fn cubesmith_status_text(status: c_int) -> *const c_char;
        }
    }
}

fn error() -> TokenStream {
    let errors = Status::VARIANTS.iter().filter(|status| status.code() != 0).map(|status| {
        let name = format_ident!("{}", status.name());
        let (code, doc) =
            (Literal::i32_unsuffixed(status.code()), format!(" When {}.", status.text()));
        quote! {
            #[doc = #doc]
            pub const #name: Self = Self(#code);
        }
    });
    quote! {
        use std::ffi::{c_int, CStr};
        use std::fmt;

        /// A `cubesmith_status` other than success.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub struct Error(c_int);

        impl Error {
            #(#errors)*
        }

        impl fmt::Display for Error {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let text = unsafe { CStr::from_ptr(crate::ffi::cubesmith_status_text(self.0)) };
                f.write_str(&text.to_string_lossy())
            }
        }

        impl std::error::Error for Error {}

        pub(crate) fn check(status: c_int) -> Result<(), Error> {
            if status == 0 { Ok(()) } else { Err(Error(status)) }
        }
    }
}

/// The rules' own structs and constants, with C's layout.
fn tiling() -> Result<TokenStream, EmitError> {
    let items = syn::parse_file(rules::TILING.text)?.items.into_iter();
    let items = items.map(|item| match item {
        syn::Item::Const(constant) => quote!(#constant),
        syn::Item::Struct(syn::ItemStruct { attrs, ident, fields, .. }) => {
            let docs = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
            quote! {
                #(#docs)*
                #[repr(C)]
                #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
                pub struct #ident #fields
            }
        }
        _ => TokenStream::new(),
    });
    let assertions = rules::tiling_layouts()?.iter().map(layout_assertions);
    Ok(quote! {
        //! The data that a kernel receives. `host/tiling_layout.h` asserts the same layout in C++.
        use std::mem::offset_of;
        #(#items)*
        #(#assertions)*
    })
}

fn layout_assertions(layout: &Layout) -> TokenStream {
    let (name, bytes) = (format_ident!("{}", layout.name), Literal::usize_unsuffixed(layout.bytes));
    let fields = layout.fields.iter().map(|field| format_ident!("{}", field.name));
    let offsets = layout.fields.iter().map(|field| Literal::usize_unsuffixed(field.offset));
    quote! {
        const _: () = {
            let size = size_of::<#name>();
            assert!(size == #bytes);
            #(assert!(offset_of!(#name, #fields) == #offsets);)*
        };
    }
}

fn library() -> TokenStream {
    let (problem, case) = (problem(), case());
    quote! {
        //! Plans and launches this bundle's kernels: `C[batch, m, n] = A · B + bias[n]`.
        //!
        //! Set `CUBESMITH_LIB_DIR` to the folder of `libcubesmith.so` when building.
        mod error;
        mod ffi;
        pub mod tiling;
        use std::ffi::{c_int, c_void, CStr};
        use error::check;
        pub use error::Error;
        pub use tiling::Tiling;

        /// An element type.
        #[repr(i32)]
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Dtype {
            Fp16 = 0,
            Bf16 = 1,
            Fp32 = 2,
            /// fp32 in memory, rounded to 10 fraction bits before multiplying.
            Hf32 = 3,
        }

        /// How a problem is launched.
        #[repr(C)]
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub struct Plan {
            pub tiling_key: u64,
            pub workspace_bytes: u64,
            /// 0 if C is empty.
            pub blocks: u32,
            /// A `cubesmith_origin`: 0 empty, 1 the catalog, 2 the rules, 3 the general kernel.
            pub origin: i32,
        }

        /// Device addresses. One may be null where it would point to no bytes.
        #[derive(Debug, Clone, Copy)]
        pub struct Buffers {
            pub a: *const c_void,
            pub b: *const c_void,
            pub bias: *const c_void,
            pub c: *mut c_void,
            pub workspace: *mut c_void,
        }

        #problem
        #case

        /// The cube cores that plans may use. The device needs at least as many.
        pub fn cube_cores() -> u32 {
            ffi::cubesmith_cube_cores()
        }

        fn get_plan(
            call: impl FnOnce(*mut Plan, *mut Tiling, usize) -> c_int,
        ) -> Result<(Plan, Tiling), Error> {
            let (mut plan, mut tiling) = (Plan::default(), Tiling::default());
            check(call(&mut plan, &mut tiling, size_of::<Tiling>()))?;
            Ok((plan, tiling))
        }

        const _: () = {
            let sizes = [size_of::<Problem>(), size_of::<Plan>()];
            assert!(sizes[0] == 112 && sizes[1] == 24);
        };
    }
}

fn problem() -> TokenStream {
    quote! {
        /// A `cubesmith_problem`.
        #[repr(C)]
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub struct Problem {
            pub m: i64,
            pub n: i64,
            pub k: i64,
            /// Right-aligned and padded with 1. Batches broadcast as in NumPy.
            pub batch_a: [i64; 4],
            pub batch_b: [i64; 4],
            pub dtype: Dtype,
            /// The type of C and of the bias.
            pub out_dtype: Dtype,
            /// 1 if A is stored `[k, m]`.
            pub trans_a: i32,
            /// 1 if B is stored `[n, k]`.
            pub trans_b: i32,
            /// 1 if there is a bias.
            pub bias: i32,
        }

        impl Problem {
            /// One product, with no transposes and no bias.
            pub fn new(m: i64, n: i64, k: i64, dtype: Dtype) -> Self {
                let out_dtype = if dtype == Dtype::Hf32 { Dtype::Fp32 } else { dtype };
                Self {
                    m, n, k, batch_a: [1; 4], batch_b: [1; 4], dtype, out_dtype,
                    trans_a: 0, trans_b: 0, bias: 0,
                }
            }

            /// What a launch would use. This needs no device.
            pub fn plan(&self) -> Result<(Plan, Tiling), Error> {
                get_plan(|plan, tiling, bytes| unsafe {
                    ffi::cubesmith_get_plan(self, plan, tiling, bytes)
                })
            }

            /// Queues the product on `stream`.
            ///
            /// # Safety
            ///
            /// `stream` is a live `aclrtStream`. The buffers are device memory of the sizes that the
            /// problem and its plan give, and stay so until the kernel has finished.
            pub unsafe fn launch(&self, buffers: Buffers, stream: *mut c_void) -> Result<(), Error> {
                let Buffers { a, b, bias, c, workspace } = buffers;
                check(ffi::cubesmith_launch(self, a, b, bias, c, workspace, stream))
            }
        }
    }
}

fn case() -> TokenStream {
    quote! {
        /// A case of the catalog. Cases may share a problem and differ in plan.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub struct Case(u32);

        impl Case {
            /// Every case, in the catalog's order.
            pub fn all() -> impl Iterator<Item = Self> {
                (0..ffi::cubesmith_case_count()).map(Self)
            }

            /// The name in the catalog.
            pub fn name(self) -> String {
                let name = unsafe { CStr::from_ptr(ffi::cubesmith_case_name(self.0)) };
                name.to_string_lossy().into_owned()
            }

            /// What the case computes.
            pub fn problem(self) -> Result<Problem, Error> {
                let mut problem = Problem::new(0, 0, 0, Dtype::Fp16);
                check(unsafe { ffi::cubesmith_case_problem(self.0, &mut problem) })?;
                Ok(problem)
            }

            /// The tuned plan.
            pub fn plan(self) -> Result<(Plan, Tiling), Error> {
                get_plan(|plan, tiling, bytes| unsafe {
                    ffi::cubesmith_case_get_plan(self.0, plan, tiling, bytes)
                })
            }

            /// Queues the case on `stream`.
            ///
            /// # Safety
            ///
            /// As for [`Problem::launch`].
            pub unsafe fn launch(self, buffers: Buffers, stream: *mut c_void) -> Result<(), Error> {
                let Buffers { a, b, bias, c, workspace } = buffers;
                check(ffi::cubesmith_case_launch(self.0, a, b, bias, c, workspace, stream))
            }
        }
    }
}
