use std::collections::BTreeSet;

use super::{Refusal, Rules, Side, Source};

fn print(text: &'static str, side: Side) -> Result<String, Refusal> {
    let rules = Rules::parse(&[Source { path: "rules.rs", text }])?;
    Ok(rules.print(|_| true, &BTreeSet::new(), side)?.text)
}

#[track_caller]
fn check(rust: &'static str, cpp: &str) {
    assert_eq!(print(rust, Side::Host).unwrap(), cpp.trim());
}

/// Prints one expression over the integers `a`, `b`, `c` and the booleans `p`, `q`.
fn expression(rust: &str) -> String {
    let text = format!("fn f(a: u64, b: u64, c: u64, p: bool, q: bool) -> u64 {{ {rust} }}");
    let cpp = print(text.leak(), Side::Host).unwrap();
    let (_, value) = cpp.split_once("return ").unwrap();
    value.trim_end_matches([';', '\n', '}']).to_owned()
}

#[test]
fn parentheses_follow_the_precedence_of_cpp() {
    for (rust, cpp) in [
        ("((a * b)) + (c)", "a * b + c"),
        ("(a + b) * c", "(a + b) * c"),
        ("a - (b - c)", "a - (b - c)"),
        ("(a - b) - c", "a - b - c"),
        ("a * (b / c)", "a * (b / c)"),
        ("a & b == c", "(a & b) == c"),
        ("a | b | c & 1", "a | b | (c & 1)"),
        ("a << b + 1", "a << (b + 1)"),
        ("(a < b) && (p || q)", "a < b && (p || q)"),
        ("p || q && a < b", "p || (q && a < b)"),
        ("!p == q", "(!p) == q"),
        ("(a < b) != p", "(a < b) != p"),
        ("!(p && q)", "!(p && q)"),
        ("a & !b", "a & ~b"),
        ("1 + if p { a } else { b }", "1 + (p ? a : b)"),
        ("p as u64 * a", "static_cast<uint64_t>(p) * a"),
    ] {
        assert_eq!(expression(rust), cpp);
    }
}

#[test]
fn literals_widen_where_int_would_overflow() {
    for (rust, cpp) in [
        ("512 * 1_024", "512 * 1024"),
        ("4 * 1024 * 1024 * 1024", "static_cast<uint64_t>(4 * 1024 * 1024) * 1024"),
        ("1 << a", "static_cast<uint64_t>(1) << a"),
        ("0xffff_ffff + a", "4294967295ULL + a"),
        ("(if p { 65536 } else { 1 }) * 65536", "static_cast<uint64_t>(p ? 65536 : 1) * 65536"),
    ] {
        assert_eq!(expression(rust), cpp);
    }
}

#[test]
fn items_come_after_what_they_use_and_keep_their_comments() {
    let rust = "
use super::other;

/// Doubles `tile_rows`; see [`tile_area`].
pub fn twice_over(tile: &Tile) -> u64 {
    let area = tile_area(tile);

    // Ping and pong.
    BUFFERS * area
}

fn tile_area(tile: &Tile) -> u64 { tile.tile_rows * tile.axes[1] }

/// Not a line continuation: \\
const BUFFERS: u64 = 2;

#[derive(Clone)]
pub struct Tile {
    /// In elements.
    pub tile_rows: u64,
    pub axes: [u64; 2],
}

#[cfg(test)]
mod tests {}
";
    let cpp = "\
struct Tile {
    // In elements.
    uint64_t tileRows;
    uint64_t axes[2];
};

__aicore__ inline uint64_t TileArea(const Tile& tile)
{
    return tile.tileRows * tile.axes[1];
}

// Not a line continuation:
constexpr uint64_t BUFFERS = 2;

// Doubles `tileRows`; see `TileArea`.
__aicore__ inline uint64_t TwiceOver(const Tile& tile)
{
    const uint64_t area = TileArea(tile);

    // Ping and pong.
    return BUFFERS * area;
}";
    assert_eq!(print(rust, Side::Device).unwrap(), cpp);
}

#[test]
fn an_if_with_statements_assigns_or_returns_in_each_branch() {
    check(
        "fn f(n: u64) -> u64 {
            let step = if n > 8 { let third = n / 3; third + 1 } else { 1 };
            let mut sum = 0;
            while sum < n { if sum == 5 { break; } sum += step; }
            if sum == 0 { 1 } else if sum > 9 { 2 } else { sum }
        }",
        "
inline uint64_t F(uint64_t n)
{
    uint64_t step{};
    if (n > 8) {
        const uint64_t third = n / 3;
        step = third + 1;
    } else {
        step = 1;
    }
    uint64_t sum = 0;
    while (sum < n) {
        if (sum == 5) {
            break;
        }
        sum += step;
    }
    if (sum == 0) {
        return 1;
    } else if (sum > 9) {
        return 2;
    } else {
        return sum;
    }
}",
    );
}

#[test]
fn struct_literals_follow_the_declared_order_and_read_the_old_value() {
    check(
        "struct P { x: u64, y: u64 }
        fn p(p: &mut P, x: u64) {
            let q = P { y: 1, x };
            *p = P { y: p.x, ..q };
        }",
        "
struct P {
    uint64_t x;
    uint64_t y;
};

inline void MakeP(P& p, uint64_t x)
{
    const P q = P{x, /*y=*/1};
    P result = q;
    result.y = p.x;
    p = result;
}",
    );
}

#[test]
fn long_lines_break_at_the_loosest_operator() {
    let terms = ["(a + b) * c < a * (b + c)"; 6];
    let first = terms[..3].join(" && ");
    assert_eq!(expression(&terms.join(" && ")), format!("{first} &&\n            {first}"));
}

#[test]
fn what_is_outside_the_subset_is_refused_with_its_line() {
    for (rust, reason) in [
        ("fn f(a: u64) -> u64 {\n a.min(1) }", "a method call"),
        ("fn f(a: u64) -> u64 {\n match a { _ => 1 } }", "`match`"),
        ("fn f(a: u64) {\n for i in 0..a {} }", "any loop but `while`"),
        ("fn f(a: u64) {\n assert!(a > 0); }", "a macro"),
        ("fn f(a: u64) {\n let a = a + 1; }", "shadowing"),
        ("fn f(a: u64) {\n let (x, y) = (a, a); }", "a pattern"),
        ("fn f(a: u64) {\n let long = a; }", "`long` is reserved"),
        ("fn f(a: f64) -> u64 {\n a as u64 }", "a cast from `f64`"),
        ("fn f(a: u64) -> u64 {\n g(a) }", "`g` is not a rule"),
        ("fn f() -> u64 {\n u64::MAX }", "a path"),
        ("fn f(a: u64) -> u64 { 1 +\n if a > 0 { let b = a; b } else { 0 } }", "a statement"),
        ("struct S { a: u64 } fn f(s: S) -> bool {\n s == s }", "comparing structs"),
        ("struct S { a: [u64; 2] } fn f(s: S) -> bool {\n s.a == s.a }", "an array as a value"),
        ("fn f(\n a: [u64; 2]) {}", "an array by value"),
        ("struct S {\n a: i8 }", "this type"),
        ("fn l_1() {}\n fn l1() {}", "also spelled `L1`"),
        ("\n fn f<T>() {}", "a generic item"),
        ("\n fn f() { f(); }", "recursion"),
        ("\n enum E { A }", "this item"),
    ] {
        let message = print(rust, Side::Host).unwrap_err().to_string();
        assert!(message.starts_with("rules.rs:2: ") && message.contains(reason), "{message}");
    }
}
