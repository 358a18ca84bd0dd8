package dev.sluice.core.database;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** Opens every connection of this node: to a primary only, under watch, and once the database's life has begun. */
public final class Connections extends AbstractDataSource {

    private final HikariDataSource pool;
    private final Properties properties;
    private final Set<OpenConnection> open;

    private Connections(HikariDataSource pool, Properties properties, Set<OpenConnection> open) {
        this.pool = pool;
        this.properties = properties;
        this.open = open;
    }

    /** Call it before the pool has started. */
    public static void installIn(HikariDataSource pool) {
        Properties properties = new Properties();
        properties.put("targetServerType", "primary");
        // The driver would remember for 10 s that an address was a standby's.
        properties.put("hostRecheckSeconds", "1");
        properties.put("socketFactory", WatchedSocketFactory.class.getName());
        properties.putAll(pool.getDataSourceProperties());
        Optional.ofNullable(pool.getUsername()).ifPresent(user -> properties.put("user", user));
        Optional.ofNullable(pool.getPassword()).ifPresent(password -> properties.put("password", password));
        pool.setExceptionOverride(new DatabaseDisk());
        pool.setDataSource(new Connections(pool, properties, ConcurrentHashMap.newKeySet()));
    }

    public static Connections of(HikariDataSource pool) {
        return (Connections) pool.getDataSource();
    }

    /** The same, with connections that give up on a reply after this long. */
    public Connections impatient(Duration timeout) {
        Properties changed = (Properties) properties.clone();
        changed.put("socketTimeout", Long.toString(timeout.toSeconds()));
        changed.put("connectTimeout", Long.toString(timeout.toSeconds()));
        return new Connections(pool, changed, open);
    }

    /** A pool of one connection, for work that load on the shared pool must not hold up. */
    public HikariDataSource reserve(String name, Duration wait) {
        HikariDataSource reserved = new HikariDataSource();
        reserved.setDataSource(this);
        reserved.setPoolName(name);
        reserved.setExceptionOverride(disk());
        reserved.setMaximumPoolSize(1);
        // It connects when asked. Retrying by itself, it would rest for up to 5 s after the server is back.
        reserved.setMinimumIdle(0);
        reserved.setIdleTimeout(0);
        reserved.setConnectionTimeout(wait.toMillis());
        reserved.setValidationTimeout(1000);
        reserved.setInitializationFailTimeout(-1);
        return reserved;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return connect(new OpenConnection());
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return getConnection();
    }

    /** The pool asks for this. The watch ends a login that hangs. */
    @Override
    public void setLoginTimeout(int seconds) {}

    DatabaseDisk disk() {
        return (DatabaseDisk) pool.getExceptionOverride();
    }

    Collection<OpenConnection> open() {
        open.removeIf(OpenConnection::isClosed);
        return List.copyOf(open);
    }

    /** Spares borrowers from finding out, a second at a time, which idle connections are dead. */
    void renewIdle() {
        Optional.ofNullable(pool.getHikariPoolMXBean()).ifPresent(HikariPoolMXBean::softEvictConnections);
    }

    Connection connect(OpenConnection record) throws SQLException {
        String id = UUID.randomUUID().toString();
        Properties own = (Properties) properties.clone();
        own.putIfAbsent("socketFactoryArg", id);
        WatchedSocketFactory.CONNECTING.put(id, record);
        open.add(record);
        try {
            Connection connection = DriverManager.getConnection(pool.getJdbcUrl(), own);
            record.identify(greet(connection));
            return connection;
        } catch (SQLException | RuntimeException e) {
            record.abort();
            open.remove(record);
            throw e;
        } finally {
            WatchedSocketFactory.CONNECTING.remove(id);
        }
    }

    /** Fails on a standby. Before the first migration there is no life to begin. */
    static OpenConnection.Backend greet(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("""
                        SELECT pg_backend_pid(), pg_postmaster_start_time()::text, to_regproc('current_life') IS NOT NULL,
                            current_setting('transaction_read_only')::boolean""")) {
            row.next();
            var backend = new OpenConnection.Backend(row.getInt(1), row.getString(2));
            if (row.getBoolean(4)) {
                throw new SQLException("The server takes no writes", "25006");
            }
            if (row.getBoolean(3)) {
                statement.execute("SELECT current_life()");
            }
            return backend;
        }
    }
}
