package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class NotifyIT {
    private final Site site = Site.with("meter");
    private final Pager pager = Pager.of(site);

    @AfterEach
    void close() {
        pager.close();
    }

    private String idOf(String point) {
        eventually()
                .until(() -> !site.api()
                        .get("/alarms?state=active&point=" + point)
                        .items()
                        .isEmpty());
        return site.api()
                .get("/alarms?state=active&point=" + point)
                .items()
                .get(0)
                .required("id")
                .asString();
    }

    @Test
    void aMessageThatFailsShowsOnItsAlarmAndItsRule() {
        pager.target().behave(call -> HttpTarget.Answer.json(422, "{'error': 'no such mailbox'}"));
        site.rule("hot", "above", "threshold", 30, "notify", List.of(pager.step("crew", "0s")));
        site.push("meter", "first", 31, 0);

        eventually()
                .untilAsserted(() -> assertThat(site.alarms())
                        .singleElement()
                        .satisfies(alarm -> assertThat(alarm.path("notifyError").asString(""))
                                .contains("no such mailbox")));
        assertThat(site.api().get("/alarm-rules/hot").body()).contains("was not delivered");

        pager.target().behave(call -> HttpTarget.Answer.of(200));
        site.push("meter", "second", 31, 0);

        eventually()
                .untilAsserted(() ->
                        assertThat(site.api().get("/alarm-rules/hot").body()).doesNotContain("was not delivered"));
        assertThat(site.alarms()).map(alarm -> alarm.has("notifyError")).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aStepKeepsToItsHoursAndTheAllClearGoesToThoseWhoWereTold() {
        int hour = Instant.now().atZone(ZoneOffset.UTC).getHour();
        String later = "%02d:00-%02d:00".formatted((hour + 6) % 24, (hour + 7) % 24);
        Map<String, Object> crew = body(pager.step("crew", "0s"), "onClear", true);
        Map<String, Object> night = body(pager.step("night", "0s"), "onClear", true, "activeDuring", later);
        assertThat(site.api()
                        .put(
                                "/alarm-rules/hot",
                                Map.of("points", points("*", "*"), "condition", "bad-quality", "activeDuring", later))
                        .expect(400)
                        .detail())
                .contains("timeZone");
        site.rule(
                "hot",
                "above",
                "threshold",
                30,
                "timeZone",
                "UTC",
                "message",
                "Check the valve first.",
                "notify",
                List.of(crew, night));
        site.push(List.of(value("meter", "over", 31, 0), value("meter", "lasting", 31, 0)));
        assertThat(pager.await("crew", 1).get("text").asString()).contains("\nCheck the valve first.\n");

        site.push("meter", "over", 20, 1);
        assertThat(pager.await("crew", 2).get("subject").asString()).isEqualTo("All clear: hot, meter / over");
        assertThat(pager.messages("night")).isEmpty();
        site.rule("hot", "above", "threshold", 30, "notify", List.of(crew, pager.step("night", "0s")));

        assertThat(pointsOf(pager.await("night", 1))).containsExactly("lasting");
    }

    private static List<String> pointsOf(JsonNode message) {
        return message.required("alarms")
                .valueStream()
                .map(alarm -> alarm.required("point").asString())
                .toList();
    }

    @Test
    void alarmsRaisedTogetherMakeOneMessageThatEscalatesOnlyForThoseLeftAlone() {
        site.api()
                .send(
                        "PUT",
                        "/devices/meter/points",
                        "text/csv",
                        "name,unit\nseen,°C\nover,°C\nshelved,°C\nignored,°C\n")
                .ok();
        site.rule(
                "too%20hot",
                "above",
                "threshold",
                30,
                "severity",
                "critical",
                "timeZone",
                "Asia/Tokyo",
                "notify",
                List.of(pager.step("crew", "0s"), pager.step("boss", "5s")));

        site.push(Stream.of("seen", "over", "shelved", "ignored")
                .map(point -> value("meter", point, 31.5, 0))
                .toList());

        JsonNode first = pager.await("crew", 1);
        site.api()
                .post("/alarms/acknowledge", Map.of("ids", List.of(idOf("seen"))))
                .ok();
        site.api()
                .post("/alarms/" + idOf("shelved") + "/shelve", Map.of("for", "1h"))
                .ok();
        site.push("meter", "over", 20, 1);
        assertThat(first.required("subject").asString()).isEqualTo("Critical: too hot, 4 alarms");
        String local = DateTimeFormatter.ofPattern("d MMM yyyy HH:mm:ss", Locale.UK)
                .format(at(0).atZone(ZoneId.of("Asia/Tokyo")));
        assertThat(first.required("text").asString())
                .contains("meter / seen was 31.5 °C, above 30 °C, at " + local)
                .endsWith(site.api().address().getPort() + "/#/alarms?q=too%20hot");
        assertThat(pointsOf(pager.await("boss", 1))).containsExactly("ignored");
        site.api().post("/alarms/" + idOf("shelved") + "/unshelve").ok();
        assertThat(pointsOf(pager.await("boss", 2))).containsExactly("shelved");
        assertThat(pager.messages("crew")).hasSize(1);
    }

    @Test
    void aRuleCannotNameAnActionThatWritesOrThatItsKeyCouldNotUse() {
        Map<String, Object> rule = Map.of("points", points("*", "*"), "condition", "bad-quality");
        Map<String, Object> write =
                Map.of("action", "point-write", "item", Map.of("device", "meter", "point", "p", "value", 1));

        assertThat(site.api()
                        .put("/alarm-rules/r", body(rule, "notify", List.of(write)))
                        .expect(400)
                        .detail())
                .contains("writing to equipment");
        assertThat(site.api()
                        .put("/alarm-rules/r", body(rule, "notify", List.of(Map.of("action", "absent"))))
                        .expect(400)
                        .detail())
                .contains("There is no action");
        site.customer()
                .withScopes("configure")
                .put("/alarm-rules/r", body(rule, "notify", List.of(pager.step("crew", "0s"))))
                .expect(403);
    }

    @Test
    void aMessageThatIsRefusedIsShownOnItsRuleAndKept() {
        site.rule("r", "above", "threshold", 0, "notify", List.of(pager.step("crew", "0s")));
        pager.openTo(Site.with().customer().name());

        site.push("meter", "p", 1, 0);

        eventually()
                .until(() -> site.api()
                        .get("/alarm-rules/r")
                        .json()
                        .required("warnings")
                        .toString()
                        .contains("There is no action"));
        pager.openTo(site.customer().name());
        Installation.shared()
                .servers()
                .jdbc()
                .sql("UPDATE alarm_notices SET retry_at = now() WHERE error IS NOT NULL")
                .update();
        assertThat(pointsOf(pager.await("crew", 1))).containsExactly("p");
    }

    @Test
    void aDeadDeviceRaisesOneAlarmThatAnEditLeavesAndDisablingClears() {
        Api admin = site.customer().admin();
        Map<String, Object> device = Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "port", Ports.free());
        admin.put("/devices/dead", device).ok();
        String list = IntStream.range(0, 50)
                .mapToObj(n -> "p" + n + ",holding," + n + ",uint16\n")
                .collect(Collectors.joining("", "name,table,address,type\n", ""));
        admin.send("PUT", "/devices/dead/points?addressing=wire", "text/csv", list)
                .ok();

        site.rule("gone", "offline", "notify", List.of(pager.step("crew", "0s")));
        eventually().until(() -> !site.alarms().isEmpty());
        admin.put("/devices/dead", body(device, "timeout", "900ms")).ok();

        assertThat(pager.await("crew", 1).required("text").asString())
                .contains("Warning: gone, dead\ndead was offline (");
        assertThat(site.alarms())
                .singleElement()
                .satisfies(alarm -> assertThat(alarm.toString()).contains("\"point\":null", "\"active\""));
        site.rule("unread", "stale", "for", "100ms", "notify", List.of(pager.step("boss", "0s")));
        eventually()
                .untilAsserted(() -> assertThat(site.alarms())
                        .singleElement()
                        .extracting(alarm -> alarm.at("/holdsBack/count").asInt(0))
                        .isEqualTo(50));
        assertThat(site.api()
                        .all("/alarms?heldBy=" + site.alarms().get(0).get("id").asString()))
                .hasSize(50);
        admin.put("/devices/dead", body(device, "enabled", false)).ok();
        eventually().until(() -> site.api().get("/alarms?state=active").items().isEmpty());
        assertThat(site.alarms()).hasSize(1);
        assertThat(pager.messages("boss")).isEmpty();
    }

    @Test
    void aRuleCountsItsPointsSaysWhyItCannotFireAndCanBePutBack() {
        site.push(List.of(value("meter", "fault", false, 0), value("meter", "power", 1, 0)));
        site.awaitDrained();
        site.rule("capital", "above", "threshold", 1, "points", points("Meter", "power"));
        site.rule("text", "equals", "threshold", "True", "points", points("meter", "fault"));
        site.rule("sound", "equals", "threshold", true);

        JsonNode sound = site.api().get("/alarm-rules/sound").json();

        assertThat(site.api().get("/alarm-rules/capital").body())
                .contains("\"matchedPoints\":0", "there is meter / power");
        eventually()
                .untilAsserted(() ->
                        assertThat(site.api().get("/alarm-rules/text").body()).contains("they hold true or false"));
        assertThat(sound.toString()).contains("\"matchedPoints\":2,\"warnings\":[]");
        assertThat(site.api().put("/alarm-rules/sound", sound).ok().json()).isEqualTo(sound);
    }

    @Test
    void aCriticalAlarmComesBefore280NewerWarningsWhichAreCountedAndAcknowledgedAtOnce() {
        site.rule("fire", "above", "threshold", 0, "severity", "critical", "points", points("meter", "smoke"));
        site.rule("warm", "above", "threshold", 0, "points", points("meter", "room*"));
        site.push("meter", "smoke", 1, 0);
        site.push(IntStream.range(0, 280)
                .mapToObj(n -> value("meter", "room" + n, 1, 1 + n / 7))
                .toList());
        site.awaitDrained();

        List<JsonNode> sorted = site.api().all("/alarms?sort=severity");
        String cursor = site.api()
                .get("/alarms?sort=severity&limit=1")
                .json()
                .required("next")
                .asString();
        assertThat(site.api().get("/alarms?sort=severity&cursor=" + cursor).items())
                .isEqualTo(sorted.subList(1, 101));
        List<String> ids = sorted.stream()
                .skip(1)
                .map(alarm -> alarm.required("id").asString())
                .toList();
        Site.with().api().post("/alarms/acknowledge", Map.of("ids", ids)).expect(404);
        site.api()
                .post("/alarms/acknowledge", Map.of("ids", List.of(sorted.get(0).required("id"), UUID.randomUUID())))
                .expect(404);
        site.api()
                .post("/alarms/acknowledge", Map.of("ids", ids, "note", "heat wave"))
                .ok();

        assertThat(ids).hasSize(280).doesNotHaveDuplicates();
        assertThat(sorted.get(0).required("rule").asString()).isEqualTo("fire");
        assertThat(site.api().get("/alarms/counts?state=active").body())
                .isEqualTo("{\"total\":281,\"unacknowledged\":1,\"critical\":1,\"warning\":280,\"info\":0}");
        assertThat(site.api().all("/alarms?acknowledged=true&q=ROOM27")).hasSize(11);
    }
}
