package dev.sluice.system.values;

import static dev.sluice.system.values.Site.body;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AlarmsIT {

    private final Site site = Site.with("ahu");

    /** One value a second, from {@code second} on. */
    private void series(int second, Object... values) {
        site.push(IntStream.range(0, values.length)
                .mapToObj(n -> value("ahu", "temp", values[n], (long) second + n))
                .toList());
        site.awaitDrained();
    }

    /** Each alarm as "value raised-cleared", in seconds. */
    private List<String> story() {
        Function<JsonNode, String> second = time -> time.isNull()
                ? ""
                : ""
                        + Duration.between(Site.START, Instant.parse(time.asString()))
                                .toSeconds();
        return site.alarms().stream()
                .map(alarm -> alarm.required("value") + " " + second.apply(alarm.required("raisedAt")) + "-"
                        + second.apply(alarm.required("clearedAt"))
                        + (alarm.required("late").booleanValue() ? " late" : ""))
                .toList();
    }

    private void sendWebhooksTo(HttpTarget target) {
        site.customer()
                .admin()
                .put(
                        "/admin/tenants/" + site.customer().name(),
                        Map.of("webhookUrl", target.url(), "webhookSecret", "whsec_" + "c2VjcmV0".repeat(4)))
                .ok();
    }

    private List<String> queuedEvents() {
        return site.api().all("/webhook-deliveries").stream()
                .map(delivery -> delivery.required("type").asString())
                .sorted()
                .toList();
    }

    @Test
    void oneSampleInABacklogRaisesAnAlarmAndRepeatsRaiseNothingTwice() {
        site.rule("hot", "above", "threshold", 80, "clearAt", 70, "severity", "critical");

        series(0, 60, 80, 81, 75, 90, 70, 79, 85);
        series(0, 60, 80, 81, 75, 90, 70, 79, 85);

        assertThat(story()).containsExactly("81 2-5", "85 7-");
        assertThat(site.api().get("/alarms?state=active&severity=critical").items())
                .containsExactly(site.alarms().get(1));
        assertThat(site.api().get("/alarms?state=cleared").items())
                .containsExactly(site.alarms().get(0));
        JsonNode page = site.api().get("/alarms?limit=1").json();
        assertThat(site.api()
                        .get("/alarms?cursor=" + page.required("next").asString())
                        .items())
                .containsExactly(site.alarms().get(0));
    }

    @Test
    void aBreachThatComesAfterNewerValuesIsRecordedOnceAsLate() {
        site.rule("cold", "below", "threshold", 5);
        series(100, 20);

        series(10, 20, 1, 2, 20);
        series(10, 20, 1, 2, 20);

        eventually().untilAsserted(() -> assertThat(story()).containsExactly("1 11-13 late"));
    }

    @Test
    void aBacklogOfQuarterHoursGivesTheAlarmsThatItWouldInOrderInOneMessage() {
        try (Pager pager = Pager.of(site)) {
            site.rule("freezer", "above", "threshold", -15, "for", "10m", "notify", List.of(pager.step("crew", "0s")));
            site.push("ahu", "temp", -20, 100 * 900);
            site.awaitDrained();

            for (int part = 0; part < 4; part++) {
                site.push(IntStream.range(25 * part, 25 * part + 25)
                        .mapToObj(n -> value("ahu", "temp", n % 40 < 16 ? -5 : -20, 900L * n))
                        .toList());
            }

            assertThat(pager.await("crew", 1).get("subject").asString()).isEqualTo("Warning: freezer, 3 late alarms");
            assertThat(story()).containsExactly("-5 600-14400 late", "-5 36600-50400 late", "-5 72600-86400 late");
        }
    }

    @Test
    void lateValuesWithdrawAnAlarmThatOnlyTheirAbsenceRaisedAndStartOneThatIsStillOn() {
        site.rule("hot", "above", "threshold", 80, "for", "10m");
        series(0, 90);
        series(3600, 60);
        series(7200, 91);
        String raised = "/alarms/" + site.alarms().get(0).get("id").asString();

        series(60, 60);
        series(5000, 92);

        eventually().untilAsserted(() -> assertThat(story()).containsExactly("92 5600- late"));
        assertThat(site.api().get(raised).json().get("withdrawn").asBoolean()).isTrue();
        series(7300, 60);
        assertThat(story()).containsExactly("92 5600-7300 late");
    }

    @Test
    void anOnCallKeyAcknowledgesAndShelvesButChangesNoRule() {
        site.rule("hot", "above", "threshold", 80);
        series(0, 90);
        String alarm = "/alarms/" + site.alarms().get(0).get("id").asString();
        Api onCall = site.customer().withScopes("acknowledge");

        onCall.post(alarm + "/acknowledge").ok();
        onCall.post(alarm + "/shelve", Map.of("for", "1h")).ok();
        onCall.delete("/alarm-rules/hot").expect(403);
        site.customer().withScopes("configure").post(alarm + "/unshelve").ok();
        site.customer().withScopes("read").post(alarm + "/acknowledge").expect(403);
    }

    @Test
    void equalsAndBadQualityHaveTheirOwnAlarms() {
        site.rule("tripped", "equals", "threshold", "TRIP");
        site.rule("broken", "bad-quality");

        site.push(List.of(
                value("ahu", "temp", "TRIP", 0),
                body(value("ahu", "temp", null, 1), "quality", "bad"),
                value("ahu", "temp", "RUN", 2)));
        site.awaitDrained();

        assertThat(story()).containsExactly("\"TRIP\" 0-2", "null 1-2");
    }

    @Test
    void aDelayRunsOutEvenIfNoFurtherValueComes() {
        site.rule("hot", "above", "threshold", 80, "for", "2s");

        series(0, 90, 60, 91);

        eventually().untilAsserted(() -> assertThat(story()).containsExactly("91 4-"));
    }

    @Test
    void aSilentPointGoesStaleAndClearsWithItsNextValue() {
        series(0, 1);
        site.rule("silent", "stale", "for", "1s");
        eventually().until(() -> site.alarms().size() == 1);
        site.rule("silent", "stale", "for", "1h");

        site.push(List.of(Map.of("device", "ahu", "point", "temp", "value", 2)));
        site.awaitDrained();

        assertThat(site.alarms())
                .extracting(alarm -> alarm.required("state").asString())
                .containsExactly("cleared");
    }

    @Test
    void theWebhookGetsSignedEventsThatMatchTheAlarm() {
        try (var target = new HttpTarget()) {
            sendWebhooksTo(target);
            site.rule("hot", "above", "threshold", 80);

            series(0, 90);
            JsonNode active = site.alarms().get(0);
            series(1, 60);

            eventually().until(() -> target.calls().size() == 2);
            assertThat(target.calls())
                    .allMatch(call -> call.headers().containsKey("webhook-signature"))
                    .extracting(
                            call -> call.json().required("type").asString(),
                            call -> call.json().required("data"))
                    .containsExactlyInAnyOrder(
                            tuple("alarm.raised", active),
                            tuple("alarm.cleared", site.alarms().get(0)));
        }
    }

    @Test
    void aShelfSilencesNewAlarmsAndAnnouncesWhatIsStillActiveWhenItEnds() {
        try (var target = new HttpTarget()) {
            sendWebhooksTo(target);
            site.rule("hot", "above", "threshold", 80);
            series(0, 90, 60);
            String first = "/alarms/" + site.alarms().get(0).required("id").asString();
            site.api().post(first + "/shelve", Map.of("for", "1h")).ok();

            series(2, 91, 60, 92);

            assertThat(site.alarms()).hasSize(3).allMatch(alarm -> alarm.hasNonNull("shelvedUntil"));
            assertThat(queuedEvents()).containsExactly("alarm.cleared", "alarm.raised");

            site.api().post(first + "/shelve", Map.of("for", "1s")).ok();
            eventually()
                    .untilAsserted(() -> assertThat(queuedEvents())
                            .containsExactly("alarm.cleared", "alarm.raised", "alarm.raised"));
            site.api().post(first + "/shelve", Map.of("for", "1h")).ok();
            assertThat(site.api()
                            .post(first + "/unshelve")
                            .ok()
                            .json()
                            .required("shelvedUntil")
                            .isNull())
                    .isTrue();
        }
    }

    @Test
    void theFirstAcknowledgementStands() {
        site.rule("hot", "above", "threshold", 80);
        series(0, 90);
        String acknowledge = "/alarms/" + site.alarms().get(0).required("id").asString() + "/acknowledge";

        JsonNode acknowledged =
                site.api().post(acknowledge, Map.of("note", "on my way")).ok().json();

        assertThat(acknowledged.required("note").asString()).isEqualTo("on my way");
        assertThat(acknowledged.hasNonNull("acknowledgedAt")).isTrue();
        assertThat(acknowledged.required("state").asString()).isEqualTo("active");
        assertThat(site.api().post(acknowledge).ok().json()).isEqualTo(acknowledged);
    }

    @Test
    void deletingARuleClearsItsAlarmsAndKeepsThem() {
        site.rule("hot", "above", "threshold", 80);
        series(0, 90);

        site.api().delete("/alarm-rules/hot").expect(204);

        eventually()
                .untilAsserted(() -> assertThat(
                                site.api().get("/alarms?state=cleared&rule=hot").items())
                        .hasSize(1));
        assertThat(site.api().get("/alarm-rules").items()).isEmpty();
    }

    @Test
    void aRuleThatCouldNotWorkIsRefused() {
        Map<String, Object> all = Map.of("points", points("*", "*"));

        assertThat(List.of(
                        all,
                        body(all, "condition", "above"),
                        body(all, "condition", "above", "threshold", "80"),
                        body(all, "condition", "above", "threshold", 80, "clearAt", 90),
                        body(all, "condition", "below", "threshold", 5, "clearAt", 4),
                        body(all, "condition", "equals", "threshold", List.of(1)),
                        body(all, "condition", "stale"),
                        body(all, "condition", "bad-quality", "threshold", 1)))
                .extracting(rule -> site.api()
                        .put("/alarm-rules/r", rule)
                        .expect(400)
                        .json()
                        .at("/errors/0/field")
                        .asString())
                .containsExactly(
                        "condition", "threshold", "threshold", "clearAt", "clearAt", "threshold", "for", "threshold");
    }
}
