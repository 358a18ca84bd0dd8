package dev.sluice.core.problem;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.RedisConnectionFailureException;

/** Tells a server that is away, which waiting mends, from a fault of ours, which it doesn't. */
public final class Outages {
    /** Connection faults, exhausted resources, shutdowns and a standby that was primary a moment ago. */
    private static final Pattern SQL_STATES = Pattern.compile("08...|53...|57P0.|25006|25P03");

    /** Redis 6.2 wraps what a script's command was told. */
    private static final String REDIS_REPLY = "(?s)(ERR Error running script .*[ -])?(%s) .*";

    /** The last two are what a stream's readers hear when Redis has lost it. */
    private static final Pattern REDIS_REPLIES = Pattern.compile(REDIS_REPLY.formatted(
            "LOADING|READONLY|CLUSTERDOWN|MASTERDOWN|TRYAGAIN|OOM|BUSY|MISCONF|NOREPLICAS|NOGROUP|UNBLOCKED"));

    private static final Pattern REDIS_FULL = Pattern.compile(REDIS_REPLY.formatted("OOM"));

    private Outages() {}

    /** The name of the server whose absence caused this failure, if that is what did. */
    public static Optional<String> dependency(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLTransientConnectionException
                    || (cause instanceof SQLException sql
                            && SQL_STATES
                                    .matcher(String.valueOf(sql.getSQLState()))
                                    .matches())) {
                return Optional.of("PostgreSQL");
            }
            boolean redisAway = cause instanceof RedisCommandExecutionException
                    ? REDIS_REPLIES.matcher(String.valueOf(cause.getMessage())).matches()
                    : cause instanceof RedisException || cause instanceof RedisConnectionFailureException;
            if (redisAway) {
                return Optional.of("Redis");
            }
        }
        return Optional.empty();
    }

    public static boolean isRedisFull(Throwable failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure) instanceof RedisCommandExecutionException refusal
                && REDIS_FULL.matcher(String.valueOf(refusal.getMessage())).matches();
    }
}
