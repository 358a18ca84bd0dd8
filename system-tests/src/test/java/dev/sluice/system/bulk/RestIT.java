package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.HttpTarget.Call;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestIT {
    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Customer customer = Installation.shared().newCustomer();

    @Test
    void theRequestIsTheOneThatThePreviewShowedButForItsSecrets() {
        Bulk bulk = Bulk.rest(customer, target, """
                'method': 'PATCH', 'url': 'TARGET/contacts/{{item.id}}?note={{item.name}}&k={{secrets.k}}',
                'headers': {'X-Place': '{{index}}', 'X-Account': 'constant'}, 'secrets': {'k': 'in-the-query'},
                'body': {'seats': '{{item.seats}}', 'note': 'For {{item.name}}'},
                'auth': {'type': 'header', 'header': 'X-Api-Key'}, 'credentials': {'token': 'the-token'}""");
        List<Map<String, ?>> items = List.of(Map.of("id", "../a/b?c#d", "seats", 3, "name", "Zoë & {{id}}"));
        Response preview = bulk.preview(items).ok();
        assertThat(target.calls()).isEmpty();
        bulk.send(items).awaitAllSucceeded();

        Call call = target.calls().get(0);
        assertThat(call.method()).isEqualTo("PATCH");
        assertThat(call.path())
                .isEqualTo("/contacts/..%2Fa%2Fb%3Fc%23d?note=Zo%C3%AB%20%26%20%7B%7Bid%7D%7D&k=in-the-query");
        assertThat(call.body()).isEqualTo("{\"seats\":3,\"note\":\"For Zoë & {{id}}\"}");
        assertThat(call.headers())
                .containsEntry("X-Api-Key", List.of("the-token"))
                .containsEntry("X-Place", List.of("0"))
                .containsEntry("Content-Type", List.of("application/json"));
        assertThat(preview.json().at("/requests/0/url").asString())
                .endsWith(call.path().replace("in-the-query", "SECRET"));
        assertThat(preview.json().at("/requests/0/body").asString()).isEqualTo(call.body());
        assertThat(preview.body()).doesNotContain("the-token", "in-the-query", "constant");
    }

    @Test
    void itemsThatCannotBeSentAreRefusedAtUploadWithTheirLines() {
        Bulk bulk = Bulk.rest(
                customer,
                target,
                "'method': 'DELETE', 'url': 'TARGET/c/{{item.id}}', 'headers': {'X-By': '{{item.by}}'}");
        Response refusal = bulk.upload("", Bulk.NDJSON, """
                {"id": 1, "by": "a"}
                {"by": "a"}
                {"id": "..", "by": "a"}
                {"id": "", "by": "a"}
                {"id": null, "by": "a"}
                {"id": 1, "by": "a\\r\\nX-Admin: 1"}
                """).expect(400);

        assertThat(refusal.json().get("errors"))
                .map(error -> error.get("line") + " " + error.get("field").asString())
                .containsExactly("2 id", "3 id", "4 id", "5 id", "6 by");
    }

    @Test
    void aFormIsSentWithBasicAuthAndARefusalInA200FailsWithItsReason() {
        target.behave(call -> Answer.json(
                200,
                call.body().contains("=0") ? "{'ok': false, 'error': 'bad_number'}" : "{'ok': true, 'sid': 'S1'}"));
        Bulk bulk = Bulk.rest(customer, target, """
                'url': 'TARGET/sms', 'bodyFormat': 'form', 'body': {'To': '{{item.phone}}'}, 'succeedsWhen': {'/ok': true}, 'errorFrom': '/error',
                'auth': {'type': 'basic'}, 'credentials': {'username': 'Aladdin', 'password': 'open sesame'}""");
        Group group = bulk.accepted(bulk.upload("", "text/csv", "phone\n+1&To=2\n0\n"));

        assertThat(group.outcomes()).containsExactly("succeeded", "rejected: bad_number");
        assertThat(group.results("").get(0).at("/response/sid").asString()).isEqualTo("S1");
        assertThat(target.calls()).map(Call::body).containsExactlyInAnyOrder("To=%2B1%26To%3D2", "To=0");
        assertThat(target.calls().get(0).headers().getFirst("Authorization"))
                .isEqualTo("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
    }

    @Test
    void eachItemOfABatchKeepsItsOwnResult() {
        target.behave(call -> Answer.json(
                207,
                call.json()
                        .get("inputs")
                        .valueStream()
                        .map(input -> input.get("ref").asInt())
                        .sorted(Comparator.reverseOrder())
                        .map(n -> n == 4 ? "{'ref': 4, 'error': 'taken'}" : "{'ref': %d, 'id': 'c%d'}".formatted(n, n))
                        .collect(Collectors.joining(",", "{'results': [", "]}"))));
        Group group = Bulk.rest(customer, target, """
                'url': 'TARGET/batch', 'batchSize': 3, 'body': {'inputs': '{{items}}'}, 'itemBody': {'ref': '{{item.n}}'},
                'results': {'from': '/results', 'keyFrom': '/ref', 'key': '{{item.n}}', 'errorFrom': '/error'}""").submit(7);

        assertThat(group.outcomes())
                .filteredOn(outcome -> !outcome.equals("succeeded"))
                .containsExactly("rejected: taken");
        assertThat(group.results(""))
                .map(result -> result.at("/response/id").asString(""))
                .containsExactly("c0", "c1", "c2", "c3", "", "c5", "c6");
        assertThat(target.calls()).hasSize(3);
    }

    @Test
    void aGroupOutlivesEditsOfItsAction() {
        Bulk bulk = Bulk.rest(customer, target, "'url': 'TARGET/batch', 'batchSize': 3");
        bulk.limit(Map.of("paused", true));
        Group group = bulk.send(List.of(Map.of("id", 1), Map.of("n", 2), Map.of("id", 3)));
        bulk.define("'type': 'rest', 'url': '" + target.url() + "one/{{item.id}}'")
                .ok();
        bulk.limit(Map.of("paused", false));

        assertThat(group.outcomes())
                .map(outcome -> outcome.replaceAll(",.*", ""))
                .containsExactly("succeeded", "invalid: id: is missing", "succeeded");
        assertThat(target.calls()).map(Call::path).containsExactly("/one/1", "/one/3");
    }

    @Test
    void aSubmissionsTraceparentReachesTheTargetUnlessItIsMalformed() {
        for (Bulk bulk :
                List.of(Bulk.rest(customer, target, "'url': 'TARGET/'"), Bulk.to(customer, target.url(), Map.of()))) {
            for (String sent : List.of(TRACE, "nonsense")) {
                bulk.accepted(bulk.api()
                                .withHeader("traceparent", sent)
                                .post("/task-groups?action=" + bulk.action(), "[{}]"))
                        .awaitAllSucceeded();
            }
        }

        assertThat(target.calls())
                .map(call -> call.headers().getFirst("traceparent"))
                .containsExactly(TRACE, null, TRACE, null);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'headers': {'Host': '{{item.h}}'}|headers",
                "'method': 'GET', 'body': {}|body",
                "'method': 'GET /x'|method",
                "'succeedsWhen': {'ok': true}|succeedsWhen",
                "'auth': {'type': 'header'}|auth.header",
                "'auth': {'type': 'oauth2'}|auth.tokenUrl",
                "'auth': {'type': 'basic'}, 'credentials': {'token': 't'}|credentials",
                "'credentials': {'token': 't'}|credentials",
                "'results': {}|results.from",
                "'retry': {'firstDelay': '2s', 'maxDelay': '1s'}|retry.maxDelay",
                "'orderBy': '{{item.id}}'|orderBy",
                "'subject': 's'|subject",
                "'secret': 's'|secret"
            })
    void aFaultyRegistrationNamesItsField(String fields, String field) {
        assertThat(new Bulk(customer, "faulty")
                        .define("'type': 'rest', 'url': 'http://127.0.0.1/', " + fields)
                        .expect(400)
                        .json()
                        .at("/errors/0/field")
                        .asString())
                .isEqualTo(field);
    }
}
