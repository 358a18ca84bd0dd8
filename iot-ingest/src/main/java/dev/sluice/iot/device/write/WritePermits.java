package dev.sluice.iot.device.write;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.RedisWatch;
import dev.sluice.iot.device.DeviceId;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Counts the writes that were let out, in PostgreSQL and in Redis. A database that counts fewer has forgotten some. */
@Component
public class WritePermits {

    private static final Logger log = LoggerFactory.getLogger(WritePermits.class);

    private static final int SLOTS = 32;
    private static final String MEMBER = "given";

    private static final RedisScript<Long> RAISE =
            RedisScript.of("return redis.call('ZADD', KEYS[1], 'GT', ARGV[1], ARGV[2])", Long.class);

    private final JdbcClient jdbc;
    private final StringRedisTemplate redis;
    private final RedisWatch redisWatch;
    private final String key;

    WritePermits(JdbcClient jdbc, StringRedisTemplate redis, RedisWatch redisWatch, KeyPrefix stage) {
        this.jdbc = jdbc;
        this.redis = redis;
        this.redisWatch = redisWatch;
        this.key = stage.key("write-permits");
    }

    /**
     * Whether Redis confirms that the database knows of every write. If it doesn't, the database's count moves past that of Redis
     * in the caller's transaction, so that any earlier copy of it counts fewer again.
     */
    public boolean reconcile() {
        Double highest = redis.opsForZSet().score(key, MEMBER);
        long lacking = highest == null ? 0 : highest.longValue() - given();
        if (highest != null && lacking <= 0) {
            return true;
        }
        add(0, lacking + 1);
        return false;
    }

    /** Call it only in a life that has been checked, or a Redis that knew nothing would come to confirm it. */
    public void tellRedis() {
        redis.execute(RAISE, List.of(key), Long.toString(given()), MEMBER);
    }

    /** In the transaction that gives the permit. */
    void count(DeviceId device) {
        add(Math.floorMod(device.value(), SLOTS), 1);
    }

    /** A write doesn't wait for Redis, which a worker tells when it is back. */
    void tellRedisIfUp() {
        try {
            if (redisWatch.isUp()) {
                tellRedis();
            }
        } catch (DataAccessException e) {
            log.debug("Redis was not told of a write", e);
        }
    }

    private void add(int slot, long permits) {
        jdbc.sql("UPDATE point_write_permits SET given = given + ? WHERE slot = ?")
                .params(permits, slot)
                .update();
    }

    private long given() {
        return jdbc.sql("SELECT sum(given) FROM point_write_permits")
                .query(Long.class)
                .single();
    }
}
