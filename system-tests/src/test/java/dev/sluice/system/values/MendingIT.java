package dev.sluice.system.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Response;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Imports and corrections. */
class MendingIT {
    private final Site site = Site.with("meter");
    private final Api api = site.api();

    private Response upload(String parameters, String file) {
        return api.send("POST", "/values/imports?device=meter" + parameters, "text/csv", file);
    }

    private Response correct(Object... fields) {
        return api.post(
                "/values/corrections", Site.body(Map.of("device", "meter", "point", "p", "reason", "checked"), fields));
    }

    private void undo(JsonNode id) {
        api.delete("/values/corrections/" + id.asString()).expect(204);
    }

    private void pushEachQuarterHour(int count, IntUnaryOperator reading) {
        site.push(IntStream.range(0, count)
                .mapToObj(n -> Site.value("meter", "p", reading.applyAsInt(n), 900L * n))
                .toList());
    }

    private List<JsonNode> query(String aggregates, Object from, Object to, String more) {
        return api.get("/values/query?points=meter/p&aggregates=" + aggregates + "&from=" + from + "&to=" + to + more)
                .items();
    }

    private double use() {
        return query("increase", Site.at(0), Site.at(86_400), "")
                .get(0)
                .get("increase")
                .asDouble();
    }

    private String shown() {
        return site.history("meter", "p").stream()
                .map(value -> value.get("value").asString()
                        + (value.get("quality").asString().equals("bad") ? "!" : ""))
                .collect(Collectors.joining(" "));
    }

    @Test
    void aFactorAndAMeterChangeMendTheUseUntilTheyAreUndone() {
        pushEachQuarterHour(97, n -> n >= 60 ? 12_000 + 2 * n : n >= 20 && n < 40 ? 25_000 + n : 50_000 + 2 * n);
        Object[] factor = {
            "kind",
            "factor",
            "factor",
            2,
            "from",
            Site.at(900 * 20).toString(),
            "to",
            Site.at(900 * 40).toString()
        };
        JsonNode doubled = correct(factor).expect(201).json().get("id");
        correct(factor).expect(201);
        site.awaitDrained();
        assertThat(use()).isEqualTo(190);

        JsonNode swapped = correct(
                        "kind",
                        "meter-change",
                        "at",
                        Site.at(900 * 60 - 400).toString(),
                        "oldFinal",
                        50_119,
                        "newInitial",
                        12_119)
                .expect(201)
                .json()
                .get("id");
        assertThat(use()).isEqualTo(192);
        assertThat(site.history("meter", "p").get(20).get("value").asInt()).isEqualTo(50_040);

        undo(doubled);
        undo(swapped);
        assertThat(use()).isEqualTo(190);
        assertThat(site.history("meter", "p").get(20).get("value").asInt()).isEqualTo(25_020);
    }

    @Test
    void valuesThatArriveAfterACorrectionShowAndOutliveIt() {
        pushEachQuarterHour(4, n -> 900 + n);
        JsonNode id = correct(
                        "from", Site.at(900).toString(), "to", Site.at(2700).toString())
                .expect(201)
                .json()
                .get("id");
        site.push(List.of(
                Site.value("meter", "p", 1, 900),
                Site.value("meter", "p", 2, 1000),
                Site.value("meter", "p", 902, 1800)));
        site.awaitDrained();
        assertThat(shown()).isEqualTo("900 1 2 902! 903");
        site.settle("p");
        assertThat(shown()).isEqualTo("900 1 2 902! 903");

        undo(id);

        assertThat(shown()).isEqualTo("900 901 2 902 903");
        assertThat(correct(
                                "from",
                                Site.at(0).toString(),
                                "to",
                                Instant.now().plus(Duration.ofDays(1)).toString())
                        .expect(400)
                        .detail())
                .contains("future");
        assertThat(correct("from", Site.at(0).toString(), "to", Site.at(9).toString(), "factor", 2)
                        .expect(400)
                        .detail())
                .startsWith("factor");
    }

    @Test
    void aFileReplacesAStretchUntilThatIsUndone() {
        pushEachQuarterHour(5, n -> 900 + n);
        site.awaitDrained();
        String file = "at,p\n" + Site.at(900) + ",1\n" + Site.at(2700) + ",3\n";
        assertThat(upload("", file).ok().json().get("warnings")).hasSize(1);
        upload("&replace=true&dryRun=true", file).ok();
        assertThat(shown()).isEqualTo("900 901 902 903 904");

        JsonNode id = upload("&replace=true", file).ok().json().at("/points/0/correctionId");
        assertThat(shown()).isEqualTo("900 1 3 904");
        assertThat(query("count", Site.at(0), Site.at(9000), "")
                        .get(0)
                        .get("count")
                        .asInt())
                .isEqualTo(4);
        assertThat(site.customer()
                        .admin()
                        .get("/admin/audit?q=imports&tenant=" + site.customer().name())
                        .items())
                .hasSize(2);

        undo(id);
        assertThat(shown()).isEqualTo("900 901 902 903 904");
    }

