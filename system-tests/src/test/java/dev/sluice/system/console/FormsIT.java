package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Response;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** What a form shows is what it sends, and it changes only what the person changed. */
class FormsIT {
    private static final String POINTS = "'points': [{'device': 'm*', 'point': '*'}, {'device': 'd', 'point': 'a, b'}]";
    private static final String RUNS = """
    'tenants': ['TENANT'], 'timeout': '7s', 'maxAttempts': 3, 'retry': {'firstDelay': '2s', 'maxDelay': '1m'}, 'resourceKey': 'NAME-r',
    'itemSchema': {'type': 'object', 'properties': {'n': {'maximum': 12345678901234567890}}}""";

    private final Customer customer = Installation.shared().newCustomer();
    private final Api api = customer.admin();

    /** It is on the first page, however much other tests have left. */
    private final String name = "0-" + customer.name();

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @AutoClose
    private final ConsolePage console = ConsolePage.adminOf(customer);

    private Response put(String path, String fields) {
        return api.put(
                        path,
                        ("{" + fields + "}")
                                .replace('\'', '"')
                                .replace("TENANT", customer.name())
                                .replace("NAME", name))
                .ok();
    }

    static Stream<Arguments> forms() {
        return Stream.of(
                arguments("/admin/actions/", "settings/actions", "Actions", RUNS + """
    , 'type': 'rest', 'method': 'PATCH', 'url': 'http://127.0.0.1:1/{{item.id}}?key={{secrets.key}}', 'orderBy': 'id',
    'headers': {'X-Api-Key': 'hush', 'X-Version': '2'}, 'secrets': {'key': 'hush'},
    'body': {'text': 'one\\ntwo ', 'n': 1.50, 'code': '007', 'a.b': null, 'deep': {'list': [1]}},
    'auth': {'type': 'oauth2', 'tokenUrl': 'http://127.0.0.1:1/t', 'scope': 'a b', 'clientAuthentication': 'body', 'header': 'X-Token', 'params': {'audience': 'x'}},
    'credentials': {'clientId': 'id', 'clientSecret': 'hush'}, 'succeedsWhen': {'/ok': 'true'}, 'errorFrom': '/error', 'maxWait': '2h', 'keep': {'id': '/data/id'},
                    'allowedHosts': ['*.a.example', 'b.example'], 'replies': [{'status': [403, 409], 'when': {'/a': null}, 'then': 'wait', 'waitFrom': '/in'}]"""),
                arguments("/admin/actions/", "settings/actions", "Actions", RUNS + """
    , 'type': 'rest', 'url': 'http://127.0.0.1:1/', 'batchSize': 5, 'body': {'all': '{{items}}'}, 'itemBody': {'t': ' a\\r\\nb'},
    'auth': {'type': 'basic'}, 'credentials': {'username': 'u', 'password': 'hush'},
    'results': {'from': '/r', 'succeedsWhen': {'/ok': true}, 'errorFrom': '/e', 'keyFrom': '/id', 'key': '{{item.id}}',
                    'failuresFrom': '/f', 'replies': [{'when': {'/e': 'busy'}, 'then': 'retry'}]}"""),
                arguments(
                        "/admin/actions/",
                        "settings/actions",
                        "Actions",
                        RUNS
                                + ", 'type': 'http', 'url': 'http://127.0.0.1:1/', 'secret': 'hush', 'batchSize': 9, 'headers': {'Authorization': 'hush'}"),
                arguments("/admin/sources/", "settings/sources", "Sources", """
    'type': 'rest', 'tenants': ['TENANT'], 'url': 'http://127.0.0.1:1/?after={{cursor}}', 'itemsFrom': '', 'nextFrom': '/next', 'method': 'POST',
    'body': {'q': '{{params.q}}'}, 'auth': {'type': 'bearer'}, 'credentials': {'token': 'hush'}, 'loadFirst': true, 'maxAttempts': 2"""),
                arguments("/admin/sources/", "settings/sources", "Sources", """
    'type': 'sql', 'tenants': ['TENANT'], 'url': 'postgresql://127.0.0.1:1/db', 'query': 'SELECT 1 AS id', 'key': 'id',
    'credentials': {'username': 'u', 'password': 'hush'}, 'timeout': '7s'"""),
                arguments(
                        "/admin/resources/",
                        "settings/limits",
                        "Limits",
                        "'ratePerSecond': 0.25, 'maxConcurrency': 3, 'paused': true, 'quota': {'calls': 9, 'per': '1d'}, 'perTenant': {'ratePerSecond': 0.125, 'maxConcurrency': 1, 'quota': {'calls': 3, 'per': '1h'}}"),
                arguments(
                        "/admin/people/a@", "settings/people", "People", "'tenants': {'TENANT': ['read', 'control']}"),
                arguments(
                        "/subscriptions/",
                        "subscriptions",
                        "Subscriptions",
                        POINTS + ", 'deliveryReliability': 'both', 'retention': '36h', 'maxBacklog': 54321"),
                arguments(
                        "/subscriptions/parent/groups/",
                        "subscriptions",
                        "Consumer groups",
                        "'startFrom': 'earliest', 'ackTimeout': '1500ms', 'maxDeliveries': 9"),
                arguments("/alarm-rules/", "alarms", "Rules", POINTS + """
    , 'condition': 'above', 'threshold': 80.5, 'clearAt': 70, 'for': '90s', 'severity': 'info', 'timeZone': 'Asia/Tokyo',
    'notify': [{'action': 'pager-NAME', 'after': '5m', 'item': {'to': '007', 'note': 'a\\nb', 'deep': {'n': 1}}}]"""),
                arguments("/alarm-rules/", "alarms", "Rules", POINTS + ", 'condition': 'equals', 'threshold': '1'"),
                arguments("/schedules/", "schedules", "Oldest first", """
    'action': 'pager-NAME', 'cron': '0 0 29 2 *', 'timeZone': 'Asia/Tokyo', 'expireAfter': '90m', 'priority': 'low', 'enabled': false,
    'items': [{'n': 12345678901234567890, 'text': 'a\\nb'}]"""),
                arguments("/devices/", "devices/", "", """
    'protocol': 'mqtt', 'host': '127.0.0.1', 'port': 1, 'enabled': false, 'username': 'u', 'password': 'hush', 'site': 'north',
    'timeout': '3s', 'heartbeat': '5m'"""),
                arguments("/devices/", "devices/", "", """
    'protocol': 'modbus-rtu', 'serialPort': '/dev/null', 'baudRate': 4800, 'parity': 'odd', 'stopBits': 2, 'unitId': 7, 'enabled': false,
    'pollInterval': '15m', 'timeout': '3s', 'heartbeat': '20m'"""));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("forms")
    void anUntouchedFormSavesWhatWasThere(String collection, String place, String card, String fields) {
        put("/admin/actions/pager-" + name, "'type': 'rest', 'url': 'http://127.0.0.1:1/', 'tenants': ['TENANT']");
        put("/subscriptions/parent", POINTS + ", 'deliveryReliability': 'durable'");
        for (String device : List.of("meter", "d")) {
            put("/devices/" + device, "'protocol': 'push'");
            api.send("PUT", "/devices/" + device + "/points", "text/csv", "name,unit\n\"a, b\",")
                    .ok();
        }
        String path = collection + name;
        put(path, fields);
        Response before = api.get(path);

        if (card.isEmpty()) {
            console.open(place + customer.name() + "/" + name).press("Edit");
        } else {
            console.open(place).press(console.row(card, name).first(), "Edit");
        }
        if (place.equals("schedules")) {
            console.press("Show next times");
        }
        console.finish("Save");

        assertThat(api.get(path).json()).isEqualTo(before.json());
        assertThat(api.get(path).header("ETag"))
                .as("the tag, which covers the secrets")
                .isEqualTo(before.header("ETag"));
        api.delete(path).ok();
    }

    @Test
    void aRecipeBecomesAnActionWhoseTrialNamesTheRuleThatMatched() {
        target.behave(call -> HttpTarget.Answer.json(409, "{'error': {'code': 'done'}}"));
        console.open("settings/actions")
                .press("Start from a recipe")
                .choose("API", "Stripe")
                .press("Continue")
                .fill("Name", name)
                .fill("Address", target.url())
                .fill("Rules for replies", "[{\"status\": 409, \"then\": \"succeed\"}]")
                .finish("Save");
        console.open("settings/credentials")
                .press(console.row("Credentials", name), "Set")
                .fill("Token", "own-token")
                .finish("Save");

        console.open("settings/actions")
                .press(console.row("Actions", name), "Try")
                .press("Preview")
                .sees("payment_intent=")
                .press("Send")
                .sees("rule 1 of replies");
    }

    @Test
    void aPullActionGetsAKeyAndListsTheWorkerThatUsesIt() {
        console.open("settings/actions")
                .press("Add an action")
                .fill("Name", name)
                .choose("Type", "Your own workers (pull)")
                .tick("Every tenant")
                .finish("Save");
        api.post("/actions/" + name + "/pull", Map.of("worker", "mailer-7")).expect(200);

        console.press(console.row("Actions", name), "Workers")
                .sees("mailer-7")
                .press("Make a key")
                .fill("Name of the key", "mailers")
                .press("Make key")
                .sees("SLUICE_WORKER_KEY=");

        assertThat(api.get("/admin/actions/" + name + "/keys").items())
                .extracting(key -> key.required("name").asString())
                .containsExactly("mailers");
    }

    @Test
    void aSourceIsAddedPreviewedAndRun() {
        target.behave(call -> HttpTarget.Answer.json(200, "{'data': [{'subject': 'printer on fire'}]}"));
        api.put(
                        "/admin/actions/" + name,
                        Map.of("type", "http", "url", target.url(), "tenants", List.of(customer.name())))
                .ok();
        console.open("settings/sources")
                .press("Add a source")
                .fill("Name", name)
                .tick("Every tenant")
                .fill("Address", target.url() + "?state={{params.state}}")
                .fill("List of items", "/data")
                .finish("Save");

        console.open("task-groups")
                .press("Submit from a source")
                .choose("Action", name)
                .choose("Source", name)
                .fill("state", "open")
                .press("Preview")
                .sees("printer on fire")
                .finish("Submit")
                .sees("1 of 1");

        assertThat(target.calls().get(0).path()).endsWith("?state=open");
        assertThat(target.calls().get(2).body()).contains("printer on fire");
    }

    @Test
    void aBlankPasswordStaysAndAFieldThatWasHiddenComesBackAsItWasLeft() {
        put(
                "/admin/actions/" + name,
                "'type': 'rest', 'url': '" + target.url()
                        + "', 'tenants': ['TENANT'], 'body': {'a': 1}, 'auth': {'type': 'basic'}, 'credentials': {'username': 'a', 'password': 'p'}");

        console.open("settings/actions")
                .press(console.row("Actions", name), "Edit")
                .fill("User name", "b")
                .choose("Method", "GET")
                .choose("Method", "POST")
                .finish("Save");
        api.post("/task-groups?action=" + name, "[{}]").ok();

        await().atMost(Duration.ofMinutes(1)).until(() -> !target.calls().isEmpty());
        assertThat(target.calls().get(0).headers().getFirst("Authorization")).isEqualTo("Basic Yjpw");
        assertThat(target.calls().get(0).body()).isEqualTo("{\"a\":1}");
    }

    @Test
    void theTargetGetsWhatThePreviewShowedAfterTheSheetHasChanged() throws IOException {
        put(
                "/admin/actions/" + name,
                "'type': 'rest', 'url': '" + target.url()
                        + "', 'tenants': ['TENANT'], 'itemSchema': {'properties': {'name': {}, 'city': {}}}");
        Project.pythonModule("openpyxl");
        Path file = Scratch.folder().resolve("book.xlsx");
        Programs.run(Project.PYTHON, "-c", """
    import openpyxl, sys
    book = openpyxl.Workbook()
    for row in [["Who, exactly", "Where"], ["Al", "Oslo"]]: book.active.append(row)
    sheet = book.create_sheet("Other")
    for row in [["Where", "Who, exactly"], ["Rome", "Bo"], ["Bern", "Hidden"], ["Total", 2]]: sheet.append(row)
    sheet.row_dimensions[3].hidden = True
    book.save(sys.argv[1])""", file.toString());

        console.open("task-groups")
                .press("Submit a file")
                .choose("Action", name)
                .fill("Name", "Every field")
                .choose("Priority", "high")
                .fill("Pause at failures", "10%")
                .choose("If rows are invalid", "skip")
                .attach("book.xlsx", Files.readAllBytes(file))
                .press("Preview")
                .choose("Column for name", "Who, exactly")
                .choose("Column for city", "Where")
                .choose("Sheet", "Other")
                .press("Preview")
                .choose("Hidden rows", "skip")
                .press("Preview")
                .choose("Totals row", "skip")
                .press("Preview")
                .sees("The file has 1 item");
        String shown = console.page.locator("dialog tbody").innerText();
        console.finish("Submit").sees("completed");

        assertThat(target.calls())
                .map(HttpTarget.Call::json)
                .containsExactly(JsonMapper.shared().readTree(shown));
        assertThat(target.calls().get(0).json())
                .isEqualTo(JsonMapper.shared().valueToTree(Map.of("name", "Bo", "city", "Rome")));
        assertThat(api.get("/task-groups").body()).contains("Every field", "high", "\"pauseAtFailures\":1");
    }

    @Test
    void aWriteIsOfTheStateThatWasConfirmedAndAnEmptiedRuleAsksFirst() throws IOException {
        try (ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 0)) {
            api.put("/devices/plant", peer.device(1)).ok();
            api.send(
                            "PUT",
                            "/devices/plant/points?addressing=wire",
                            "text/csv",
                            "name,table,address,type,writable,states,max\npump,holding,0,int16,true,0=On|1=Off,1")
                    .ok();
            put("/alarm-rules/off", "'points': [{'device': 'plant', 'point': 'pump'}], 'condition': 'bad-quality'");

            console.open("devices/" + customer.name() + "/plant")
                    .press(console.row("Points", "pump"), "Write")
                    .fill("Value", "5")
                    .press("Review")
                    .sees(console.page.locator(".field [role=alert]"), "1")
                    .fill("Value", "Off")
                    .press("Review")
                    .sees("Write Off (1)")
                    .press("Write to equipment")
                    .sees("now reads Off (1)")
                    .finish("Close");
            assertThat(peer.get(1, ModbusPeer.HOLDING, 0)).isOne();

            console.press("Delete").press("Delete").sees("matching nothing");
            api.get("/devices/plant").ok();
            console.finish("Delete anyway");
            api.get("/devices/plant").expect(404);
        }
    }
}
