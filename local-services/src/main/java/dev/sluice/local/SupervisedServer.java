package dev.sluice.local;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server that runs as a child of this JVM. */
abstract class SupervisedServer implements Server {
    final Path home;
    final int port;
    final String password;
    private final String stopSignal;
    private final String crashSignal;
    private @Nullable Supervised process;

    SupervisedServer(Path home, int port, String password, String stopSignal, String crashSignal) {
        this.home = home.toAbsolutePath();
        this.port = port;
        this.password = password;
        this.stopSignal = stopSignal;
        this.crashSignal = crashSignal;
    }

    abstract boolean answers();

    /** Returns once it answers. */
    synchronized void launch(List<String> command) throws IOException {
        process = Supervised.start(command, stopSignal, home.resolve("server.log"), this::answers);
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String password() {
        return password;
    }

    @Override
    public void stop() {
        end(stopSignal);
    }

    @Override
    public void crash() {
        end(crashSignal);
    }

    /** Whether it has ended without being told to. */
    synchronized boolean hasDied() {
        return process != null && !process.isAlive();
    }

    private synchronized void end(String signal) {
        if (process != null) {
            process.signal(signal);
            process = null;
        }
    }
}
