//! The constants of the `_ex` calls, which `include/cubesmith.h` describes.
{% for word in words %}
/// A `cubesmith_{{ word.c_name }}`.
#[repr(i64)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum {{ word.name }} {
{%- for (name, number) in word.variants %}
    {{ name }} = {{ number }},
{%- endfor %}
}
{% endfor %}
