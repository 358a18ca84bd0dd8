package dev.sluice.local;

/** A server on a loopback port that it keeps across restarts. */
public interface Server {
    int port();

    String password();

    /** Returns once it answers. */
    void start();

    void stop();

    /** Stops it with no chance to save or tidy up. */
    void crash();
}
