package dev.sluice.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** PostgreSQL with a password, and with fsync and synchronous commits left on. */
public final class LocalPostgres extends SupervisedServer {
    public static final String USER = "sluice";
    public static final String DATABASE = "postgres";

    private final boolean bundledOnly;

    public LocalPostgres(Path home, int port, String password, boolean bundledOnly) {
        super(home, port, password, "INT", "QUIT");
        this.bundledOnly = bundledOnly;
    }

    public static String jdbcUrl(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + DATABASE;
    }

    @Override
    public void start() {
        start(Map.of());
    }

    /** With more variables in its environment. */
    public synchronized void start(Map<String, String> environment) {
        try {
            Files.createDirectories(home);
            Path data = home.resolve("data");
            Path bin = PostgresPrograms.find(data, home, bundledOnly);
            if (!Files.exists(data)) {
                initialize(bin, data);
            }
            List<String> command = new ArrayList<>(Unprivileged.prefixFor(home));
            command.add("env");
            environment.forEach((name, value) -> command.add(name + "=" + value));
            Collections.addAll(
                    command,
                    bin.resolve("postgres").toString(),
                    "-D",
                    data.toString(),
                    "--port=" + port,
                    "--listen_addresses=127.0.0.1",
                    "--unix_socket_directories=");
            launch(command);
        } catch (IOException e) {
            throw new LocalServiceException("PostgreSQL could not be set up in " + home, e);
        }
    }

    /** Works in a draft folder, so that an interrupted first start leaves nothing half made. */
    private void initialize(Path bin, Path data) throws IOException {
        Path draft = home.resolve("data.draft");
        Commands.deleteTree(draft);
        Path passwordFile = home.resolve("password");
        Secrets.write(passwordFile, password);
        List<String> command = new ArrayList<>(Unprivileged.prefixFor(home));
        Collections.addAll(
                command,
                bin.resolve("initdb").toString(),
                "-D",
                draft.toString(),
                "-U",
                USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C");
        Commands.run(command);
        Files.delete(passwordFile);
        Files.writeString(draft.resolve("postgresql.conf"), """
                max_connections = 200
                shared_buffers = 256MB
                max_wal_size = 2GB
                random_page_cost = 1.1
                timezone = 'UTC'
                """, StandardOpenOption.APPEND);
        Files.move(draft, data);
    }

    @Override
    boolean answers() {
        try (Connection connection = DriverManager.getConnection(jdbcUrl(port), USER, password)) {
            return connection.isValid(5);
        } catch (SQLException e) {
            return false;
        }
    }
}
