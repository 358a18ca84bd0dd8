package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.system.Project;
import dev.sluice.testing.Installation;
import dev.sluice.testing.MeterSeries;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class QueryIT {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final List<String> ALL =
            List.of("min", "max", "avg", "count", "first", "last", "timeAvg", "increase", "coverage");

    private final Site site = Site.with("meter");
    private final JdbcClient jdbc = Installation.shared().servers().jdbc();

    private List<JsonNode> query(String point, Object from, Object to, Object... more) {
        return site.api()
                .post(
                        "/values/query",
                        body(Map.of("points", points("meter", point), "from", from, "to", to, "aggregates", ALL), more))
                .items();
    }

    private static List<Double> column(List<JsonNode> items, String field) {
        return items.stream()
                .map(item -> item.required(field).isNull()
                        ? null
                        : item.required(field).doubleValue())
                .toList();
    }

    private static Map<String, Object> valueAt(String point, Object value, long millis) {
        return body(
                Map.of(
                        "device",
                        "meter",
                        "point",
                        point,
                        "at",
                        Instant.ofEpochMilli(millis).toString(),
                        "quality",
                        value == null ? "bad" : "good"),
                "value",
                value);
    }

    @Test
    void aKilowattUses745KilowattHoursInBerlinsOctoberWhateverTheCounterDoes() {
        ZonedDateTime november = ZonedDateTime.now(BERLIN)
                .minusMonths(10)
                .withDayOfYear(1)
                .withMonth(11)
                .truncatedTo(ChronoUnit.DAYS);
        ZonedDateTime october = november.minusMonths(1);
        Map<String, IntUnaryOperator> counters = Map.of(
                "steady", hour -> 5000 + hour,
                "restarts", hour -> hour <= 360 ? 5000 + hour : hour - 360,
                "wraps", hour -> (65_200 + hour) % 65_536,
                "strays", hour -> hour == 24 || hour == 400 ? 0 : 5000 + hour);
        counters.forEach((name, counter) -> site.push(IntStream.rangeClosed(-2, 747)
                .mapToObj(hour -> valueAt(
                        name,
                        counter.applyAsInt(hour),
                        october.plusHours(hour).toInstant().toEpochMilli()))
                .toList()));
        site.awaitDrained();
        String from = october.toOffsetDateTime().toString();
        String to = november.toOffsetDateTime().toString();

        List<JsonNode> months = query("*", from, to, "bucket", "1mo", "timeZone", "Europe/Berlin");
        List<JsonNode> days = query("strays", from, to, "bucket", "1d", "timeZone", "Europe/Berlin");

        assertThat(column(months, "increase")).containsExactly(745.0, 745.0, 745.0, 745.0);
        assertThat(column(months, "coverage")).containsOnly(1.0);
        assertThat(months.get(0).required("at").asString())
                .isEqualTo(october.toInstant().toString());
        assertThat(column(days, "increase").stream()
                        .mapToDouble(Double::doubleValue)
                        .sum())
                .isEqualTo(745);
        assertThat(column(days, "count")).hasSize(31).containsOnlyOnce(25.0);
    }

    @Test
    void powerHasAnIntegralAndNoIncreaseAndCutBucketsSaySo() {
        site.api()
                .send("PUT", "/devices/meter/points", "text/csv", "name,unit\np,kW")
                .ok();
        site.push(IntStream.rangeClosed(0, 12)
                .mapToObj(n -> value("meter", "p", 10 + n, 900L * n))
                .toList());
        site.awaitDrained();

        List<JsonNode> hours =
                query("p", at(1800).toString(), at(9000).toString(), "bucket", "1h", "aggregates", List.of("integral"));
        JsonNode use = query("p", at(0).toString(), at(3600).toString()).get(0);

        assertThat(hours)
                .map(hour -> hour.get("integral") + " " + hour.get("flags"))
                .containsExactly("6.25 [\"partial\"]", "15.5 []", "9.25 [\"partial\"]");
        assertThat(use.toString()).contains("\"increase\":null", "doubtful", "no counter", "integral");
    }

    @Test
    void aDayOfALongHistoryIsJudgedByWhatCameLongBefore() {
        site.push(IntStream.rangeClosed(-9600, 0)
                .mapToObj(n -> value("meter", "p", n > -8000 && n < -10 ? 12 : 50_000 + n, 900L * n))
                .toList());
        site.settle("p");

        JsonNode within = query(
                        "p", at(-900L * 4000).toString(), at(-900L * 3904).toString())
                .get(0);
        JsonNode after = query("p", at(-900L * 96).toString(), at(0).toString()).get(0);

        assertThat(within.toString()).contains("\"increase\":0.0", "strays");
        assertThat(after.get("increase").asDouble()).isEqualTo(8000);
    }

    @Test
    void timeAvgWeighsByTimeAndASilenceIsMissingData() {
        site.push(IntStream.range(0, 55)
                .mapToObj(minute -> value("meter", "p", 0, 60L * minute))
                .toList());
        site.push(IntStream.range(3300, 3600)
                .mapToObj(second -> value("meter", "p", 100, second))
                .toList());
        site.push(IntStream.range(540, 570)
                .mapToObj(minute -> value("meter", "p", 7, 60L * minute))
                .toList());
        site.awaitDrained();

        List<JsonNode> hours = query("p", at(0).toEpochMilli(), at(11 * 3600).toEpochMilli(), "bucket", "1h");

        assertThat(column(hours, "avg").get(0)).isCloseTo(84.5, within(0.01));
        assertThat(column(hours, "timeAvg"))
                .containsExactly(8.333333333333, null, null, null, null, null, null, null, null, 7.0, null);
        assertThat(column(hours, "coverage")).containsExactly(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0);
        assertThat(column(query("p", at(7200).toString(), at(10_800).toString(), "maxGap", "1d"), "timeAvg"))
                .containsExactly(100.0);
    }

    @Test
    void lateRepeatedAndBadValuesGiveThePlainAnswerWhetherStagedSettledOrSummedUp() {
        var random = new Random(18);
        MeterSeries meter = MeterSeries.random(random, at(-86_400).toEpochMilli(), 24_000, 5000);
        List<Map<String, Object>> values = meter.readings().stream()
                .map(one -> valueAt("p", one.value(), one.at()))
                .collect(Collectors.toList());
        List<Map<String, Object>> late = IntStream.range(0, 6)
                .mapToObj(n -> values.remove(random.nextInt(values.size())))
                .toList();
        Collections.shuffle(values, random);
        site.push(values);
        site.settle("p");
        summarize();
        assertThat(ofPoint("SELECT count(*) FROM history_summaries WHERE point_id = ?"))
                .isPositive();

        site.push(late);
        site.push(values.subList(0, 3).stream()
                .map(value -> body(value, "value", -1))
                .toList());
        site.awaitDrained();
        assertPlain(meter, random);
        site.settle("p");
        assertPlain(meter, random);
        summarize();
        assertPlain(meter, random);

        // As after an upgrade, which leaves only a note for each day.
        long days = ofPoint(
                "WITH gone AS (DELETE FROM history_summaries WHERE point_id = ? RETURNING day),"
                        + " noted AS (INSERT INTO history_unsummarized SELECT 0, day, 0, now() FROM gone) SELECT count(*) FROM gone");
        eventually().until(() -> ofPoint("SELECT count(*) FROM history_summaries WHERE point_id = ?") == days);

        // With the blocks gone, only summaries can answer.
        jdbc.sql("DELETE FROM history_blocks WHERE point_id = ?")
                .param(site.pointId("p"))
                .update();
        assertThat(column(query("p", 0, at(86_400).toString(), "aggregates", List.of("count"), "maxGap", "1d"), "count")
                        .get(0))
                .isPositive();
    }

    @Test
    void aCorrectionReadsAsBadUntilItIsUndoneAndIsAudited() {
        site.push(IntStream.range(0, 6000)
                .mapToObj(second -> value("meter", "p", second / 1000 == 2 ? 999 : 1, second))
                .toList());
        site.settle("p");
        summarize();
        Map<String, String> correction = Map.of(
                "device",
                "meter",
                "point",
                "p",
                "from",
                at(2000).toString(),
                "to",
                at(3000).toString(),
                "reason",
                "loose wire");

        String id = site.api()
                .post("/values/corrections", correction)
                .expect(201)
                .json()
                .required("id")
                .asString();
        site.api().post("/values/corrections", correction).expect(201);

        JsonNode corrected = query("p", at(0).toString(), at(4000).toString()).get(0);
        assertThat(List.of(
                        corrected.required("max").asInt(),
                        corrected.required("count").asInt()))
                .containsExactly(1, 3000);
        assertThat(corrected.required("coverage").doubleValue()).isEqualTo(0.75);
        JsonNode raw = site.api()
                .get("/values/history?device=meter&point=p&from=" + at(2000))
                .items()
                .get(0);
        assertThat(raw.toString()).contains("999", "\"bad\"", "Corrected: loose wire");
        assertThat(site.api().all("/values/corrections")).hasSize(1);
        site.api().delete("/values/corrections/" + id).expect(204);
        assertThat(column(query("p", at(0).toString(), at(4000).toString()), "max"))
                .containsExactly(999.0);
        assertThat(site.customer().admin().get("/admin/audit?limit=200").items())
                .filteredOn(entry ->
                        entry.toString().contains(id) && entry.toString().contains("loose wire"))
                .hasSize(3);
    }

    @Test
    void downloadsHaveAColumnForEachPointAndTheGetFormTakesTheSame() throws IOException {
        site.api()
                .send("PUT", "/devices/meter/points", "text/csv", "name,unit\n\"a,b\",kW\nc,\n")
                .ok();
        site.push(List.of(value("meter", "a,b", 0.1 + 0.2, 0), value("meter", "c", -2, 3600)));
        site.awaitDrained();
        String url = "/values/query?points=meter/a,b&points=meter/c&points=Meter/c&aggregates=max&bucket=1h&from="
                + at(0).toEpochMilli() + "&to=" + at(7200).toEpochMilli();

        JsonNode reply = site.api().get(url).ok().json();
        String csv = site.api().get(url + "&format=csv").ok().body();

        assertThat(reply.required("items").get(0).toString())
                .isEqualTo("{\"device\":\"meter\",\"point\":\"a,b\",\"unit\":\"kW\",\"at\":\"" + at(0)
                        + "\",\"max\":0.30000000000000004,\"flags\":[\"gap\"]}");
        assertThat(reply.required("unmatched").toString()).isEqualTo("[{\"device\":\"Meter\",\"point\":\"c\"}]");
        assertThat(csv.lines())
                .containsExactly(
                        "\ufeffat,\"meter/a,b max (kW)\",meter/c max,\"meter/a,b flags\",meter/c flags",
                        at(0) + ",0.30000000000000004,,gap,gap",
                        at(3600) + ",,-2,gap,gap");
        Project.pythonModule("openpyxl");
        Path sheet = Files.write(
                Scratch.folder().resolve("values.xlsx"), site.api().download(url + "&format=xlsx&timeZone=Asia/Tokyo"));
        String script =
                "import openpyxl, sys\nrow = list(openpyxl.load_workbook(sys.argv[1]).active.values)[1]\nprint(row[0].isoformat(timespec='minutes'), row[1] * 2)";
        assertThat(Programs.run(Project.PYTHON, "-c", script, sheet.toString()).strip())
                .isEqualTo(at(0).atZone(ZoneId.of("Asia/Tokyo")).toLocalDateTime() + " 0.6000000000000001");
    }

    @ParameterizedTest
    @CsvSource({
        "bucket,1M,is not a bucket",
        "bucket,1ms,more than 200000 buckets",
        "timeZone,Berlin,is not a time zone",
        "from,1790000000,in milliseconds",
        "to,0,after from"
    })
    void aQueryThatCannotBeAnsweredSaysWhy(String field, String value, String cause) {
        Map<String, Object> request = body(
                Map.of(
                        "points",
                        points("*", "*"),
                        "from",
                        at(0).toString(),
                        "to",
                        at(86_400).toString()),
                field,
                value);

        assertThat(site.api().post("/values/query", request).expect(400).detail())
                .startsWith(field)
                .contains(cause);
    }

    private void assertPlain(MeterSeries meter, Random random) {
        for (String bucket : List.of("1h", "1d", "37m")) {
            long from = at(-90_000).toEpochMilli() + random.nextLong(60_000_000);
            long to = from + random.nextLong(40_000_000, 80_000_000);
            List<String> wanted = bucket.equals("1d") ? ALL.subList(0, 7) : ALL;
            List<JsonNode> items =
                    query("p", from, to, "bucket", bucket, "timeZone", "Asia/Kathmandu", "aggregates", wanted);
            long[] edges = LongStream.concat(
                            items.stream()
                                    .mapToLong(item -> Instant.parse(
                                                    item.required("at").asString())
                                            .toEpochMilli()),
                            LongStream.of(to))
                    .toArray();
            for (int i = 0; i < items.size(); i++) {
                Map<String, Double> expected = meter.aggregates(edges[i], edges[i + 1], System.currentTimeMillis());
                for (String field : wanted) {
                    assertThat(requireNonNullElse(column(items, field).get(i), -1.0))
                            .as(field + " of " + items.get(i))
                            .isCloseTo(expected.getOrDefault(field, -1.0), within(1e-6));
                }
            }
        }
    }

    private void summarize() {
        jdbc.sql("UPDATE history_unsummarized SET due_at = now() WHERE point_id = ?")
                .param(site.pointId("p"))
                .update();
        eventually().until(() -> ofPoint("SELECT count(*) FROM history_unsummarized WHERE point_id = ?") == 0);
    }

    private long ofPoint(String sql) {
        return jdbc.sql(sql).param(site.pointId("p")).query(Long.class).single();
    }
}
