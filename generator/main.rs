fn main() -> std::process::ExitCode {
    cubesmith::run_command_line()
}
