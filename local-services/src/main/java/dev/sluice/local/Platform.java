package dev.sluice.local;

/** This machine, in the words that the bundled servers' file names use. */
record Platform(String os, boolean arm) {
    static Platform current() {
        return new Platform(
                System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux",
                System.getProperty("os.arch").equals("aarch64"));
    }
}
