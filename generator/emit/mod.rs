//! Turns plans into the text of a bundle. Nothing here reads or writes a file.

mod printer;
