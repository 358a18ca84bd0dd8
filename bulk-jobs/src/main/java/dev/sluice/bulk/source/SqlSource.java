package dev.sluice.bulk.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.action.SourceRequest;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.template.Placeholder;
import dev.sluice.core.problem.Problem;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.namedparam.MapSqlParameterSource;
import org.springframework.jdbc.core.namedparam.NamedParameterUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import tools.jackson.databind.JsonNode;

/** Pages through a PostgreSQL query by its key, so that rows which stop matching shift no other. */
public final class SqlSource implements SourceType {
    public static final String TYPE = "sql";

    /** The driver has other parameters that load classes or write files. */
    private static final Pattern URL = Pattern.compile(
            "(?:jdbc:)?postgres(?:ql)?(://[^/?@\\s]+/[^?\\s]+(?:\\?(?:(?:sslmode|sslrootcert|currentSchema|targetServerType)=[^&\\s]*&?)+)?)");

    private static final String TENANT = "tenant";
    private static final String POSITION = "sluicePosition";
    private static final int ROWS_AT_ONCE = 250;

    private final String url;
    private final String rows;
    private final String key;
    private final List<String> params;
    private final Accounts connection;
    private final Duration timeout;

    /** Throws a {@link Problem} that names the field at fault. */
    public SqlSource(String url, String query, String key, Accounts connection, Duration timeout) {
        Matcher address = URL.matcher(url);
        if (!address.matches()) {
            throw Problem.invalid(
                    "url",
                    "must be like postgresql://host:5432/database, with the user and password in credentials. It may add sslmode, sslrootcert, currentSchema and targetServerType.");
        }
        if (!key.matches("[\\p{L}_][\\p{L}\\p{N}_ ]{0,62}")) {
            throw Problem.invalid("key", "must be the name of one of the query's columns.");
        }
        this.url = "jdbc:postgresql" + address.group(1);
        // The line break ends a comment on the query's last line.
        this.rows = "(" + query.strip().replaceFirst(";$", "") + "\n) q";
        this.key = "\"" + key + "\"";
        this.connection = connection;
        this.timeout = timeout;
        try {
            this.params =
                    NamedParameterUtils.buildSqlParameterList(
                                    NamedParameterUtils.parseSqlStatement(query), new MapSqlParameterSource())
                            .stream()
                            .map(parameter -> requireNonNull(parameter.getName()))
                            .filter(name -> !name.equals(TENANT))
                            .distinct()
                            .toList();
        } catch (InvalidDataAccessApiUsageException e) {
            throw Problem.invalid("query", "has a parameter that isn't written like :name.");
        }
    }

    @Override
    public List<String> params() {
        return params;
    }

    @Override
    public PageReader reader(SourceRequest request) {
        return new Pages(request);
    }

    /** As text of no stated type, which PostgreSQL reads as its place in the query requires. */
    private static Object bound(JsonNode value) {
        return value.isArray() ? value.valueStream().map(Placeholder::textOf).toList() : Placeholder.textOf(value);
    }

    /** A fault of the query, its data or its rights would only recur. */
    private static SourceFailure failureOf(DataAccessException failure) {
        Throwable cause = failure.getMostSpecificCause();
        String state = cause instanceof SQLException refusal ? requireNonNullElse(refusal.getSQLState(), "08") : "08";
        String error = "the database says: "
                + String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        return state.matches("(08|40|53|55|57|58).*")
                ? new SourceFailure(ItemResult.retryable("source", error))
                : SourceFailure.forGood(error);
    }

    private final class Pages implements PageReader {
        private final SourceRequest request;
        private final Map<String, Object> values = new HashMap<>();
        private @Nullable SingleConnectionDataSource database;
        private @Nullable String position;

        Pages(SourceRequest request) {
            this.request = request;
            params.forEach(name -> values.put(name, bound(request.params().path(name))));
            values.put(TENANT, request.tenant().name());
        }

        @Override
        public void open(ExecutionContext context) {
            position = context.get(POSITION, String.class);
            Map<String, String> credentials =
                    connection.accountOf(request.tenant().id()).fields();
            var properties = new Properties();
            String seconds = Long.toString(timeout.toSeconds() + 5);
            properties.putAll(Map.of(
                    "ApplicationName",
                    "Sluice source",
                    "stringtype",
                    "unspecified",
                    "readOnly",
                    "true",
                    "loginTimeout",
                    seconds,
                    "socketTimeout",
                    seconds));
            database = new SingleConnectionDataSource(
                    url, credentials.getOrDefault("username", ""), credentials.getOrDefault("password", ""), true);
            database.setConnectionProperties(properties);
            // Only a transaction's rows are streamed. Closing rolls it back.
            database.setAutoCommit(false);
        }

        @Override
        public SourcePage read() {
            var template = new JdbcTemplate(requireNonNull(database));
            template.setFetchSize(ROWS_AT_ONCE);
            JdbcClient jdbc = JdbcClient.create(template);
            try {
                jdbc.sql("SET LOCAL statement_timeout = " + timeout.toMillis()).update();
                SourcePage page = nextPage(jdbc);
                if (page.last() && hasRowWithNoKey(jdbc)) {
                    throw SourceFailure.forGood("a row's " + key + " is null, so it can't be found by that key");
                }
                template.execute((ConnectionCallback<Boolean>) open -> {
                    open.rollback();
                    return true;
                });
                return page;
            } catch (DataAccessException e) {
                throw failureOf(e);
            }
        }

        @Override
        public void update(ExecutionContext context) {
            context.put(POSITION, position);
        }

        @Override
        public void close() {
            Optional.ofNullable(database).ifPresent(SingleConnectionDataSource::destroy);
        }

        /** It reads one row past the page, to see that the page's last key is unique too. */
        private SourcePage nextPage(JdbcClient jdbc) {
            String query = """
    SELECT row_to_json(page.*)::text, %1$s::text, %1$s = lag(%1$s) OVER (ORDER BY %1$s)
    FROM (SELECT * FROM %2$s WHERE %1$s %3$s ORDER BY %1$s LIMIT %4$d) page ORDER BY page.%1$s""".formatted(
                            key, rows, position == null ? "IS NOT NULL" : "> :" + POSITION, SourcePage.MOST_ITEMS + 1);
            return jdbc.sql(query).params(values).param(POSITION, position).query((ResultSet row) -> {
                var filling = new SourcePage.Filling();
                while (row.next()) {
                    if (row.getBoolean(3)) {
                        throw SourceFailure.forGood("two rows have the " + key + " " + Problem.quote(row.getString(2))
                                + ", and the key must be unique");
                    }
                    if (filling.isFull()) {
                        return filling.page(false);
                    }
                    filling.add(row.getString(1));
                    position = row.getString(2);
                }
                return filling.page(true);
            });
        }

        private boolean hasRowWithNoKey(JdbcClient jdbc) {
            return jdbc.sql("SELECT FROM " + rows + " WHERE " + key + " IS NULL LIMIT 1")
                    .params(values)
                    .query(ResultSet::next);
        }
    }
}
