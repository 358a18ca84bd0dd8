package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static dev.sluice.system.values.Site.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Installation;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class HistoryIT {

    private static final String POINT = "/values/history?device=meter&point=p";

    private final Site site = Site.with("meter");
    private final JdbcClient jdbc = Installation.shared().servers().jdbc();

    @Test
    void shuffledRepeatedAndLateValuesAreEachKeptOnceBeforeAndAfterCompaction() {
        // Twenty seconds apart, so that they cross midnight and fill several blocks.
        List<Map<String, Object>> all = IntStream.range(0, 8000)
                .mapToObj(n -> value("meter", "p", n, 20L * n))
                .collect(Collectors.toList());
        Collections.shuffle(all, new Random(5));
        site.push(all.subList(0, 5000));
        site.push(all.subList(4000, 6000));
        assertThat(site.settle("p")).isEqualTo(6000);

        site.push(all.subList(6000, 8000));
        site.push(all.stream().map(value -> body(value, "value", -1)).toList());

        site.awaitDrained();
        assertThat(numbers(site.history("meter", "p"))).isEqualTo(range(0, 8000));
        assertThat(site.settle("p")).isEqualTo(8000);
        assertThat(numbers(site.history("meter", "p"))).isEqualTo(range(0, 8000));
    }

    @Test
    void aDayAtOneHertzIsSettledCompactlyAndExportedWhole() {
        var random = new Random(1);
        List<Double> readings = random.doubles(86_400).boxed().toList();
        site.push(IntStream.range(0, 86_400)
                .mapToObj(n -> value("meter", "p", readings.get(n), n))
                .toList());

        assertThat(site.settle("p")).isEqualTo(86_400);

        long bytes = jdbc.sql("SELECT sum(length(data)) FROM history_blocks WHERE point_id = ?")
                .param(site.pointId("p"))
                .query(Long.class)
                .single();
        assertThat(bytes).isLessThan(86_400 * 10);
        String csv = site.api().withHeader("Accept", "text/csv").get(POINT).ok().body();
        assertThat(csv.lines()
                        .skip(1)
                        .map(line -> Double.valueOf(line.split(",")[2]))
                        .toList())
                .isEqualTo(readings);
        assertThat(site.api().all(POINT + "&bucket=1m"))
                .hasSize(1440)
                .allMatch(bucket -> bucket.required("count").intValue() == 60);
    }

    @Test
    void pointsThatWerePolledTogetherShareTheirTimesAlsoAfterOneGetsALateValue() {
        var jitter = new Random(2);
        List<Long> times = LongStream.range(0, 300)
                .mapToObj(second -> at(second).toEpochMilli() + jitter.nextInt(20))
                .toList();
        List<String> points = List.of("a", "b", "p");
        site.push(times.stream()
                .flatMap(at -> points.stream().map(point -> body(value("meter", point, at, 0), "at", at)))
                .toList());
        points.forEach(site::settle);
        long sharing = jdbc.sql("SELECT count(times) FROM history_blocks WHERE point_id = ANY (?)")
                .param(points.stream().mapToLong(site::pointId).toArray())
                .query(Long.class)
                .single();

        site.push(List.of(body(value("meter", "b", -1, 0), "at", times.get(0) + 1)));
        assertThat(site.settle("b")).isEqualTo(301);

        // One of them may lie in another band.
        assertThat(sharing).isGreaterThanOrEqualTo(2);
        assertThat(site.history("meter", "p"))
                .map(value -> Instant.parse(value.get("at").asString()).toEpochMilli())
                .isEqualTo(times);
        assertThat(numbers(site.history("meter", "b")))
                .containsSubsequence(times)
                .element(1)
                .isEqualTo(-1L);
        assertThat(site.api()
                        .get("/values/query?points=meter/*&aggregates=count&from=" + at(0) + "&to=" + at(300))
                        .items())
                .map(item -> item.get("count").asInt())
                .containsExactly(300, 301, 300);
    }

    @Test
    void aRangeIncludesItsStartAndNotItsEnd() {
        site.push(numbered("meter", "p", 0, 10));
        site.awaitDrained();

        assertThat(numbers(site.api().all(POINT + "&from=" + at(3) + "&to=" + at(6))))
                .containsExactly(3L, 4L, 5L);
        site.api().get(POINT + "&from=" + at(6) + "&to=" + at(3)).expect(400);
        site.api().get(POINT + "&bucket=0s").expect(400);
        site.api().get("/values/history?device=meter&point=other").expect(404);
    }

    @Test
    void bucketsLeaveOutWhatIsNotAGoodNumber() {
        site.push(List.of(
                value("meter", "p", 1, 0),
                value("meter", "p", 2.5, 10),
                body(value("meter", "p", 1000, 20), "quality", "bad"),
                value("meter", "p", "text", 30),
                value("meter", "p", null, 70),
                value("meter", "p", true, 120)));
        site.awaitDrained();

        assertThat(site.api()
                        .withHeader("Accept", "text/csv")
                        .get(POINT + "&bucket=1m")
                        .ok()
                        .body()
                        .lines())
                .containsExactly("at,min,max,avg,count", at(0) + ",1,2.5,1.75,2", at(120) + ",1,1,1.0,1");
    }

    @Test
    void anExportIsSafeToOpenInASpreadsheet() {
        site.push(List.of(value("meter", "p", "=1+1", 0), value("meter", "p", -2, 1)));
        site.awaitDrained();

        assertThat(site.api()
                        .withHeader("Accept", "text/csv")
                        .get(POINT)
                        .ok()
                        .body()
                        .lines())
                .containsExactly(
                        "device,point,value,at,quality,reason",
                        "meter,p,'=1+1," + at(0) + ",good,",
                        "meter,p,-2," + at(1) + ",good,");
    }

    @Test
    void aRowOrABlockThatCannotBeDecodedIsSetAsideAndHoldsUpNoOther() {
        site.push(numbered("meter", "p", 0, 10));
        site.awaitDrained();
        assertThat(site.settle("p")).isEqualTo(10);
        jdbc.sql("UPDATE history_blocks SET data = 'damaged block' WHERE point_id = ?")
                .param(site.pointId("p"))
                .update();
        jdbc.sql(
                        "INSERT INTO history_staged (band, first_at, last_at, settle_by, count, data) VALUES (? >> 7, 0, 0, now(), 1, 'damaged row')")
                .param(site.pointId("p"))
                .update();

        // A sound row of version 1, whose series for the point 1 is not.
        jdbc.sql(
                        "INSERT INTO history_staged (band, first_at, last_at, settle_by, count, data) VALUES (? >> 7, 0, 0, now(), 1, ?)")
                .params(site.pointId("p"), "\1\1\16damaged series".getBytes(UTF_8))
                .update();

        site.push(numbered("meter", "p", 10, 15));
        site.awaitDrained();

        assertThat(site.settle("p")).isEqualTo(5);
        site.awaitHistory("meter", "p", range(10, 15));
        assertThat(jdbc.sql("SELECT convert_from(data, 'UTF8') FROM history_damaged")
                        .query(String.class)
                        .list())
                .containsExactlyInAnyOrder("damaged block", "damaged row", "damaged series");
    }
}
