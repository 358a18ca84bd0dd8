package dev.sluice.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Takes a contender's name, the target and the workers. Runs a round for each count it reads, and prints its time. */
public final class Peers {

    private Peers() {}

    public static void main(String[] arguments) throws IOException, InterruptedException, SQLException {
        int workers = Integer.parseInt(arguments[2]);
        Target target = new Target(URI.create(arguments[1]), workers);
        Contender contender = switch (arguments[0]) {
            case "ceiling" -> new Ceiling(target, workers);
            case "db-scheduler" -> new DbScheduler(target, workers, database(workers));
            case "jobrunr" -> new JobRunrServer(target, workers, database(workers));
            default -> throw new IllegalArgumentException(arguments[0] + " is not a contender");
        };
        BufferedReader counts = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String count = counts.readLine(); count != null; count = counts.readLine()) {
            List<String> items = IntStream.range(0, Integer.parseInt(count))
                    .mapToObj(index -> "{\"to\":\"user-" + index + "\",\"text\":\"Hello " + index + "\"}")
                    .toList();
            long start = System.nanoTime();
            contender.run(items);
            System.out.println((System.nanoTime() - start) / 1_000_000);
        }
        System.exit(0);
    }

    private static DataSource database(int workers) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(
                "jdbc:postgresql://127.0.0.1:" + System.getenv("PGPORT") + "/postgres?reWriteBatchedInserts=true");
        pool.setUsername(System.getenv("PGUSER"));
        pool.setPassword(System.getenv("PGPASSWORD"));
        pool.setMaximumPoolSize(workers / 2);
        return pool;
    }
}
