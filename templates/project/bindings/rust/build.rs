fn main() {
    println!("cargo:rerun-if-env-changed=CUBESMITH_LIB_DIR");
    if let Ok(folder) = std::env::var("CUBESMITH_LIB_DIR") {
        println!("cargo:rustc-link-search=native={folder}");
    }
}