    @Test
    void lastAutumnsLocalTimesReachAPolledDevicesHistoryAndNothingElse() {
        site.customer()
                .admin()
                .put("/devices/meter", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "enabled", false))
                .ok();
        api.send(
                        "PUT",
                        "/devices/meter/points?addressing=wire",
                        "text/csv",
                        "name,table,address,type,unit\np,input,0,uint16,kWh")
                .ok();
        site.rule("any", "above", "threshold", 0);
        ZoneId berlin = ZoneId.of("Europe/Berlin");
        ZoneOffsetTransition change = berlin.getRules().previousTransition(Site.START);
        Instant start = (change.isOverlap() ? change : berlin.getRules().previousTransition(change.getInstant()))
                .getInstant()
                .minus(Duration.ofHours(3));
        String file = IntStream.rangeClosed(0, 24)
                .mapToObj(n -> DateTimeFormatter.ofPattern("dd.MM.yyyy;HH:mm")
                                .format(start.plusSeconds(900L * n).atZone(berlin))
                        + ";1.00%d,5\r\n".formatted(n % 10).replace("1.00", "1.0" + n / 10))
                .collect(Collectors.joining("", "\ufeffDatum;Uhrzeit;Zählerstand\r\n", ""));

        assertThat(upload("&timeZone=Europe/Berlin", file).expect(400).detail()).contains("no point", "map=");
        assertThat(upload("&map=p:" + Api.encode("Zählerstand"), file)
                        .expect(400)
                        .detail())
                .startsWith("timeZone");
        upload("&timeZone=Europe/Berlin&map=p:" + Api.encode("Zählerstand"), file)
                .ok();

        assertThat(query("increase", start, start.plus(Duration.ofHours(6)), "&bucket=1h"))
                .map(hour -> hour.get("increase").asDouble())
                .hasSize(6)
                .containsOnly(4.0);
        site.awaitDrained();
        assertThat(site.alarms()).isEmpty();
        assertThat(site.latest("meter")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "at,p;T0,1;T1,n/a|line 3, p",
                "at,p,Notes;T0,1,checked|map=ignore:Notes",
                "at,p;T0,1;T0,2|same time",
                "at,p;T0,1;2999-01-01T00:00Z,2|future",
                "at,p;T0,1;2001-01-01T00:00Z,2|older than",
                "at,p;T0,1;Total,1|totalsRow",
                "device,point,at,value;other,p,T0,1|import is for",
                "at,p;T0,\"1,250\"|decimal",
                "when,p;T0,1|map=at"
            })
    void aFaultyFileStoresNothing(String lines, String cause) {
        assertThat(upload(
                                "",
                                lines.replace(';', '\n')
                                        .replace("T0,", Site.at(0) + ",")
                                        .replace("T1,", Site.at(1) + ","))
                        .expect(400)
                        .detail())
                .contains(cause);
        assertThat(api.get("/devices/meter/points").items()).isEmpty();
    }

    @Test
    void aNewScaleIsABreakAndOldValuesKeepTheirUnit() throws IOException {
        try (ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 6)) {
            site.customer()
                    .admin()
                    .put("/devices/meter", Site.body(peer.device(1), "pollInterval", "50ms", "timeout", "20s"))
                    .ok();
            api.send(
                            "PUT",
                            "/devices/meter/points?addressing=wire",
                            "text/csv",
                            "name,table,address,type,unit,counter\np,holding,0,uint16,kWh,lifetime")
                    .ok();
            Site.eventually().until(() -> !site.history("meter", "p").isEmpty());
            Instant before = Instant.now();
            api.send("PATCH", "/devices/meter/points?point=p", "application/json", Map.of("offset", 1))
                    .ok();
            Site.eventually().until(() -> shown().endsWith("7"));
            assertThat(query("increase", 0, Instant.now(), "").get(0).toString())
                    .contains("\"increase\":0.0", "break");

            api.send("PATCH", "/devices/meter/points?point=p", "application/json", Map.of("scale", 1000, "unit", "Wh"))
                    .ok();
            Site.eventually().until(() -> shown().endsWith("6001"));

            assertThat(query("min,max", 0, Instant.now(), "").get(0).toString())
                    .contains("\"min\":null", "break", "unit changed");
            assertThat(query("max", 0, before, "").get(0).toString()).contains("\"unit\":\"kWh\"", "\"max\":6");
            site.customer().admin().delete("/devices/meter");
        }
    }

    @Test
    void twoMinutesWithoutPollsAreNotCovered() {
        site.customer()
                .admin()
                .put("/devices/meter", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "enabled", false))
                .ok();
        api.send(
                        "PUT",
                        "/devices/meter/points?addressing=wire",
                        "text/csv",
                        "name,table,address,type\np,input,0,uint16")
                .ok();
        upload(
                        "",
                        IntStream.range(0, 300)
                                .filter(n -> n < 60 || n >= 180)
                                .mapToObj(n -> Site.at(n) + ",5\n")
                                .collect(Collectors.joining("", "at,p\n", "")))
                .ok();

        assertThat(query("coverage", Site.at(0), Site.at(240), "&bucket=1m"))
                .map(minute -> minute.get("coverage").asDouble())
                .containsExactly(1.0, 0.0, 0.0, 1.0);
    }
}
