fn main() -> std::process::ExitCode {
    handoscope::run()
}
