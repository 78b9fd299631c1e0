//! The data that this bundle's kernels receive. `kernel/tiling_data.h` describes the fields, and
//! `host/tiling_layout.h` asserts the same layout in C++.

// Callers see only the fields that `Tiling` has.
#![allow(dead_code)]

use std::mem::offset_of;
{% for layout in layouts %}
#[repr(C)]
#[derive(Default)]
pub struct {{ layout.name }} {
{%- for field in layout.fields %}
    pub {{ field.name }}: {{ field.rust_type }},
{%- endfor %}
}

const _: () = {
    assert!(size_of::<{{ layout.name }}>() == {{ layout.bytes }});
{%- for field in layout.fields %}
    assert!(offset_of!({{ layout.name }}, {{ field.name }}) == {{ field.offset }});
{%- endfor %}
};
{% endfor %}
