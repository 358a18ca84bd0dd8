package dev.sluice.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Supplier;

/** Both servers of one data folder, which no other process may use meanwhile. */
public final class LocalServices implements AutoCloseable {
    private final FileChannel lock;
    private final LocalPostgres postgres;
    private final LocalRedis redis;

    private LocalServices(FileChannel lock, LocalPostgres postgres, LocalRedis redis) {
        this.lock = lock;
        this.postgres = postgres;
        this.redis = redis;
    }

    /** {@code bundledOnly} ignores the servers that the machine has installed. */
    public static LocalServices start(Path folder, boolean bundledOnly) {
        LocalServices services = open(folder, bundledOnly);
        try {
            services.redis.start();
            services.postgres.start();
            return services;
        } catch (RuntimeException e) {
            services.close();
            throw e;
        }
    }

    private static LocalServices open(Path folder, boolean bundledOnly) {
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            FileChannel lock =
                    FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                lock.close();
                throw new LocalServiceException(
                        "Another Sluice is using " + folder + ". Stop it, or set SLUICE_DATA_DIR to another folder.");
            }
            Supervised.awaitPredecessor(folder.resolve("postgres/data/postmaster.pid"));
            Supervised.awaitPredecessor(folder.resolve("redis/redis.pid"));
            return new LocalServices(
                    lock,
                    new LocalPostgres(
                            folder.resolve("postgres"),
                            port(folder.resolve("postgres.port")),
                            Secrets.keptIn(folder.resolve("postgres.password"), Secrets::random),
                            bundledOnly),
                    new LocalRedis(
                            folder.resolve("redis"),
                            port(folder.resolve("redis.port")),
                            Secrets.keptIn(folder.resolve("redis.password"), Secrets::random),
                            bundledOnly));
        } catch (IOException e) {
            throw new LocalServiceException("The data folder " + folder + " can't be used", e);
        }
    }

    /** The same port as last time where it is free, for the sake of programs that connect directly. */
    private static int port(Path file) throws IOException {
        Supplier<String> fresh = () -> Integer.toString(Ports.free());
        if (!Ports.isFree(Integer.parseInt(Secrets.keptIn(file, fresh)))) {
            Files.delete(file);
        }
        return Integer.parseInt(Secrets.keptIn(file, fresh));
    }

    public Server postgres() {
        return postgres;
    }

    public Server redis() {
        return redis;
    }

    @Override
    public void close() {
        try (lock) {
            redis.stop();
            postgres.stop();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
